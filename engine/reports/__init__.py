"""Reports in every format, from one model."""
