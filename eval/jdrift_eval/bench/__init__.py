"""Scores a completer on masked Java, by version and scenario."""
