"""Each module turns one family of picture formats into frames."""
