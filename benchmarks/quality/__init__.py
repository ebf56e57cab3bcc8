"""How right suggestions are, for this tree and for other commits of it."""
