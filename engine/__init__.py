"""Everything that Tiepoint does, without a user interface."""
