"""Everything that Tiepoint does, without a user interface."""

from tiepoint.engine.case import Case
from tiepoint.engine.standalone import clones, compare

__all__ = ["Case", "clones", "compare"]
