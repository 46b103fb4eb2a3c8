"""Each module lists the members of one family of containers."""
