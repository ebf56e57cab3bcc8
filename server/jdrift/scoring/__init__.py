"""Measures a model on Java whose answers are known."""
