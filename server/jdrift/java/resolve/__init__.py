"""What names and expressions mean, as far as the JDK and the project say. The rest is unknown."""
