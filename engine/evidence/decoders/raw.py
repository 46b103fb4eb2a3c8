"""Camera RAW, developed from the sensor's data rather than taken from the camera's preview."""

import io
from collections.abc import Iterator
from functools import partial

import rawpy
from PIL import Image

from tiepoint.engine.arrays import Size
from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence.exif import parse_exif, read_exif
from tiepoint.engine.evidence.limits import check_pixels
from tiepoint.engine.evidence.parts import Decoded, Frame, Stream
from tiepoint.engine.evidence.rendering import reduction, render

_QUARTER_TURN = 4  # the bit of LibRaw's `flip` that swaps the sides


def frames(stream: Stream) -> Iterator[Frame]:
    yield Frame("", 0, partial(_develop, stream.read()))


def sensor_pixels(data: bytes) -> int:
    """The size of the sensor's picture, or 0 if this is no RAW file."""
    with rawpy.RawPy() as raw:
        try:
            raw.open_buffer(io.BytesIO(data))
        except rawpy.LibRawError:
            return 0
        return int(raw.sizes.width * raw.sizes.height)


def _develop(data: bytes, pixels: int | None) -> Decoded:
    with rawpy.RawPy() as raw:
        try:
            raw.open_buffer(io.BytesIO(data))
            size = _developed_size(raw.sizes)
            check_pixels(size)
            raw.unpack()
            rgb = raw.postprocess(use_camera_wb=True, half_size=reduction(size, pixels) > 1)
        except rawpy.LibRawError:
            raise UnreadableError("RAW that is damaged, or from an unknown camera: convert it to DNG") from None
    image = Image.fromarray(rgb.squeeze(axis=2) if rgb.shape[2] == 1 else rgb)
    _, exif = read_exif(partial(parse_exif, data))
    return Decoded("RAW", size, render(image, pixels), exif=exif)


def _developed_size(sizes: rawpy.ImageSizes) -> Size:
    """LibRaw stretches oblong pixels until they are square, and turns the picture upright."""
    aspect = sizes.pixel_aspect
    width, height = int(sizes.width * max(aspect, 1) + 0.5), int(sizes.height / min(aspect, 1) + 0.5)
    return (height, width) if sizes.flip & _QUARTER_TURN else (width, height)
