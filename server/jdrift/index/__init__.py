"""What a workspace's own Java says: as tokens in memory, searched for each request."""
