"""The vocabularies of the multi-cues paper, as trees of two levels: 100 × 100 SIFT words, 64 × 64 LSSD words."""

from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.coding.likeness_vectors import Reduction, unit
from tiepoint.engine.jit import inline, kernel

AXES = 48  # of a descriptor, after PCA


@dataclass(frozen=True, eq=False)
class WordTree:
    """Hierarchical k-means. Centroids are bytes, so finding the nearest is exact, and quick."""

    reduction: Reduction
    centroids: Array  # (k + 1) × k × AXES: the words of each branch, and last the branches themselves

    def words(self, descriptors: Floats) -> Array:
        return _descend(placed(descriptors, self.reduction), self.centroids)


def placed(descriptors: Floats, reduction: Reduction) -> Array:
    """Descriptors in the space of the centroids."""
    return np.asarray(np.rint(127 * unit(reduction.apply(descriptors, AXES))), np.int16)


@inline
def _nearest(points: Array, point: int, centroids: Array, node: int) -> int:
    least = np.int64(2**62)
    for child in range(centroids.shape[1]):
        distance = np.int32(0)
        for axis in range(AXES):
            difference = np.int16(points[point, axis] - centroids[node, child, axis])
            distance = np.int32(distance + difference * difference)
        least = min(least, np.int64(distance) * 256 + child)
    return int(least % 256)


@kernel
def _descend(points: Array, centroids: Array) -> Array:
    branches = centroids.shape[1]
    words = np.empty(len(points), np.uint16)
    for point in range(len(points)):
        branch = _nearest(points, point, centroids, branches)
        words[point] = branch * branches + _nearest(points, point, centroids, branch)
    return words
