"""The one reader of the user's files: ignore rules, encodings, open documents and their edits."""
