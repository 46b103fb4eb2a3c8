"""Everything that Tiepoint does, without a user interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tiepoint.engine.case import Case
    from tiepoint.engine.standalone import clones, compare

__all__ = ["Case", "clones", "compare"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a worker or `--help` does not pay for the catalog.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{'case' if name == 'Case' else 'standalone'}"), name)
