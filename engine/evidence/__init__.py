"""Walks folders and containers, hashes files and decodes pictures, without ever writing."""
