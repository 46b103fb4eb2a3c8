"""TIFF, which is also the wrapper of most camera RAW."""

import io
import logging
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageChops, ImageFile
from PIL.ExifTags import Base

from tiepoint.engine.arrays import Array
from tiepoint.engine.evidence import limits
from tiepoint.engine.evidence.decoders import common
from tiepoint.engine.evidence.exif import read_exif
from tiepoint.engine.evidence.parts import Decoded, Frame, Stream, frame_name
from tiepoint.engine.evidence.rendering import image_of, render, upright_size

if TYPE_CHECKING:
    from tifffile import TiffPage

_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB = range(3)  # values of PhotometricInterpretation

for _library in ("PIL", "tifffile"):  # both log the faults that they also raise
    logging.getLogger(_library).addHandler(logging.NullHandler())


def frames(stream: Stream) -> Iterator[Frame]:
    try:
        image = common.open_image(stream, "TIFF")
    except ValueError:
        image = None
    if _is_raw(stream, image):
        from tiepoint.engine.evidence.decoders import raw

        stream.seek(0)
        return raw.frames(stream)
    if image is None:
        return _deep_pages(stream, {})
    if _is_deep(image):
        return _deep_pages(stream, read_exif(image.getexif)[1])
    return common.frames_of(image, "TIFF")


def _is_deep(first_page: ImageFile.ImageFile) -> bool:
    bits = np.max(first_page.getexif().get(Base.BitsPerSample, 1))
    return bool(bits > 8) and first_page.mode not in ("RGBA", "CMYK")


def _is_raw(stream: Stream, first_page: ImageFile.ImageFile | None) -> bool:
    """A RAW file shows TIFF readers a preview, or nothing. LibRaw alone is no judge: it also accepts grey scans."""
    if first_page and not first_page.getexif().keys() & {Base.Make, Base.DNGVersion}:
        return False
    if stream.seek(0, io.SEEK_END) > limits.MOST_BYTES:
        return False
    from tiepoint.engine.evidence.decoders import raw

    stream.seek(0)
    return raw.sensor_pixels(stream.read()) > (first_page.width * first_page.height if first_page else 0)


def _deep_pages(stream: Stream, exif: dict[str, str]) -> Iterator[Frame]:
    """Reads deep samples whole. Pillow keeps only the top byte of colour, and lacks some layouts altogether."""
    import tifffile

    stream.seek(0)
    with tifffile.TiffFile(stream, name="") as tiff:
        for number, page in enumerate(tiff.pages):
            yield Frame(frame_name("page", number, len(tiff.pages)), number, partial(_decode, page.aspage(), exif))


def _decode(page: "TiffPage", exif: dict[str, str], pixels: int | None) -> Decoded:
    limits.check_pixels((page.imagewidth, page.imagelength))
    if page.photometric not in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB):
        raise ValueError("its colour space is not read at this depth")
    samples = page.asarray(maxworkers=1)
    if "S" in page.axes:
        samples = np.moveaxis(samples, page.axes.index("S"), -1)
    image = _image_of_channels(samples, has_alpha=any(page.extrasamples))
    if page.photometric == _WHITE_IS_ZERO:
        image = ImageChops.invert(image)
    orientation = int(page.tags.valueof(Base.Orientation, 1))
    return Decoded("TIFF", upright_size(image.size, orientation), render(image, pixels, orientation), exif=exif)


def _image_of_channels(samples: Array, has_alpha: bool) -> Image.Image:
    """Shows a microscope's channels as red, green and blue, lest one be taken for alpha."""
    if samples.ndim == 2 or samples.shape[2] == 3 or has_alpha:
        return image_of(samples)
    return image_of(samples[..., np.arange(3) % samples.shape[2]])
