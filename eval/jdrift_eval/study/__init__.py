"""The whole study, from repositories to one report."""
