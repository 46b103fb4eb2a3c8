"""Looking at one picture or a pair: zoom, overlays, and the aligned views."""
