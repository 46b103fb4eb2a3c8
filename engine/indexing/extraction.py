"""Turns files into codes. It runs in a worker."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from tiepoint.engine import analysis
from tiepoint.engine.evidence.items import Hashes, Known, Picture, Unread
from tiepoint.engine.evidence.reading import read
from tiepoint.engine.evidence.reasons import OUT_OF_MEMORY
from tiepoint.engine.indexing.readings import NewPicture, Part
from tiepoint.engine.store import lookups
from tiepoint.engine.tuning import Profile
from tiepoint.engine.workers import watched


class _Memory:
    """What need not be analysed again: all that is in the catalog, or on its way there from this batch."""

    def __init__(self, catalog: sqlite3.Connection | None) -> None:
        self._catalog = catalog
        self.analysed: set[tuple[str, int]] = set()

    def has_content(self, sha256: str) -> bool:
        return self._catalog is not None and lookups.has_content(self._catalog, sha256)

    def has_picture(self, sha256: str, frame: int = 0) -> bool:
        if (sha256, frame) in self.analysed:
            return True
        return self._catalog is not None and lookups.picture_id(self._catalog, sha256, frame) is not None


def extract(
    files: Sequence[tuple[str | bytes, float]], profile: Profile, catalog: Path | None
) -> Iterator[Hashes | NewPicture | Part | None]:
    """Yield what each file holds, then None. A file is a path or its bytes, and its seconds of patience."""
    with ExitStack() as stack:
        memory = _Memory(catalog and stack.enter_context(closing(lookups.connect(catalog, read_only=True))))
        for source, seconds in files:
            for item in watched(read(source, pixels=analysis.DECODE_PIXELS, skip=memory.has_picture), seconds):
                match item:
                    case Hashes():
                        yield item
                        if memory.has_content(item.sha256):
                            break
                    case Picture():
                        yield from _analyse(item, profile, memory)
                    case Known():
                        yield Part(item.member, item.hashes.sha256)
                    case Unread():
                        yield Part(item.member, reason=item.reason)
            yield None


def _analyse(picture: Picture, profile: Profile, memory: _Memory) -> Iterator[NewPicture | Part]:
    identity = picture.hashes.sha256, picture.frame
    if not memory.has_picture(*identity):
        try:
            codes = analysis.describe(picture.rgb, picture.size, profile)
        except Exception as error:  # one odd picture must not end a night's work
            reason = OUT_OF_MEMORY if isinstance(error, MemoryError) else f"could not be analysed: {error!r}"
            yield Part(picture.member, reason=reason)
            return
        memory.analysed.add(identity)
        yield NewPicture(picture.hashes, picture.frame, picture.format, picture.truncated, codes)
    yield Part(picture.member, *identity)
