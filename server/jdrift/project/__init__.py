"""Builds, reduced to one Level per source file."""
