"""Builds, reduced to a level and a classpath per source file."""
