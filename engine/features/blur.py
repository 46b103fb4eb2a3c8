"""A Gaussian blur of float pictures, with mirrored borders. It is OpenCV's, in half the time."""

from functools import cache

import cv2
import numpy as np

from tiepoint.engine.arrays import Floats
from tiepoint.engine.jit import inline, lean_kernel

Taps = tuple[np.float32, ...]  # from the centre outwards; a tuple's length is compiled in, so its loop is unrolled


def blurred(picture: Floats, sigma: float, reach: int, out: Floats | None = None) -> Floats:
    """`reach` is the number of taps on either side of the centre."""
    out = np.empty_like(picture) if out is None else out
    room = np.empty((2 * reach + 2) * picture.shape[1] + 2 * reach, np.float32)
    _blur(picture, picture.reshape(-1), _taps(sigma, reach), room, out)
    return out


@cache
def _taps(sigma: float, reach: int) -> Taps:
    return tuple(cv2.getGaussianKernel(2 * reach + 1, sigma).astype(np.float32)[reach:, 0])


@inline
def _mirrored(place: int, length: int) -> int:
    while length > 1 and not 0 <= place < length:
        place = -place if place < 0 else 2 * (length - 1) - place
    return place if length > 1 else 0


@lean_kernel
def _blur(picture: Floats, values: Floats, taps: Taps, room: Floats, out: Floats) -> None:
    (height, width), reach = picture.shape, len(taps) - 1
    padded, border = room[: width + 2 * reach], room[width + 2 * reach :]
    for y in range(height):
        inside = reach <= y < height - reach
        for k in range(0 if inside else 2 * reach + 1):
            source, target = picture[_mirrored(y + k - reach, height)], border[k * width :]
            for x in range(width):
                target[x] = source[x]
        _weigh(values[(y - reach) * width :] if inside else border, width, taps, padded[reach : reach + width])
        for k in range(1, reach + 1):
            padded[reach - k] = padded[reach + _mirrored(-k, width)]
            padded[reach + width - 1 + k] = padded[reach + _mirrored(width - 1 + k, width)]
        _weigh(padded, 1, taps, out[y])


@lean_kernel
def _weigh(values: Floats, step: int, taps: Taps, out: Floats) -> None:
    """One row of sums over values that lie `step` apart. Unsigned indices need no check, so it vectorises."""
    reach = len(taps) - 1
    for x in range(len(out)):
        total = taps[0] * values[np.uint64(x + reach * step)]
        for k in range(1, len(taps)):
            total += taps[k] * (values[np.uint64(x + (reach - k) * step)] + values[np.uint64(x + (reach + k) * step)])
        out[x] = total
