"""The spatial pyramid (multi-cues paper, section 3).

A point is kept as its word and its cell of a 4 × 4 grid. Cells are numbered so that `cell // 4` is the cell of
the 2 × 2 grid, and so one list of points stands for all 1 + 4 + 16 histograms.
"""

import numpy as np

from tiepoint.engine.arrays import Array, Floats

SIFT_WORDS, LSSD_WORDS = 10_000, 4096
NO_WORD = 2**16 - 1  # in the place of a point that is missing or filtered out
LEVELS, CELLS = 3, 16
SPANS = (16, 4, 1)  # the finest cells that a cell of each level holds
MOST_REPEATS = 7  # of one word in one picture; a brick wall or a page of text would otherwise count for everything


def cells(points: Floats, shape: tuple[int, ...]) -> Array:
    """The finest cell of each point (x, y) of a picture of that shape."""
    column, row = ((points[:, :2] + 0.5) * 4 / shape[::-1]).clip(0, 3).astype(np.uint8).T
    return np.asarray(row // 2 * 8 + column // 2 * 4 + row % 2 * 2 + column % 2, np.uint8)


def without_bursts(words: Array) -> Array:
    """The words, with NO_WORD in the place of all but the first few of each."""
    order = np.argsort(words, kind="stable")
    later, earlier = order[MOST_REPEATS:], order[:-MOST_REPEATS]
    kept = words.copy()
    kept[later[words[later] == words[earlier]]] = NO_WORD
    return kept
