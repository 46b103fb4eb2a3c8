"""Difference-of-Gaussian keypoints (Lowe 2004), without the doubled first octave."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Floats, Pixels, Size
from tiepoint.engine.features.blur import blurred
from tiepoint.engine.jit import inline, kernel, lean_kernel, popcount

LEVELS = 3  # scales searched in each octave
BLURS = LEVELS + 3  # blurred pictures that this takes
BASE_SIGMA = 1.1  # Lowe has 1.6 on a doubled picture; this reaches nearly as fine a detail with a quarter of the pixels
CAMERA_SIGMA = 0.5  # the blur that a sharp picture already has
SMALLEST_OCTAVE = 10  # pixels; anything narrower is all border
BORDER = 3
RUN = 4096  # pixels that are searched for peaks at a time
LEAST_CONTRAST = 0.5  # grey levels; low, because ranking rather than a threshold chooses the points
EDGE_RATIO = 12.0  # of principal curvatures; beyond it a point slides along its edge
SPREAD_CELL = 64  # pixels; points compete within a cell, so that no busy corner takes them all
MOST_ENLARGEMENT = 3.0  # further enlarging shows only compression noise


@dataclass(frozen=True, eq=False)
class ScaleSpace:
    """Ever more blurred copies of a picture, laid end to end so that one kernel call reaches them all."""

    values: Floats
    octaves: Array  # a row an octave: its start in `values`, its height and its width


def resized(picture: Pixels, size: Size) -> Pixels:
    """The picture at another size, without aliasing."""
    height, width = picture.shape[:2]
    # Halving is much quicker than OpenCV's general area filter, and leaves too little to alias.
    while width >= 2 * size[0] or height >= 2 * size[1]:
        width = width // 2 if width >= 2 * size[0] else width
        height = height // 2 if height >= 2 * size[1] else height
        picture = np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR))
    if (width, height) == size:
        return picture
    enlarging = size[0] > 1.5 * width
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC if enlarging else cv2.INTER_LINEAR))


def size_for(size: Size, pixels: float, stretch: float = 1.0) -> Size:
    """A size of about that many pixels, `stretch` times as wide for its height."""
    scale = min(math.sqrt(pixels / (size[0] * size[1])), MOST_ENLARGEMENT)
    return max(1, round(size[0] * scale * stretch**0.5)), max(1, round(size[1] * scale / stretch**0.5))


def scale_space(grey: Pixels) -> ScaleSpace:
    height, width = grey.shape
    octaves, length = [], 0
    while min(height, width) >= SMALLEST_OCTAVE:
        octaves.append((length, height, width))
        length += BLURS * height * width
        height, width = (height + 1) // 2, (width + 1) // 2
    values = np.empty(length, np.float32)
    sigmas = BASE_SIGMA * 2 ** (np.arange(BLURS) / LEVELS)
    steps = np.sqrt(np.diff(sigmas**2, prepend=CAMERA_SIGMA**2)).tolist()
    previous = None
    for start, height, width in octaves:
        octave = values[start : start + BLURS * height * width].reshape(BLURS, height, width)
        if previous is None:
            _blur(np.ascontiguousarray(grey, np.float32), steps[0], octave[0])
        else:
            octave[0] = previous[LEVELS, ::2, ::2]
        for level in range(1, BLURS):
            _blur(octave[level - 1], steps[level], octave[level])
        previous = octave
    return ScaleSpace(values, np.array(octaves, np.int64).reshape(-1, 3))


def _blur(source: Floats, sigma: float, target: Floats) -> None:
    blurred(source, sigma, math.ceil(3 * sigma), target)


def detect(space: ScaleSpace, count: int) -> Floats:
    """The best keypoints, best first, as rows of x, y, sigma and response. Dark blobs respond above zero."""
    found = _extrema(space.values, space.octaves)
    merit = np.abs(found[:, 3]) * np.sqrt(found[:, 2])  # large points are few, and small copies have no others
    order = np.argsort(-merit, kind="stable")
    found, merit = found[order], merit[order]
    return found[np.argsort(-merit / _crowding(found), kind="stable")[:count]]


@kernel
def _crowding(points: Floats) -> Floats:
    """For each point, a penalty that grows with the number of better points in its cell."""
    penalty = np.empty(len(points), np.float32)
    if len(points) == 0:
        return penalty
    taken = np.zeros((int(points[:, 1].max()) // SPREAD_CELL + 1, int(points[:, 0].max()) // SPREAD_CELL + 1))
    for i in range(len(points)):
        row, column = int(points[i, 1]) // SPREAD_CELL, int(points[i, 0]) // SPREAD_CELL
        taken[row, column] += 1
        penalty[i] = taken[row, column]
    return penalty


@kernel
def _extrema(values: Floats, octaves: Array) -> Floats:
    """The rows of a level are taken end to end, since a vectorised loop is slow on the last few values of each."""
    found = np.empty((len(values) // (4 * BLURS) + 1, 4), np.float32)
    count, flags = 0, np.zeros(RUN, np.uint8)
    for number in range(len(octaves)):
        start, height, width = octaves[number]
        flat = values[start : start + BLURS * height * width].reshape(BLURS, height * width)
        blurs, room = flat.reshape(BLURS, height, width), np.empty(RUN + 2 * width + 2, np.float32)
        before, end = count, (height - BORDER) * width
        for level in range(1, LEVELS + 1):
            for first in range(BORDER * width, end, RUN):
                last = min(first + RUN, end)
                run, difference = slice(first, last), room[: last - first + 2 * width + 2]
                _subtract(flat[level + 1, first - width - 1 :], flat[level, first - width - 1 :], difference)
                flags[last - first :] = 0
                _flag_peaks(difference, difference[width : width + last - first + 2], difference[2 * width :], flags)
                _keep_scale_peaks(
                    flat[level - 1, run], flat[level, run], flat[level + 1, run], flat[level + 2, run], flags
                )
                count += _settle_flagged(blurs, level, first, flags.view(np.uint64), found[count:])
        found[before:count, :3] *= 2**number
    return found[:count]


@lean_kernel
def _settle_flagged(blurs: Floats, level: int, first: int, eights: Array, found: Floats) -> int:
    """`eights` has a byte for each pixel from `first` on."""
    count, width = 0, blurs.shape[2]
    for group in range(len(eights)):
        flags = eights[group]
        while flags:
            lowest = flags & ~(flags - np.uint64(1))
            flags ^= lowest
            y, x = divmod(first + 8 * group + popcount(lowest - np.uint64(1)) // 8, width)
            if BORDER <= x < width - BORDER and count < len(found) and _settle(blurs, level, y, x, found[count]):
                count += 1
    return count


@lean_kernel
def _subtract(upper: Floats, lower: Floats, difference: Floats) -> None:
    for x in range(len(difference)):
        difference[x] = upper[x] - lower[x]


@lean_kernel
def _flag_peaks(above: Floats, row: Floats, below: Floats, flags: Array) -> None:
    """Flag the values that stand out from their eight neighbours. Free of branches, so that it vectorises."""
    least = np.float32(LEAST_CONTRAST)
    for x in range(len(row) - 2):
        a, b, c, d = above[x], above[x + 1], above[x + 2], row[x]
        e, f, g, h = row[x + 2], below[x], below[x + 1], below[x + 2]
        v = row[x + 1]
        peak = (v > max(least, a, b, c, d)) & (v >= max(e, f, g, h))
        pit = (v < min(-least, a, b, c, d)) & (v <= min(e, f, g, h))
        flags[x] = peak | pit


@lean_kernel
def _keep_scale_peaks(first: Floats, second: Floats, third: Floats, fourth: Floats, flags: Array) -> None:
    """Clear the flags of values that do not stand out from the finer and the coarser level, given four blurs."""
    for x in range(len(first)):
        finer, value, coarser = second[x] - first[x], third[x] - second[x], fourth[x] - third[x]
        flags[x] &= ((value - finer) * value > 0) & ((value - coarser) * value >= 0)


@inline
def _dog(blurs: Floats, level: int, y: int, x: int) -> float:
    s, row, column = np.uint64(level), np.uint64(y), np.uint64(x)
    return float(blurs[s + np.uint64(1), row, column] - blurs[s, row, column])


@lean_kernel
def _settle(blurs: Floats, level: int, y: int, x: int, point: Floats) -> bool:
    """Keep a peak that also stands out across scale and lies on no edge, and place it between the samples."""
    value = _dog(blurs, level, y, x)
    finer, coarser = _dog(blurs, level - 1, y, x), _dog(blurs, level + 1, y, x)
    left, right = _dog(blurs, level, y, x - 1), _dog(blurs, level, y, x + 1)
    up, down = _dog(blurs, level, y - 1, x), _dog(blurs, level, y + 1, x)
    xx, yy = left + right - 2 * value, up + down - 2 * value
    falling = _dog(blurs, level, y + 1, x + 1) + _dog(blurs, level, y - 1, x - 1)
    rising = _dog(blurs, level, y + 1, x - 1) + _dog(blurs, level, y - 1, x + 1)
    xy = (falling - rising) / 4
    determinant = xx * yy - xy * xy
    if (xx + yy) ** 2 * EDGE_RATIO >= (EDGE_RATIO + 1) ** 2 * determinant:
        return False
    for other in (level - 1, level + 1):
        for row in range(y - 1, y + 2):
            for column in range(x - 1, x + 2):
                if (value - _dog(blurs, other, row, column)) * value < 0:
                    return False
    slope_x, slope_y = (right - left) / 2, (down - up) / 2
    shift_x = min(1.0, max(-1.0, (xy * slope_y - yy * slope_x) / determinant))
    shift_y = min(1.0, max(-1.0, (xy * slope_x - xx * slope_y) / determinant))
    shift_level = (finer - coarser) / (2 * (finer + coarser - 2 * value))
    point[0], point[1] = x + shift_x, y + shift_y
    point[2] = BASE_SIGMA * 2 ** ((level + shift_level) / LEVELS)
    point[3] = value + (slope_x * shift_x + slope_y * shift_y) / 2
    return True
