"""A model that runs on a host, for a completer that runs here."""
