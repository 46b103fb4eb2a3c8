"""Pairs a picture's keypoints with each other, and proposes transforms that neighbouring pairs agree on."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tiepoint.engine.arrays import Array, Pixels, Size
from tiepoint.engine.coding.points import Points
from tiepoint.engine.coding.words import encode_points
from tiepoint.engine.features.keypoints import resized, size_for
from tiepoint.engine.features.sift import local_features
from tiepoint.engine.search.pairs import NEGATIVE, Pairs, match
from tiepoint.engine.search.voting import vote

WORKING_PIXELS = 1000**2  # pictures are enlarged, so that a small patch has keypoints too
MOST_POINTS = 8000
NEAREST = 0.02  # units; anything closer is one detail seen twice
TILE = 0.1  # units; pairs vote among their neighbours, or a small clone would drown in the picture's chance pairs
WORTH_FITTING = 4.5


def keypoints(grey: Pixels, size: Size) -> Points:
    working = resized(grey, size_for(size, min(WORKING_PIXELS, 5 * grey.size)))
    return encode_points(local_features(working, MOST_POINTS), size)


def twins(points: Points) -> Pairs:
    """Points beside others that look like them, heaviest first."""
    pairs = match(points, points)
    apart = np.hypot(*(pairs.query[:, :2] - pairs.stored[:, :2]).T) > NEAREST
    return pairs[apart & (pairs.variants & NEGATIVE == 0)]


def consensuses(pairs: Pairs) -> Iterator[Array]:
    """For each tile the rows of the pairs that agree best, strongest tile first."""
    rows, tiles = np.tile(np.arange(len(pairs)), 2), []
    for grid, offset in enumerate((0, 0.5)):  # the second grid holds what the first cuts in two
        column, row = (pairs.stored[:, :2] / TILE + offset).astype(np.int32).T
        tiles.append(grid << 16 | row << 8 | column)
    slots = np.concatenate(tiles)
    order = np.argsort(slots, kind="stable")
    rows, slots = rows[order], slots[order]
    voted, scores, agreeing = vote(replace(pairs[rows], slots=slots))
    for best in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= WORTH_FITTING)]:
        yield rows[agreeing & (slots == voted[best])]
