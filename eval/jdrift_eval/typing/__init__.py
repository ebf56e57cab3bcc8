"""`jdrift bench --metric typing`: members and files are removed, and typed again."""
