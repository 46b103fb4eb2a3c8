"""Turns files into codes. It runs in a worker."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from tiepoint.engine import analysis
from tiepoint.engine.codes import DECODE_PIXELS
from tiepoint.engine.evidence.items import Hashes, Known, Picture, Unread
from tiepoint.engine.evidence.reading import read
from tiepoint.engine.evidence.reasons import OUT_OF_MEMORY
from tiepoint.engine.store.lookups import Memory
from tiepoint.engine.store.readings import NOT_ANALYSED, NewPicture, Part
from tiepoint.engine.tuning import Profile
from tiepoint.engine.workers import watched


def extract(
    files: Sequence[tuple[str | bytes, float]], profile: Profile, catalog: Path | None
) -> Iterator[Hashes | NewPicture | Part | None]:
    """Yield what each file holds, then None. A file is a path or its bytes, and its seconds of patience."""
    with closing(Memory(catalog)) as memory:
        for source, seconds in files:
            for item in watched(read(source, pixels=DECODE_PIXELS, skip=memory.has_picture), seconds):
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


def _analyse(picture: Picture, profile: Profile, memory: Memory) -> Iterator[NewPicture | Part]:
    identity = picture.hashes.sha256, picture.frame
    if not memory.has_picture(*identity):
        try:
            codes = analysis.describe(picture.rgb, picture.size, profile)
        except Exception as error:  # one odd picture must not end a night's work
            reason = OUT_OF_MEMORY if isinstance(error, MemoryError) else f"{NOT_ANALYSED}: {error!r}"
            yield Part(picture.member, reason=reason)
            return
        memory.analysed.add(identity)
        yield NewPicture(picture.hashes, picture.frame, picture.format, picture.truncated, codes)
    yield Part(picture.member, *identity)
