"""Every class that a file may use: the JDK's, and the project's."""
