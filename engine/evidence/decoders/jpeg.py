"""JPEG of every kind, and MPO."""

import io
import re
import struct
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from PIL import Image, ImageChops, ImageFile

from tiepoint.engine.arrays import Size
from tiepoint.engine.evidence.decoders.common import open_image
from tiepoint.engine.evidence.exif import parse_exif, read_exif
from tiepoint.engine.evidence.limits import check_pixels
from tiepoint.engine.evidence.parts import Decoded, Frame, Stream, frame_name
from tiepoint.engine.evidence.rendering import eight_bit, image_of, reduction, render, upright_size

DARKEST_HIGHLIGHT = 64  # the lightest point of any real print is lighter than this

_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_LOSSY_FRAMES = b"\xc0\xc1\xc2\xc9\xca"
_LOSSLESS_FRAMES = b"\xc3\xcb"
_END_OF_IMAGE = b"\xff\xd9"


class Header(NamedTuple):
    size: Size
    channels: int
    ordinary: bool  # lossy with 8 bits, the only kind that can be decoded reduced
    exif: bytes
    has_views: bool


def read_header(data: bytes) -> Header:
    position, exif, has_views = 2, b"", False
    while segment := _SEGMENT.search(data, position):
        marker, start = segment[1], segment.end()
        position = start + max(0, int.from_bytes(segment[2]) - 2)
        if marker in _LOSSY_FRAMES + _LOSSLESS_FRAMES and start + 6 <= len(data):
            bits, height, width, channels = struct.unpack_from(">BHHB", data, start)
            return Header((width, height), channels, bits == 8 and marker in _LOSSY_FRAMES, exif, has_views)
        if data.startswith(b"Exif\0\0", start):
            exif = data[start:position]
        has_views |= data.startswith(b"MPF\0", start)
    raise ValueError("it ends before the picture starts")


def frames(stream: Stream) -> Iterator[Frame]:
    data = stream.read()
    header = read_header(data)
    check_pixels(header.size)
    if not header.ordinary:
        yield Frame("", 0, partial(_decode_deep, data, header))
        return
    views = _views(data) if header.has_views else [0]
    for position, number in enumerate(views):
        name = frame_name("view", position, len(views))
        yield Frame(name, number, partial(_decode, data, number, "MPO" if name else "JPEG"))


def _views(data: bytes) -> list[int]:
    """The pictures of an MPO that equal the first in size and mode. The others are previews, depth and gain maps."""
    image = _open(data, 0)
    first, views = (image.size, image.mode), [0]
    for number in range(1, getattr(image, "n_frames", 1)):
        try:
            image.seek(number)
        except Exception:  # editors keep the index of views, and drop the views
            break
        if (image.size, image.mode) == first:
            views.append(number)
    return views


def _open(data: bytes, number: int) -> ImageFile.ImageFile:
    image = open_image(io.BytesIO(data), "JPEG")
    image.seek(number)
    image.decodermaxblock = len(data)  # the arithmetic decoder cannot pause for more input
    return image


def _decode(data: bytes, number: int, format: str, pixels: int | None, truncated: bool = False) -> Decoded:
    image = _open(data, number)
    size = width, height = image.size
    factor = reduction(size, pixels)
    image.draft(None, (width // factor, height // factor))
    try:
        image.load()
    except OSError:
        if truncated:
            raise
        return _decode(data + _END_OF_IMAGE, number, format, pixels, truncated=True)
    orientation, exif = read_exif(image.getexif)
    rgb = render(ImageChops.invert(image) if _is_inked_over(image) else image, pixels, orientation)
    return Decoded(format, upright_size(size, orientation), rgb, truncated, exif)


def _is_inked_over(image: Image.Image) -> bool:
    """Most writers store CMYK inverted and a few do not. Read the wrong way, even the paper comes out black."""
    return image.mode == "CMYK" and not any(image.convert("L").histogram()[DARKEST_HIGHLIGHT:])


def _decode_deep(data: bytes, header: Header, pixels: int | None) -> Decoded:
    import imagecodecs

    try:
        image = image_of(imagecodecs.jpeg8_decode(data))
    except imagecodecs.Jpeg8Error:  # libjpeg converts no colours of a lossless picture
        samples = eight_bit(imagecodecs.jpeg8_decode(data, outcolorspace="YCbCr"))
        image = Image.frombytes("YCbCr", header.size, samples.tobytes())
    orientation, exif = read_exif(partial(parse_exif, header.exif))
    truncated = data.rfind(_END_OF_IMAGE) < data.rfind(b"\xff\xda")
    return Decoded("JPEG", upright_size(image.size, orientation), render(image, pixels, orientation), truncated, exif)
