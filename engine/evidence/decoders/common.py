"""The formats that Pillow reads unaided, and the steps that the others share with them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count

import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence import limits
from tiepoint.engine.evidence.exif import read_exif
from tiepoint.engine.evidence.parts import Decoded, Frame, Stream
from tiepoint.engine.evidence.rendering import render, upright_size

Image.MAX_IMAGE_PIXELS = limits.MOST_PIXELS // 2  # Pillow warns at this figure, and refuses at twice it
warnings.filterwarnings("ignore", module=r"PIL\.")  # untidy files are ordinary here

_PLUGINS = {"WebP": "WEBP", "JPEG 2000": "JPEG2000", "HEIC": "HEIF"}
_NOUNS = {"GIF": "frame", "PNG": "frame", "WebP": "frame", "AVIF": "frame", "TIFF": "page", "HEIC": "image"}


def frames(stream: Stream, format: str) -> Iterator[Frame]:
    return frames_of(open_image(stream, format), format)


def open_image(stream: Stream, format: str) -> ImageFile.ImageFile:
    try:
        with _pixel_limit():
            return Image.open(stream, formats=[_PLUGINS.get(format, format)])
    except UnidentifiedImageError:
        raise ValueError("its header cannot be read") from None


def frames_of(image: ImageFile.ImageFile, format: str) -> Iterator[Frame]:
    """Lists pages or frames. The layers of a PSD and the sizes of an icon are one picture."""
    decode_current = partial(decode, image, format)
    if format not in _NOUNS or not _has_more_frames(image):
        yield Frame("", 0, decode_current)
        return
    noun = _NOUNS[format]
    for number in count():
        try:
            with _pixel_limit():
                image.seek(number)
        except EOFError:
            return
        except Exception as error:
            yield Frame(f"{noun} {number + 1}", number, partial(_fail, error))
            if image.tell() < number or noun == "frame":  # each frame builds on the last; a page stands alone
                return
        else:
            if noun == "page":
                image.im = None  # type: ignore[assignment]  # or a damaged page would show the one before it
            yield Frame(f"{noun} {number + 1}", number, decode_current, moving=noun == "frame")


def decode(image: ImageFile.ImageFile, format: str, pixels: int | None) -> Decoded:
    limits.check_pixels(image.size)
    loaded: Image.Image = image
    try:
        image.load()
    except (OSError, SyntaxError) as error:
        loaded = _decoded_so_far(image, error)
    orientation, exif = read_exif(image.getexif)  # only now: loading a TIFF turns it, and drops the tag
    rgb = render(loaded, pixels, orientation)
    return Decoded(format, upright_size(loaded.size, orientation), rgb, loaded is not image, exif)


def _decoded_so_far(image: ImageFile.ImageFile, error: Exception) -> Image.Image:
    """Keeps the rows before the damage. Pillow's own switch for this is global, and does not say when it acted."""
    image.tile = []
    try:
        remains = image.copy()
    except Exception:
        raise error from None
    if not np.asarray(remains).any():
        raise error
    return remains


def _has_more_frames(image: ImageFile.ImageFile) -> bool:
    try:
        return bool(getattr(image, "is_animated", False))
    except Exception:  # a GIF that breaks off in the header of its second frame
        image.seek(0)
        return False


def _fail(error: Exception, pixels: int | None) -> Decoded:
    raise error


@contextmanager
def _pixel_limit() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise UnreadableError(limits.TOO_MANY_PIXELS) from None
