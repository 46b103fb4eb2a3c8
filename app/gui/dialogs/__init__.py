"""Dialogs: case details, exports, hash lists and the checks of the record."""
