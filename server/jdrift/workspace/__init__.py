"""The one reader of the user's files: ignore rules, encodings, and buffers over the disk."""
