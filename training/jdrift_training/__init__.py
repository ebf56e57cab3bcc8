"""Everything that needs torch. The server starts it in a child process."""
