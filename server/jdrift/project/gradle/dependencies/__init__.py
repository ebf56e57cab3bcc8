"""Classpaths of a Gradle module: what its scripts declare, resolved in Gradle's cache."""
