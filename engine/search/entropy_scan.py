"""Compares one spatial pyramid with all those of an inverted file. `entropy` has the formula."""

import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats
from tiepoint.engine.coding.pyramid import CELLS, LEVELS, MOST_REPEATS, NO_WORD
from tiepoint.engine.jit import kernel
from tiepoint.engine.search.entropy import BLOCK, InvertedFile, own_sums, shares, term


class EntropyQuery:
    """A query's pyramid, ready to be compared with pictures whose rows of words are as long as its own."""

    def __init__(self, words: Array, cells: Array, size: int) -> None:
        present, cells = words != NO_WORD, cells[: len(words)]
        self._size = size
        self._own = float(own_sums(words[None], cells[None])[0])
        self._words, rows = np.unique(words[present], return_inverse=True)
        finest = np.bincount(rows * CELLS + cells[present], minlength=len(self._words) * CELLS)
        finest = finest.reshape(-1, 4, 4)
        levels = np.broadcast_arrays(finest.sum(axis=(1, 2), keepdims=True), finest.sum(axis=2, keepdims=True), finest)
        self._counts = np.stack(levels, axis=3).reshape(-1, CELLS, LEVELS).astype(np.uint8)
        # What the nth point of a picture in a bin adds, by the picture's total, n, and the query's count in the bin.
        counts = np.arange(MOST_REPEATS + 1)
        p, q = shares(counts, int(present.sum())), shares(counts[:, None], np.arange(len(words) + 1)[:, None, None])
        self._gains = np.diff(term(p, q) - term(p, 0) - term(0, q), axis=1, prepend=0)

    def distances(self, pictures: InvertedFile) -> Floats:
        sums = pictures.own + self._own
        _add_shared(sums, self._words, self._counts, self._gains, self._size, *pictures[:3])
        return sums.astype(np.float32)


@kernel
def _add_shared(
    sums: Doubles, words: Array, counts: Array, gains: Doubles, size: int, starts: Array, postings: Array, totals: Array
) -> None:
    """Postings of one bin are neighbours at every level, so each finds its place in its bins from the one before."""
    one = np.uint64(1)
    for first in range(0, len(totals), BLOCK):
        block_sums, block_totals, block_starts = sums[first:], totals[first:], starts[first // BLOCK * size :]
        for row, word in enumerate(words):
            previous = np.uint64(BLOCK * CELLS)
            in_picture = in_quarter = in_cell = one
            for place in range(block_starts[word], block_starts[word + 1]):
                posting = np.uint64(postings[np.uint64(place)])
                change, previous = posting ^ previous, posting
                in_picture = in_picture * np.uint64(change < np.uint64(CELLS)) + one
                in_quarter = in_quarter * np.uint64(change < np.uint64(4)) + one
                in_cell = in_cell * np.uint64(change < one) + one
                picture, cell = posting // np.uint64(CELLS), posting % np.uint64(CELLS)
                total = block_totals[picture]
                block_sums[picture] += (
                    gains[total, in_picture, counts[row, cell, 0]]
                    + gains[total, in_quarter, counts[row, cell, 1]]
                    + gains[total, in_cell, counts[row, cell, 2]]
                )
