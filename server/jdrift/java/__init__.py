"""What jdrift knows about Java source text."""
