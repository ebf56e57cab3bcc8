"""From a cursor to a checked suggestion."""
