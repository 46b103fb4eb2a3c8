"""Finds, proves and ranks matches."""
