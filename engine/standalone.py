"""What needs no case: comparing two pictures, and finding the clones in one."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tiepoint.engine.results import Clones, Search, UnreadQuery


def compare(query: str | Path, other: str | Path) -> Search:
    """A search whose one match is `other`, with whatever geometry there is."""
    raise NotImplementedError


def clones(paths: Iterable[str | Path]) -> Iterator[Clones | UnreadQuery]:
    """The repeated regions of every picture in these files and folders."""
    raise NotImplementedError
