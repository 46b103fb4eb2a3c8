"""Visual words and the spatial pyramid (multi-cues paper, section 3).

A point is kept as its word and its cell of a 4 × 4 grid. Cells are numbered so that `cell // 4` is the cell of
the 2 × 2 grid, and so one list of points stands for all 1 + 4 + 16 histograms.
"""

from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Array, Floats

SIFT_WORDS, LSSD_WORDS = 100**2, 64**2
NO_WORD = 2**16 - 1  # in the place of a point that is missing or filtered out
LEVELS, CELLS = 3, 16
MOST_REPEATS = 7  # of one word in one picture; a brick wall or a page of text would otherwise count for everything
FEWEST_POINTS = 8  # that make a distribution worth comparing


@dataclass(frozen=True, eq=False)
class ProductVocabulary:
    """k² words from two sets of k centroids, each in a subspace of its own."""

    projection: Floats  # 2 × descriptor length × axes
    centroids: Floats  # 2 × k × axes

    def words(self, descriptors: Floats) -> Array:
        nearness = descriptors @ self.projection @ self.centroids.transpose(0, 2, 1)
        nearness -= (self.centroids**2).sum(axis=2)[:, None] / 2
        first, second = nearness.argmax(axis=2)
        return np.asarray(first * self.centroids.shape[1] + second, np.uint16)


def cells(points: Floats, shape: tuple[int, ...]) -> Array:
    """The finest cell of each point (x, y) of a picture of that shape."""
    column, row = ((points[:, :2] + 0.5) * 4 / shape[::-1]).clip(0, 3).astype(np.uint8).T
    return np.asarray(row // 2 * 8 + column // 2 * 4 + row % 2 * 2 + column % 2, np.uint8)


def without_bursts(words: Array) -> Array:
    """The words, with NO_WORD for all but the first few of each; or for all, if too few would remain."""
    order = np.argsort(words, kind="stable")
    kept = words.copy()
    kept[order[MOST_REPEATS:][words[order[MOST_REPEATS:]] == words[order[:-MOST_REPEATS]]]] = NO_WORD
    return kept if np.count_nonzero(kept != NO_WORD) >= FEWEST_POINTS else np.full_like(words, NO_WORD)
