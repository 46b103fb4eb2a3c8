"""Pairs a picture's keypoints with each other, and finds the transforms that neighbouring pairs agree on."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tiepoint.engine.arrays import Array, Pixels, Size
from tiepoint.engine.coding.points import Points
from tiepoint.engine.coding.words import encode_points
from tiepoint.engine.features.keypoints import resized, size_for
from tiepoint.engine.features.sift import local_features
from tiepoint.engine.search.geometry import Fit, fit
from tiepoint.engine.search.pairs import NEGATIVE, Pairs, match
from tiepoint.engine.search.voting import vote

ENLARGEMENT, MOST_PIXELS = 5, 1400**2  # of the area: enlarged, a small patch has keypoints too
MOST_POINTS = 12_000
NEAREST = 0.015  # units; anything closer is one detail seen twice
TILE = 0.1  # units; pairs vote among their neighbours, or a small clone would drown in the picture's chance pairs
WORTH_FITTING = 4.5  # the vote of two good pairs


def keypoints(grey: Pixels, size: Size) -> Points:
    working = resized(grey, size_for(size, min(ENLARGEMENT * grey.size, MOST_PIXELS)))
    return encode_points(local_features(working, MOST_POINTS), size)


def twins(points: Points) -> Pairs:
    """Points beside others that look like them, heaviest first."""
    pairs = match(points, points)
    apart = np.hypot(*(pairs.query[:, :2] - pairs.stored[:, :2]).T) > NEAREST
    return pairs[apart & (pairs.variants & NEGATIVE == 0)]


def consensuses(pairs: Pairs) -> Iterator[Array]:
    """For each tile the rows of the pairs that agree best, strongest tile first."""
    if len(pairs) == 0:
        return
    # A second grid, half a tile along, holds what the first cuts in two. Its tiles have the odd numbers.
    grids = [(pairs.stored[:, :2] / TILE + grid / 2).astype(np.int32) @ (2, 2**8) + grid for grid in (0, 1)]
    tiles = np.concatenate(grids)
    order = np.argsort(tiles, kind="stable")
    rows, tiles = order % len(pairs), tiles[order]
    voted, scores, agreeing = vote(replace(pairs[rows], slots=tiles))
    for best in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= WORTH_FITTING)]:
        yield rows[agreeing & (tiles == voted[best])]


def shrinking_fit(consensus: Pairs) -> Fit:
    """The fit from the larger place to the smaller, whose resolution is all that the two have in common."""
    if np.linalg.norm(consensus.stored[:, 2:]) > np.linalg.norm(consensus.query[:, 2:]):
        consensus = replace(consensus, query=consensus.stored, stored=consensus.query)
    return fit(consensus, np.ones(len(consensus), np.bool_))
