"""The vocabularies of the multi-cues paper, as trees of two levels: 100 × 100 SIFT words, 64 × 64 LSSD words."""

from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.coding.likeness_vectors import Reduction, unit
from tiepoint.engine.jit import inline, kernel

AXES = 48  # of a descriptor, after PCA
LENGTH = 120  # of a descriptor there; rounded, no two are then too far apart for a 16-bit squared distance
_AXES_A_PASS = 8  # as many as stay in registers


@dataclass(frozen=True, eq=False)
class WordTree:
    """Hierarchical k-means. Centroids are bytes, so finding the nearest is exact, and quick."""

    reduction: Reduction
    centroids: Array  # (k + 1) × AXES × k: the words of each branch, and last the branches themselves

    def words(self, descriptors: Floats) -> Array:
        return _descend(placed(descriptors, self.reduction), self.centroids)


def placed(descriptors: Floats, reduction: Reduction) -> Array:
    """Descriptors in the space of the centroids."""
    return np.asarray(np.rint(LENGTH * unit(reduction.of_rows(descriptors))), np.int16)


@inline
def _nearest(points: Array, point: int, centroids: Array, node: int, distances: Array) -> int:
    """The children lie across vector lanes."""
    distances[:] = 0
    for first in range(0, AXES, _AXES_A_PASS):
        for child in range(len(distances)):
            distance = distances[child]
            for step in range(_AXES_A_PASS):
                axis = np.uint64(first + step)
                difference = np.int16(points[point, axis] - centroids[np.uint64(node), axis, child])
                distance = np.uint16(distance + difference * difference)
            distances[child] = distance
    least = np.int32(2**30)
    for child in range(len(distances)):
        least = min(least, np.int32(distances[child] * 256 + child))
    return int(least % 256)


@kernel
def _descend(points: Array, centroids: Array) -> Array:
    branches = centroids.shape[2]
    words, distances = np.empty(len(points), np.uint16), np.empty(branches, np.uint16)
    for point in range(len(points)):
        branch = _nearest(points, point, centroids, branches, distances)
        words[point] = branch * branches + _nearest(points, point, centroids, branch, distances)
    return words
