"""HEIC and AVIF."""

import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PIL import ImageFile

from tiepoint.engine.evidence.decoders import common
from tiepoint.engine.evidence.exif import read_exif
from tiepoint.engine.evidence.formats import HEAD_BYTES
from tiepoint.engine.evidence.parts import Decoded, Frame, Stream
from tiepoint.engine.evidence.rendering import render, upright_size

_CLEAN_APERTURE = re.compile(rb"\0\0\0\x28clap(.{32})", re.DOTALL)


def heic_frames(stream: Stream) -> Iterator[Frame]:
    import pillow_heif

    pillow_heif.register_heif_opener()
    return common.frames(stream, "HEIC")


def avif_frames(stream: Stream) -> Iterator[Frame]:
    aperture = _CLEAN_APERTURE.search(stream.read(HEAD_BYTES))
    image = common.open_image(stream, "AVIF")
    for frame in common.frames_of(image, "AVIF"):
        yield replace(frame, decode=partial(_decode_cropped, image, aperture[1])) if aperture else frame


def _decode_cropped(image: ImageFile.ImageFile, aperture: bytes, pixels: int | None) -> Decoded:
    """Applies the crop that Pillow ignores: four fractions, for the size and for the offset of the centre."""
    terms = struct.unpack(">8i", aperture)
    width, height, right, down = (above / below for above, below in zip(terms[::2], terms[1::2], strict=True))
    left, top = (image.width - width) / 2 + right, (image.height - height) / 2 + down
    left, top = max(0, round(left)), max(0, round(top))
    cropped = image.crop((left, top, min(image.width, left + round(width)), min(image.height, top + round(height))))
    orientation, exif = read_exif(image.getexif)
    return Decoded("AVIF", upright_size(cropped.size, orientation), render(cropped, pixels, orientation), exif=exif)
