"""Regions that are repeated within one picture."""

from tiepoint.engine.search.clones.finder import find_clones

__all__ = ["find_clones"]
