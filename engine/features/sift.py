"""Orientations and RootSIFT descriptors (Lowe 2004; Arandjelović and Zisserman 2012) of keypoints.

A bright blob is described as if the picture were its own negative, so a negative has the same descriptors,
with `dark` reversed. The kernels work on a batch of keypoints at a time, one to a vector lane.
"""

import math
from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Array, Floats, Pixels
from tiepoint.engine.features.keypoints import BASE_SIGMA, BLURS, LEVELS, detect, scale_space
from tiepoint.engine.jit import kernel, lean_kernel

LANES = 32
CELLS, DIRECTIONS = 4, 8
PATCH = 16  # gradients across a descriptor
PATCH_STEP = 0.8  # sigmas between them
CLIP = 0.2  # no single edge may outweigh the rest
COMPASS_PATCH, COMPASS_STEP, COMPASS_SIGMA = 11, 0.7, 1.6  # the gradients that give the orientation
COMPASS_BINS = 36
RIVAL_PEAK = 0.7  # a direction this close to the strongest may be the strongest in a copy


def _pooling_weights() -> Floats:
    """Each row's share in each cell: linear between cell centres, fading towards the rim."""
    places = (np.arange(PATCH) + 0.5) / PATCH * CELLS - 0.5
    shares = np.maximum(0, 1 - np.abs(places[:, None] - np.arange(CELLS)))
    fade = np.exp(-((places - (CELLS - 1) / 2) ** 2) / (2 * (CELLS / 2) ** 2))
    return np.asarray(shares * fade[:, None], np.float32)


POOLING = _pooling_weights()
# The descriptor of a mirrored patch is `descriptor[MIRROR]`: rows of cells swap, and directions run backwards.
MIRROR = np.arange(128).reshape(CELLS, CELLS, DIRECTIONS)[::-1, :, -np.arange(DIRECTIONS)].ravel()


@dataclass(frozen=True, eq=False)
class LocalFeatures:
    """The keypoints of a working picture, best first."""

    grey: Pixels
    frames: Floats  # n × 4: x, y, sigma, and the angle in radians, clockwise on screen
    descriptors: Floats  # n × 128: roots of histograms that sum to 1
    dark: Array  # whether the blob is darker than its surroundings
    primary: Array  # False for a second orientation of the point before


def local_features(grey: Pixels, count: int, *, rivals: bool = False) -> LocalFeatures:
    """The best `count` keypoints. With `rivals`, a point whose orientation is in doubt comes twice."""
    space = scale_space(grey)
    points = detect(space, count)
    signs = np.sign(points[:, 3])
    points[:, 3] = 0  # from here on a frame, as yet upright
    angles = _orientations(space.values, space.octaves, points, signs)
    rows, ranks = np.nonzero(~np.isnan(angles[:, : 2 if rivals else 1]))
    frames = np.column_stack([points[rows, :3], angles[rows, ranks]])
    signs = signs[rows]
    return LocalFeatures(grey, frames, _descriptors(space.values, space.octaves, frames, signs), signs > 0, ranks == 0)


