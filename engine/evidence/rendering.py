"""Turns samples of any depth, colour space and transparency into the 8-bit RGB that a viewer shows."""

import io
import math
from functools import lru_cache

import numpy as np
from PIL import Image

from tiepoint.engine.arrays import Array, Pixels, Size

SHORTFALL = 0.8  # of the pixels asked for: this much will do, if it allows a coarser and cheaper decode
CLIPPED_PERCENT = 0.1  # at each end of a deep picture's range, so that a hot pixel does not set it
NARROW_RANGE = 0.25  # a deep picture that uses less of its nominal range is stretched to fill it
BLACK_BACKDROP_GAIN = 3  # white is what viewers show, so black must give this much more contrast to be chosen
SAMPLE_SIDE = 256  # of the grid of pixels from which range and backdrop are judged
MOST_TINT = 40  # levels by which a profile that is left out may move a grey; linear light moves it by 60

_GREY = 128
_PROBES = np.array([[(255, 0, 0), (0, 255, 0), (0, 0, 255), (_GREY,) * 3]], np.uint8)
_NOMINAL_WHITES = (1, 255, 1023, 4095, 16383, 65535)
_UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def reduction(size: Size, pixels: int | None) -> int:
    """The largest whole factor by which both sides can shrink and leave about `pixels` pixels."""
    if pixels is None:
        return 1
    return max(1, min(*size, int(math.sqrt(size[0] * size[1] / (SHORTFALL * pixels)))))


def upright_size(size: Size, orientation: int) -> Size:
    return (size[1], size[0]) if orientation >= 5 else size


def render(image: Image.Image, pixels: int | None, orientation: int = 1) -> Pixels:
    """Gives upright RGB, reduced towards `pixels` pixels."""
    profile = image.info.get("icc_profile")
    image = _with_plain_samples(image)
    if image.mode == "RGBA":
        image = flatten(image)
    if (factor := reduction(image.size, pixels)) > 1:
        image = Image.Image.reduce(image, factor)  # JPEG 2000 files hide the method behind a property
    if orientation in _UPRIGHTING:
        image = image.transpose(_UPRIGHTING[orientation])
    return np.asarray(_in_srgb(image, profile))


def image_of(samples: Array) -> Image.Image:
    """Wraps height × width × channels samples of any type. The second of two channels is alpha, as is the fourth."""
    samples = np.atleast_3d(samples)
    colours = 3 if samples.shape[2] >= 3 else 1
    colour = eight_bit(samples[..., :colours])
    image = Image.fromarray(colour if colours == 3 else colour[..., 0])
    if samples.shape[2] > colours:
        image.putalpha(Image.fromarray(eight_bit(samples[..., colours])))
    return image


def eight_bit(samples: Array) -> Pixels:
    """Scales deep samples. Files seldom say truly how many bits they use, so the values decide."""
    if samples.dtype == np.uint8:
        return samples
    black, white = _range_of(samples)
    scaled = np.empty(samples.shape, np.uint8)
    for top in range(0, len(samples), SAMPLE_SIDE):  # in bands, as floats take several times the memory
        band = (samples[top : top + SAMPLE_SIDE].astype(np.float64) - black) * (255 / (white - black))
        scaled[top : top + SAMPLE_SIDE] = np.nan_to_num(band.clip(0, 255)).round()
    return scaled


def flatten(image: Image.Image) -> Image.Image:
    """Lays an RGBA picture on white, or on black if white would hide it."""
    if image.getchannel("A").getextrema() in ((0, 0), (255, 255)):  # some writers leave unused alpha at zero
        return image.convert("RGB")
    sample = image.resize((SAMPLE_SIDE, SAMPLE_SIDE), Image.Resampling.NEAREST)
    on_white, on_black = (np.asarray(_laid_on(sample, grey)).std(axis=(0, 1)).max() for grey in (255, 0))
    return _laid_on(image, 0 if on_black > BLACK_BACKDROP_GAIN * on_white else 255)


def _laid_on(image: Image.Image, grey: int) -> Image.Image:
    backdrop = Image.new("RGB", image.size, (grey, grey, grey))
    backdrop.paste(image, mask=image)
    return backdrop


def _range_of(samples: Array) -> tuple[float, float]:
    """The values to show as black and as white."""
    grid = samples[:: 1 + samples.shape[0] // SAMPLE_SIDE, :: 1 + samples.shape[1] // SAMPLE_SIDE]
    values = grid[np.isfinite(grid)].astype(np.float64)
    if not values.size:
        return 0, 1
    low, high = np.percentile(values, [CLIPPED_PERCENT, 100 - CLIPPED_PERCENT])
    if low == high:  # a few marks on an even ground
        low, high = values.min(), values.max()
    white = next((white for white in _NOMINAL_WHITES if high <= white), 0)
    if low == high:
        return 0, white or high
    return (0, white) if white and low >= 0 and high - low >= NARROW_RANGE * white else (low, high)


def _with_plain_samples(image: Image.Image) -> Image.Image:
    """Converts to a mode with a byte for each sample and no palette."""
    if image.mode == "F" or image.mode.startswith("I"):
        return image_of(np.asarray(image))
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    if image.mode in ("RGB", "L", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _in_srgb(image: Image.Image, profile: object) -> Image.Image:
    if isinstance(profile, bytes) and _changes_colours(profile):
        return _converted(image, profile)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=16)
def _changes_colours(profile: bytes) -> bool:
    """Colours are simply wrong without a profile of tables (print inks, XYB), swapped primaries or linear light.

    Others, such as Display P3, only tint, and most copies drop them, so they are left out.
    """
    if b"rXYZ" not in profile:
        return b"A2B0" in profile
    *primaries, grey = np.asarray(_converted(Image.fromarray(_PROBES), profile), int)[0]
    return np.argmax(primaries, axis=1).tolist() != [0, 1, 2] or bool(np.abs(grey - _GREY).max() > MOST_TINT)


def _converted(image: Image.Image, profile: bytes) -> Image.Image:
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
    except (OSError, ImageCms.PyCMSError):
        return image.convert("RGB")  # viewers also ignore a damaged profile
