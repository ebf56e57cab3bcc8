"""Runs a model: sessions, KV caches, and the adapters' weights."""
