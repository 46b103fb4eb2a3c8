"""The rotation-invariant Local Self-Similarity Descriptor (multi-cues paper, section 2.2)."""

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Floats, Pixels
from tiepoint.engine.jit import inline, kernel

RADIUS = 20
PATCH = 7  # the side of the square over which texture codes are counted
CODES = 10  # LBP riu2 (8, 1): 0 to 8 brighter neighbours in one run, or anything else
RINGS, SECTORS = 4, 16
BINS = RINGS * SECTORS
TURN = 256  # angles are rounded to this many a turn
LUMINANCE_WEIGHT = 16.0  # τ in Eq. 1; at 1, the noise in the texture codes drowns the layout of light and dark
FULL_SCALE = LUMINANCE_WEIGHT  # the distance that the filters count as 1: that of black from white
FLAT, OUTLIER = 0.05, 0.95  # the paper's two filters

_MARGIN = RADIUS + PATCH // 2
_ROWS = 2 * RADIUS - 1
_LANES = 2 * RADIUS  # rows of the disc are widened to a whole number of vectors
_STEPS = TURN // SECTORS  # bearings that differ by this much share their bins, and only number them differently


def _pixels_by_bin() -> tuple[Array, Array]:
    """For each bearing below _STEPS: the pixels of the disc, bin after bin, and where each bin ends."""
    down, across = np.mgrid[:_ROWS, :_LANES].reshape(2, -1) + 1 - RADIUS
    reach, angles = np.hypot(down, across), np.rint(np.arctan2(down, across) / (2 * np.pi) * TURN)
    disc = np.flatnonzero((reach > 0) & (reach < RADIUS))
    sectors = (angles[disc].astype(int) - np.arange(_STEPS)[:, None]) % TURN // _STEPS
    bins = (reach[disc] * RINGS // RADIUS * SECTORS + sectors).astype(np.uint8)
    ends = np.cumsum([np.bincount(row, minlength=BINS) for row in bins], axis=1)
    return disc[np.argsort(bins, kind="stable")].astype(np.uint16), ends.astype(np.uint16)


_PIXELS, _ENDS = _pixels_by_bin()


def describe(grey: Pixels, points: Floats) -> tuple[Floats, Array]:
    """The descriptors of points (x, y, angle), each stretched to 0..1, and which of them pass both filters."""
    height, width = grey.shape
    centres = np.rint(points[:, :2]).clip(0, (width - 1, height - 1)).astype(np.int64) + _MARGIN
    bearings = np.rint(points[:, 2] / (2 * np.pi) * TURN).astype(np.int64) % TURN
    planes = _patch_histograms(_mirrored(_texture_codes(_mirrored(grey, 1)), _MARGIN))
    bins = _polar_bins(planes, _mirrored(grey, _MARGIN), centres, bearings)
    lowest, highest = bins.min(axis=1, keepdims=True), bins.max(axis=1, keepdims=True)
    informative = (highest[:, 0] >= FLAT * FULL_SCALE) & (lowest[:, 0] <= OUTLIER * FULL_SCALE)
    return (bins - lowest) / np.maximum(highest - lowest, np.float32(1e-3)), informative


def _mirrored(picture: Pixels, margin: int) -> Pixels:
    return np.asarray(cv2.copyMakeBorder(picture, margin, margin, margin, margin, cv2.BORDER_REFLECT_101))


@inline
def _diagonal(centre: int, side: int, other_side: int, corner: int) -> np.bool_:
    """Whether the point one pixel away on a diagonal, interpolated in 256ths, is as bright as the centre."""
    return np.uint16(53 * (side + other_side) + 128 * corner) >= np.uint16(234 * centre)


@kernel
def _texture_codes(grey: Pixels) -> Pixels:
    """The LBP riu2 (8, 1) code of every pixel but those of the border."""
    codes = np.empty((grey.shape[0] - 2, grey.shape[1] - 2), np.uint8)
    for y, out in enumerate(codes):
        above, level, below = grey[y], grey[y + 1], grey[y + 2]
        for x in range(len(out)):
            centre, north, south, west, east = level[x + 1], above[x + 1], below[x + 1], level[x], level[x + 2]
            n, s, w, e = north >= centre, south >= centre, west >= centre, east >= centre
            nw, ne = _diagonal(centre, north, west, above[x]), _diagonal(centre, north, east, above[x + 2])
            sw, se = _diagonal(centre, south, west, below[x]), _diagonal(centre, south, east, below[x + 2])
            changes = (n ^ ne) + (ne ^ e) + (e ^ se) + (se ^ s) + (s ^ sw) + (sw ^ w) + (w ^ nw) + (nw ^ n)
            out[x] = np.uint8(n + ne + e + se + s + sw + w + nw) if np.uint8(changes) <= 2 else np.uint8(CODES - 1)
    return codes


@kernel
def _patch_histograms(codes: Pixels) -> Pixels:
    """One plane a code, which counts it in the patch around each pixel."""
    height, width = codes.shape
    planes = np.zeros((CODES, height, width), np.uint8)
    for code in range(CODES):
        columns = np.zeros(width, np.uint8)
        for y in range(height):
            entering = codes[y]
            for x in range(width):
                columns[x] += entering[x] == np.uint8(code)
            if y >= PATCH - 1:
                out, leaving = planes[code, y - PATCH // 2, PATCH // 2 :], codes[y - PATCH + 1]
                for x in range(width - PATCH + 1):
                    count = 0
                    for step in range(PATCH):
                        count += columns[x + step]
                    out[x] = count
                for x in range(width):
                    columns[x] -= leaving[x] == np.uint8(code)
    return planes


@inline
def _sine(x: np.float32) -> np.float32:
    """Within 1e-4 on 0..π/2; unlike the library's sine it runs across vector lanes."""
    square = x * x
    return x * (np.float32(0.9996949) + square * (np.float32(-0.16567) + square * np.float32(0.0075134)))


@inline
def _fill_distances(planes: Pixels, grey: Pixels, x: int, y: int, distances: Floats) -> None:
    """Eq. 1, from (x, y) to each pixel of the square around its disc.

    Both histograms add up to 1, so χ² = Σ (c − h)² / (c + h) = 4 Σ c² / (c + h) − 2.
    Division is the slow step, so two codes share each one.
    """
    plane, width = np.uint64(grey.size), grey.shape[1]
    counts, levels, level = planes.ravel(), grey.ravel(), np.float32(grey[y, x])
    c0, c1, c2, c3, c4, c5, c6, c7, c8, c9 = planes[:, y, x]
    pairs = _pair(c0, c1), _pair(c2, c3), _pair(c4, c5), _pair(c6, c7), _pair(c8, c9)
    for row in range(_ROWS):
        start = np.uint64((y + row + 1 - RADIUS) * width + x + 1 - RADIUS)
        for lane in range(_LANES):
            at, total = start + np.uint64(lane), np.float32(0)
            for pair, (first, second) in enumerate(pairs):
                first_sum = np.float32(counts[np.uint64(2 * pair) * plane + at]) + first
                second_sum = np.float32(counts[np.uint64(2 * pair + 1) * plane + at]) + second
                total += (first * first * second_sum + second * second * first_sum) / (first_sum * second_sum)
            texture = total * np.float32(4 / PATCH**2) - np.float32(2)
            luminance = _sine(abs(np.float32(levels[at]) - level) * np.float32(np.pi / 2 / 255))
            distances[row * _LANES + lane] = texture + np.float32(LUMINANCE_WEIGHT) * luminance


@inline
def _pair(first: np.uint8, second: np.uint8) -> tuple[np.float32, np.float32]:
    trace = np.float32(1e-9)  # so that no sum is 0
    return np.float32(first) + trace, np.float32(second) + trace


@kernel
def _polar_bins(planes: Pixels, grey: Pixels, centres: Array, bearings: Array) -> Floats:
    """The second largest distance from each centre to the pixels of each polar bin around it."""
    bins, distances = np.empty((len(centres), BINS), np.float32), np.empty(_ROWS * _LANES, np.float32)
    # Positive floats are ordered as their bits are, and integers compare faster.
    bits, seconds = distances.view(np.int32), bins.view(np.int32)
    for point in range(len(centres)):
        _fill_distances(planes, grey, centres[point, 0], centres[point, 1], distances)
        turn, step = divmod(bearings[point], _STEPS)
        pixels, at = _PIXELS[step], np.uint64(0)
        for place, end in enumerate(_ENDS[step]):
            first = second = np.int32(0)
            while at < end:
                value = bits[pixels[at]]
                first, second = max(first, value), max(second, min(first, value))
                at += np.uint64(1)
            seconds[point, place // SECTORS * SECTORS + (place - turn) % SECTORS] = second
    return bins
