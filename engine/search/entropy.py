"""Semi-Relative Entropy (multi-cues paper, Eq. 3) between spatial pyramids, computed through an inverted file.

With t(p, q) = sigmoid((p + q) |log p/q|) − ½, which is 0 for a bin that is empty in both pictures,

    SRE(P, Q) = Σ t(p, 0) + Σ t(0, q) + Σ over shared bins of [t(p, q) − t(p, 0) − t(0, q)].
"""

from functools import lru_cache

import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats
from tiepoint.engine.coding.pyramid import CELLS, LEVELS, MOST_REPEATS, NO_WORD
from tiepoint.engine.jit import kernel
from tiepoint.engine.search.likeness_tables import BLOCK

EMPTY = 1e-3


class EntropyQuery:
    """A query's pyramid, ready to be compared with inverted files."""

    def __init__(self, words: Array, cells: Array, size: int) -> None:
        present = words != NO_WORD
        self._size = size
        self._words, rows = np.unique(words[present], return_inverse=True)
        finest = np.bincount(rows * CELLS + cells[: len(words)][present], minlength=len(self._words) * CELLS)
        finest = finest.reshape(-1, 4, 4)
        levels = np.broadcast_arrays(finest.sum(axis=(1, 2), keepdims=True), finest.sum(axis=2, keepdims=True), finest)
        self._counts = np.stack(levels, axis=3).reshape(-1, CELLS, LEVELS).astype(np.uint8)
        self._gains = _gains(int(present.sum()), len(words))

    def distances(self, starts: Array, postings: Array, totals: Array) -> Floats:
        sums = _shared(self._words, self._counts, self._gains, self._size, starts, postings, totals)
        return (sums + np.log(1 / EMPTY) / 2).astype(np.float32)


def term(p: Doubles, q: Doubles) -> Doubles:
    high, low = np.maximum(p, q), np.minimum(p, q)
    ratio = np.divide(low, high, out=np.zeros(high.shape), where=high > 0)
    return np.tanh(-(p + q) * np.log(np.maximum(ratio, EMPTY)) / 2) / 2


@lru_cache(8)
def _gains(total: int, most: int) -> Doubles:
    counts = np.arange(MOST_REPEATS + 1)
    p = counts / (LEVELS * max(total, 1))
    q = counts[:, None] / (LEVELS * np.arange(most + 1).clip(1))[:, None, None]
    return np.diff(term(p, q) - term(p, 0 * q) - term(0 * p, q), axis=1, prepend=0)


@kernel
def _shared(
    words: Array, counts: Array, gains: Doubles, size: int, starts: Array, postings: Array, totals: Array
) -> Doubles:
    sums = np.zeros(len(totals))
    one = np.uint64(1)
    for first in range(0, len(totals), BLOCK):
        block_sums, block_totals, block_starts = sums[first:], totals[first:], starts[first // BLOCK * size :]
        for row, word in enumerate(words):
            previous = np.uint64(2**16)
            whole = quarter = sixteenth = one
            for posting in postings[block_starts[word] : block_starts[word + 1]]:
                change, previous = np.uint64(posting) ^ previous, np.uint64(posting)
                whole = whole * np.uint64(change < 16) + one
                quarter = quarter * np.uint64(change < 4) + one
                sixteenth = sixteenth * np.uint64(change < 1) + one
                picture, cell = previous >> np.uint64(4), previous & np.uint64(15)
                total = block_totals[picture]
                block_sums[picture] += (
                    gains[total, whole, counts[row, cell, 0]]
                    + gains[total, quarter, counts[row, cell, 1]]
                    + gains[total, sixteenth, counts[row, cell, 2]]
                )
    return sums
