"""Local Java code completion that knows which Java a module is written in."""
