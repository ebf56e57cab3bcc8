"""Scores the model on the code that a repository gained, commit by commit."""