@kernel
def _sample(values: Floats, octaves: Array, frames: Floats, signs: Floats, step: float, patch: Floats) -> None:
    """Fill a lane of `patch` for each keypoint with a grid laid in its frame, from the level of its blur."""
    side = len(patch)
    places, parts = np.empty(side * side, np.uint32), np.empty((2, side * side), np.float32)
    across, down = np.empty(side * side, np.float32), np.empty(side * side, np.float32)
    for i in range(side * side):
        across[i], down[i] = i % side - (side - 1) / 2, i // side - (side - 1) / 2
    samples, parts_x, parts_y = patch.reshape(-1, LANES), parts[0], parts[1]
    for lane in range(len(frames)):
        level = round(LEVELS * math.log2(frames[lane, 2] / BASE_SIGMA))
        octave = min(max(level - 1, 0) // LEVELS, len(octaves) - 1)
        start, height, width = octaves[octave]
        picture = values[start + min(level - octave * LEVELS, BLURS - 1) * height * width :]
        shrink, angle = 0.5**octave, frames[lane, 3]
        x0, y0 = np.float32(frames[lane, 0] * shrink), np.float32(frames[lane, 1] * shrink)
        along_x = np.float32(math.cos(angle) * frames[lane, 2] * shrink * step)
        along_y = np.float32(math.sin(angle) * frames[lane, 2] * shrink * step)
        zero, right, bottom = np.float32(0), np.float32(width - 1.01), np.float32(height - 1.01)
        # Working out the places apart from reading them lets that half vectorise.
        for i in range(len(places)):
            x = min(max(x0 + across[i] * along_x - down[i] * along_y, zero), right)
            y = min(max(y0 + across[i] * along_y + down[i] * along_x, zero), bottom)
            whole_x, whole_y = np.floor(x), np.floor(y)
            places[i] = np.int32(whole_y) * np.int32(width) + np.int32(whole_x)
            parts_x[i], parts_y[i] = x - whole_x, y - whole_y
        one, stride, gain = np.uint64(1), np.uint64(width), signs[lane]
        for i in range(len(places)):
            at = np.uint64(places[i])
            upper = picture[at] + parts_x[i] * (picture[at + one] - picture[at])
            lower = picture[at + stride] + parts_x[i] * (picture[at + stride + one] - picture[at + stride])
            samples[i, lane] = gain * (upper + parts_y[i] * (lower - upper))


@kernel
def _orientations(values: Floats, octaves: Array, points: Floats, signs: Floats) -> Floats:
    """The strongest gradient direction around each point, and its rival or NaN."""
    angles = np.full((len(points), 2), np.nan, np.float32)
    patch = np.zeros((COMPASS_PATCH + 2, COMPASS_PATCH + 2, LANES), np.float32)
    histograms = np.empty((LANES, COMPASS_BINS), np.float32)
    places, lengths = np.empty(LANES, np.float32), np.empty(LANES, np.float32)
    half = COMPASS_PATCH // 2
    for first in range(0, len(points), LANES):
        batch = min(LANES, len(points) - first)
        _sample(values, octaves, points[first : first + batch], signs[first:], COMPASS_STEP, patch)
        histograms[:] = 0
        for y in range(COMPASS_PATCH):
            for x in range(COMPASS_PATCH):
                distance = math.hypot(x - half, y - half)
                if distance > half + 0.5:
                    continue
                weight = np.float32(math.exp(-((distance * COMPASS_STEP / COMPASS_SIGMA) ** 2) / 2))
                _polar(patch[y + 1, x], patch[y + 1, x + 2], patch[y, x + 1], patch[y + 2, x + 1], places, lengths)
                for lane in range(batch):
                    lower = np.uint32(places[lane])
                    share, length = places[lane] - np.float32(lower), weight * lengths[lane]
                    histograms[lane, lower % np.uint32(COMPASS_BINS)] += length - share * length
                    histograms[lane, np.uint32(lower + 1) % np.uint32(COMPASS_BINS)] += share * length
        for lane in range(batch):
            _peaks(histograms[lane], angles[first + lane])
    return angles


@lean_kernel
def _polar(left: Floats, right: Floats, up: Floats, down: Floats, places: Floats, lengths: Floats) -> None:
    """Each lane's gradient as a place among the compass bins, to a quarter of a degree, and a length."""
    quarter = np.float32(COMPASS_BINS / 4)
    for lane in range(len(places)):
        dx, dy = right[lane] - left[lane], down[lane] - up[lane]
        slope = (abs(dy) - abs(dx)) / (abs(dy) + abs(dx) + np.float32(1e-12))
        place = quarter * (np.float32(0.5) + slope * (np.float32(0.6186) - np.float32(0.1186) * slope * slope))
        place = quarter + quarter - place if dx < 0 else place
        places[lane] = np.float32(COMPASS_BINS) - place if dy < 0 else max(place, np.float32(0))
        lengths[lane] = np.sqrt(dx * dx + dy * dy)


@lean_kernel
def _peaks(histogram: Floats, angles: Floats) -> None:
    for _ in range(3):
        first, before = histogram[0], histogram[COMPASS_BINS - 1]
        for i in range(COMPASS_BINS):
            here, after = histogram[i], histogram[i + 1] if i + 1 < COMPASS_BINS else first
            histogram[i], before = before + here + here + after, here
    best = second = 0.0
    for i in range(COMPASS_BINS):
        before, here, after = histogram[i - 1], histogram[i], histogram[i + 1 - COMPASS_BINS]
        if here > before and here >= after and here > second:
            angle = (i + (before - after) / (2 * (before + after - 2 * here))) * 2 * math.pi / COMPASS_BINS
            if here > best:
                best, second, angles[0], angles[1] = here, best, angle, angles[0]
            else:
                second, angles[1] = here, angle
    if second < RIVAL_PEAK * best:
        angles[1] = np.nan


@kernel
def _descriptors(values: Floats, octaves: Array, frames: Floats, signs: Floats) -> Floats:
    descriptors = np.empty((len(frames), CELLS * CELLS * DIRECTIONS), np.float32)
    patch = np.zeros((PATCH + 2, PATCH + 2, LANES), np.float32)
    channels = np.empty(DIRECTIONS * LANES, np.float32)
    strip = np.empty((CELLS, DIRECTIONS * LANES), np.float32)
    cells = np.empty((CELLS, CELLS * DIRECTIONS * LANES), np.float32)
    flat_strip, bins = strip.reshape(-1), cells.reshape(-1, LANES)
    for first in range(0, len(frames), LANES):
        batch = min(LANES, len(frames) - first)
        _sample(values, octaves, frames[first : first + batch], signs[first:], PATCH_STEP, patch)
        _gather(patch, channels, strip, flat_strip, cells)
        _normalise(bins)
        for lane in range(batch):
            for i in range(len(bins)):
                descriptors[first + lane, i] = bins[i, lane]
    return descriptors


@lean_kernel
def _gather(patch: Floats, channels: Floats, strip: Floats, flat_strip: Floats, cells: Floats) -> None:
    """Pool the gradients of a batch of patches along each row, and then across the rows."""
    cells[:] = 0
    for y in range(PATCH):
        strip[:] = 0
        for x in range(PATCH):
            _split(patch[y + 1, x], patch[y + 1, x + 2], patch[y, x + 1], patch[y + 2, x + 1], channels)
            _pool(channels, POOLING[x], strip)
        _pool(flat_strip, POOLING[y], cells)


@lean_kernel
def _split(left: Floats, right: Floats, up: Floats, down: Floats, channels: Floats) -> None:
    """Write each lane's gradient as a sum of the two nearest of eight directions."""
    zero, root2 = np.float32(0), np.float32(math.sqrt(2))
    for lane in range(len(left)):
        dx, dy = right[lane] - left[lane], down[lane] - up[lane]
        channels[lane] = max(dx - abs(dy), zero)
        channels[LANES + lane] = root2 * max(min(dx, dy), zero)
        channels[2 * LANES + lane] = max(dy - abs(dx), zero)
        channels[3 * LANES + lane] = root2 * max(min(-dx, dy), zero)
        channels[4 * LANES + lane] = max(-dx - abs(dy), zero)
        channels[5 * LANES + lane] = root2 * max(min(-dx, -dy), zero)
        channels[6 * LANES + lane] = max(-dy - abs(dx), zero)
        channels[7 * LANES + lane] = root2 * max(min(dx, -dy), zero)


@lean_kernel
def _pool(values: Floats, weights: Floats, cells: Floats) -> None:
    for cell in range(CELLS):
        weight = weights[cell]
        if weight:
            for i in range(len(values)):
                cells[cell, i] += weight * values[i]


@kernel
def _normalise(bins: Floats) -> None:
    """Clip each lane's histogram, scale it to sum to 1, and take roots."""
    lanes = bins.shape[1]
    ceiling, total = np.zeros(lanes, np.float32), np.full(lanes, 1e-12, np.float32)
    for i in range(len(bins)):
        for lane in range(lanes):
            ceiling[lane] += bins[i, lane] * bins[i, lane]
    for lane in range(lanes):
        ceiling[lane] = np.float32(CLIP) * np.sqrt(ceiling[lane])
    for i in range(len(bins)):
        for lane in range(lanes):
            bins[i, lane] = min(bins[i, lane], ceiling[lane])
            total[lane] += bins[i, lane]
    for i in range(len(bins)):
        for lane in range(lanes):
            bins[i, lane] = np.sqrt(bins[i, lane] / total[lane])
