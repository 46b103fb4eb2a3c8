"""Brings the catalog up to date with the evidence."""
