"""Decodes queries and pictures for display in a worker, so that no file can take the caller down."""

import io
from collections.abc import Iterator

from tiepoint.engine.evidence.items import Item, Picture, Unread
from tiepoint.engine.workers import WorkerDiedError, Workers, watched


def read(workers: Workers, data: bytes, pixels: int | None, seconds: float) -> Iterator[Item]:
    """Everything in a file."""
    try:
        yield from workers.stream(_read, data, pixels, seconds)
    except WorkerDiedError as death:
        yield Unread("", str(death))


def load(workers: Workers, source: str | bytes, member: str, frame: int, pixels: int | None, seconds: float) -> Picture:
    """One picture of a file. Raises `UnreadableError`."""
    [picture] = workers.stream(_load, source, member, frame, pixels, seconds)
    return picture


def as_png(picture: Picture) -> bytes:
    from PIL import Image

    png = io.BytesIO()
    Image.fromarray(picture.rgb).save(png, "PNG", compress_level=1)
    return png.getvalue()


def _read(data: bytes, pixels: int | None, seconds: float) -> Iterator[Item]:
    from tiepoint.engine.evidence import reading

    return watched(reading.read(data, pixels=pixels), seconds)


def _load(source: str | bytes, member: str, frame: int, pixels: int | None, seconds: float) -> Iterator[Picture]:
    from tiepoint.engine.evidence import reading

    return watched((reading.load(file, member, frame, pixels) for file in [source]), seconds)
