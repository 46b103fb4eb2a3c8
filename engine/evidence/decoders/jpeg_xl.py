"""JPEG XL."""

import re
from collections.abc import Iterator
from functools import partial

import imagecodecs

from tiepoint.engine.arrays import Array, Size
from tiepoint.engine.evidence.exif import parse_exif, read_exif
from tiepoint.engine.evidence.limits import check_pixels
from tiepoint.engine.evidence.parts import Decoded, Frame, Stream, frame_name
from tiepoint.engine.evidence.rendering import image_of, render

_CODESTREAM = re.compile(rb"(?:\A|jxl[cp].{0,12}?)\xff\x0a(.{9})", re.DOTALL)
_EXIF_BOX = re.compile(rb"Exif\0\0\0\0((?:II|MM).{0,65536})", re.DOTALL)
_LENGTH_BITS = (9, 13, 18, 30)
_ASPECTS = {1: (1, 1), 2: (12, 10), 3: (4, 3), 4: (3, 2), 5: (16, 9), 6: (5, 4), 7: (2, 1)}


def frames(stream: Stream) -> Iterator[Frame]:
    data = stream.read()
    size = declared_size(data)
    check_pixels(size)
    box = _EXIF_BOX.search(data)
    _, exif = read_exif(partial(parse_exif, box[1] if box else b""))  # the decoder turns the picture itself
    samples = imagecodecs.jpegxl_decode(data, numthreads=1)
    still = samples.ndim < 4 and sorted(samples.shape[:2]) == sorted(size)
    stack = [samples] if still else samples
    for number, frame in enumerate(stack):
        yield Frame(frame_name("frame", number, len(stack)), number, partial(_decode, frame, exif), moving=not still)


def declared_size(data: bytes) -> Size:
    """Reads the codestream's SizeHeader, since the decoder tells no size before it allocates."""
    header = _CODESTREAM.search(data)
    if not header:
        raise ValueError("its header cannot be read")
    bits = int.from_bytes(header[1], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return int(value)

    def take_length() -> int:
        return 8 * (take(5) + 1) if in_eighths else take(_LENGTH_BITS[take(2)]) + 1

    in_eighths = take(1)
    height = take_length()
    aspect = _ASPECTS.get(take(3))
    return height * aspect[0] // aspect[1] if aspect else take_length(), height


def _decode(samples: Array, exif: dict[str, str], pixels: int | None) -> Decoded:
    image = image_of(samples)
    return Decoded("JPEG XL", image.size, render(image, pixels), exif=exif)
