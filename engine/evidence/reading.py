"""Reads every picture in a file."""

import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence.items import Hashes, Item, Known, Picture, Unread
from tiepoint.engine.evidence.reasons import NOT_A_PICTURE, system_reason

Source = str | os.PathLike[str] | bytes


def read(source: Source, *, pixels: int | None = None, skip: Callable[[str], bool] | None = None) -> Iterator[Item]:
    try:
        data = source if isinstance(source, bytes) else Path(source).read_bytes()
    except OSError as error:
        yield Unread("", system_reason(error))
        return
    try:
        image = Image.open(io.BytesIO(data))
    except Exception:
        yield Unread("", NOT_A_PICTURE)
        return
    hashes = Hashes.of([data])
    yield hashes
    if skip and skip(hashes.sha256):
        yield Known("", hashes)
        return
    try:
        width, height = image.size
        if image.getexif().get(274, 1) > 4:
            width, height = height, width
        if pixels:
            scale = (pixels / (width * height)) ** 0.5
            image.draft(None, (int(image.width * scale), int(image.height * scale)))
        rgb = np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    except Exception as error:
        yield Unread("", f"damaged: {error}")
        return
    yield Picture("", 0, hashes, image.format or "", (width, height), False, rgb, {})


def load(source: Source, member: str = "", frame: int = 0, pixels: int | None = None) -> Picture:
    for item in read(source, pixels=pixels):
        if isinstance(item, Picture):
            return item
        if isinstance(item, Unread):
            raise UnreadableError(item.reason)
    raise UnreadableError(NOT_A_PICTURE)
