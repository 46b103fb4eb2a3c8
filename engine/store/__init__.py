"""A case on disk. The only package that speaks SQL."""
