"""Codebooks, templates, icons and the sample collection."""
