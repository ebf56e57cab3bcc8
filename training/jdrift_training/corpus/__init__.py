"""Gets repositories, and notes the Java level of each of their files."""
