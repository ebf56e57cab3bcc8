"""Notices when the model falls behind the code. Nothing here stores source text."""
