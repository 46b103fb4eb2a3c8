"""The rotation-invariant Local Self-Similarity Descriptor (multi-cues paper, section 2.2)."""

import numpy as np

from tiepoint.engine.arrays import Array, Floats, Pixels
from tiepoint.engine.jit import inline, kernel

RADIUS = 20
PATCH = 7  # the side of the square over which texture codes are counted
CODES = 10  # LBP riu2 (8, 1): 0 to 8 brighter neighbours in one run, or anything else
RINGS, SECTORS = 4, 16
BINS = RINGS * SECTORS
TURN = 256  # angles are whole numbers of this many a turn, so that they wrap as bytes do
LUMINANCE_WEIGHT = 16.0  # τ in Eq. 1; at 1, the noise in the texture codes drowns the layout of light and dark
FULL_SCALE = LUMINANCE_WEIGHT  # the distance that the filters count as 1: that of black from white
FLAT, OUTLIER = 0.05, 0.95  # the paper's two filters

_MARGIN = RADIUS + PATCH // 2 + 1
_ROWS = 2 * RADIUS - 1
_LANES = 48  # rows of the disc are widened to a whole number of vectors
_DOWN, _ACROSS = np.mgrid[1 - RADIUS : RADIUS, 1 - RADIUS : 1 - RADIUS + _LANES].reshape(2, -1)
_REACH = np.hypot(_DOWN, _ACROSS)
_DISC = np.flatnonzero((_REACH > 0) & (_REACH < RADIUS)).astype(np.uint16)
_DISC = _DISC[np.argsort(np.arange(len(_DISC)) % 41, kind="stable")]  # neighbours would queue for the same bin
_FIRST_BIN = (_REACH[_DISC] * RINGS // RADIUS * SECTORS).astype(np.uint8)
_BEARING = np.rint(np.arctan2(_DOWN, _ACROSS)[_DISC] / (2 * np.pi) * TURN).astype(np.int64).astype(np.uint8)


def describe(grey: Pixels, points: Floats) -> tuple[Floats, Array]:
    """The descriptors of points (x, y, angle), each stretched to 0..1, and which of them pass both filters."""
    height, width = grey.shape
    padded = np.pad(grey, ((_MARGIN, _MARGIN), (_MARGIN, _MARGIN + _LANES - _ROWS)), mode="reflect")
    centres = np.rint(points[:, :2]).clip(0, (width - 1, height - 1)).astype(np.int64)
    bearings = np.rint(points[:, 2] / (2 * np.pi) * TURN).astype(np.int64).astype(np.uint8)
    bins = _polar_bins(_patch_histograms(_texture_codes(padded)), padded, centres, bearings) / np.float32(FULL_SCALE)
    lowest, highest = bins.min(axis=1, keepdims=True), bins.max(axis=1, keepdims=True)
    informative = (highest[:, 0] >= FLAT) & (lowest[:, 0] <= OUTLIER)
    return (bins - lowest) / np.maximum(highest - lowest, np.float32(1e-6)), informative


@inline
def _diagonal(centre: int, side: int, other_side: int, corner: int) -> np.bool_:
    """Whether the point one pixel away on a diagonal, interpolated in 256ths, is as bright as the centre."""
    return np.uint16(53 * (side + other_side) + 128 * corner) >= np.uint16(234 * centre)


@kernel
def _texture_codes(grey: Pixels) -> Pixels:
    """The LBP riu2 (8, 1) code of every pixel but those of the border."""
    codes = np.zeros(grey.shape, np.uint8)
    for y in range(1, grey.shape[0] - 1):
        above, level, below, out = grey[y - 1], grey[y], grey[y + 1], codes[y, 1:]
        for x in range(grey.shape[1] - 2):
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
def _chi_square(count: np.uint8, centre: np.float32) -> np.float32:
    difference = np.float32(count) - centre
    return difference * difference / (np.float32(count) + centre)


@inline
def _sine(x: np.float32) -> np.float32:
    """Within 1e-4 on 0..π/2; unlike the library's sine it runs across vector lanes."""
    square = x * x
    return x * (np.float32(0.9996949) + square * (np.float32(-0.16567) + square * np.float32(0.0075134)))


@kernel
def _polar_bins(planes: Pixels, grey: Pixels, centres: Array, bearings: Array) -> Floats:
    """The second largest distance (Eq. 1) from each centre to the pixels of each polar bin around it."""
    plane, width = np.uint64(grey.size), grey.shape[1]
    counts, levels = planes.ravel(), grey.ravel()
    bins = np.zeros((len(centres), BINS), np.float32)
    distances = np.empty(_ROWS * _LANES, np.float32)
    histogram = np.empty(CODES, np.float32)
    # Positive floats are ordered as their bits are, and integers compare faster.
    bits, seconds = distances.view(np.int32), bins.view(np.int32)
    for point in range(len(centres)):
        centre = (centres[point, 1] + _MARGIN) * width + centres[point, 0] + _MARGIN
        level = np.float32(levels[centre])
        for code in range(CODES):
            histogram[code] = max(np.float32(counts[code * grey.size + centre]), np.float32(1e-9))  # never 0 / 0
        h0, h1, h2, h3, h4, h5, h6, h7, h8, h9 = histogram
        for row in range(_ROWS):
            start = np.uint64(centre + (row + 1 - RADIUS) * width + 1 - RADIUS)
            for lane in range(_LANES):
                at = start + np.uint64(lane)
                texture = np.float32(0)
                for code, count in enumerate((h0, h1, h2, h3, h4, h5, h6, h7, h8, h9)):
                    texture += _chi_square(counts[np.uint64(code) * plane + at], count)
                luminance = _sine(abs(np.float32(levels[at]) - level) * np.float32(np.pi / 2 / 255))
                distances[row * _LANES + lane] = (
                    texture * np.float32(1 / PATCH**2) + np.float32(LUMINANCE_WEIGHT) * luminance
                )
        first, second = np.zeros(BINS, np.int32), seconds[point]
        bearing = bearings[point]
        for pixel in range(len(_DISC)):
            place = np.uint8(_FIRST_BIN[pixel] + np.uint8(_BEARING[pixel] - bearing) // (TURN // SECTORS))
            value = bits[_DISC[pixel]]
            second[place] = max(second[place], min(first[place], value))
            first[place] = max(first[place], value)
    return bins
