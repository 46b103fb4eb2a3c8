"""JPEG XL."""

import io
import re
from collections.abc import Iterator
from functools import partial

import imagecodecs
import numpy as np

from tiepoint.engine.arrays import Array
from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence.decoders.common import open_image
from tiepoint.engine.evidence.decoders.jpeg_xl_header import read_header
from tiepoint.engine.evidence.exif import parse_exif, read_exif
from tiepoint.engine.evidence.limits import check_pixels
from tiepoint.engine.evidence.parts import Decoded, Frame, Stream, frame_name
from tiepoint.engine.evidence.rendering import image_of, render

CMYK_IS_NOT_READ = "JPEG XL in CMYK is not read: convert it to TIFF"  # the decoder drops the black ink

_EXIF_BOX = re.compile(rb"Exif\0\0\0\0((?:II|MM).{0,65536})", re.DOTALL)
_LIGHT = np.linspace(0, 1, 256)
_SRGB_CURVE = (255 * np.where(_LIGHT > 0.0031308, 1.055 * _LIGHT ** (1 / 2.4) - 0.055, 12.92 * _LIGHT)).round()


def frames(stream: Stream) -> Iterator[Frame]:
    data = stream.read()
    header = read_header(data)
    check_pixels(header.size)
    if header.has_black:
        raise UnreadableError(CMYK_IS_NOT_READ)
    box = _EXIF_BOX.search(data)
    _, exif = read_exif(partial(parse_exif, box[1] if box else b""))  # the decoder turns the picture itself
    samples = imagecodecs.jpegxl_decode(data, numthreads=1)
    still = samples.ndim < 4 and sorted(samples.shape[:2]) == sorted(header.size)
    stack = [samples] if still else samples
    # libjxl cannot convert to a profile. It gives linear light instead, or else the samples as they are.
    linear = header.has_profile and header.is_xyb
    profile = _jpeg_profile(data) if header.has_profile and not linear else None
    for number, frame in enumerate(stack):
        decode = partial(_decode, frame, linear, profile, exif)
        yield Frame(frame_name("frame", number, len(stack)), number, decode, moving=not still)


def _jpeg_profile(data: bytes) -> bytes | None:
    """The decoder gives up a profile only inside the JPEG that a file was made from."""
    try:
        jpeg = imagecodecs.jpegxl_decode_jpeg(data, numthreads=1)
    except (ValueError, imagecodecs.JpegxlError):
        return None
    return open_image(io.BytesIO(jpeg), "JPEG").info.get("icc_profile")


def _decode(samples: Array, linear: bool, profile: bytes | None, exif: dict[str, str], pixels: int | None) -> Decoded:
    image = image_of(samples)
    image.info["icc_profile"] = profile
    rgb = render(image, pixels)
    return Decoded("JPEG XL", image.size, _SRGB_CURVE.astype(np.uint8)[rgb] if linear else rgb, exif=exif)
