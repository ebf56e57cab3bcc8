"""One model for a team: the host, and in `laptop` the way to it."""
