"""Turns descriptors into the compact codes that a case stores."""
