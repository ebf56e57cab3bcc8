"""What a candidate must pass, one kind of check a module."""
