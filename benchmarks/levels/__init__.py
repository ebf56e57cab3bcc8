"""How well, and how fast, Java levels are detected."""
