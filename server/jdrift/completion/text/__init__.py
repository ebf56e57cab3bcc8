"""Strings and Javadoc: where a suggestion ends there, and what the project says of them."""
