"""An analysis as tables of text, and as one HTML page."""
