"""Trains an adapter for the model in use, and installs it if it proves better."""
