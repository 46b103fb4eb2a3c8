"""Compares one spatial pyramid with all those of an inverted file. `entropy` has the formula."""

from functools import lru_cache

import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats
from tiepoint.engine.coding.pyramid import CELLS, LEVELS, MOST_REPEATS, NO_WORD, SPANS
from tiepoint.engine.jit import kernel
from tiepoint.engine.search.entropy import BLOCK, InvertedFile, own_sums, shares, term

_COUNTS = MOST_REPEATS + 1  # that a bin can have, with 0


class EntropyQuery:
    """A query's pyramid, ready to be compared with pictures whose rows of words are as long as its own."""

    def __init__(self, words: Array, cells: Array, size: int) -> None:
        present, cells = words != NO_WORD, cells[: len(words)]
        self._size = size
        self._own = float(own_sums(words[None], cells[None])[0])
        self._words, rows = np.unique(words[present], return_inverse=True)
        bins = rows * CELLS + cells[present]
        # By word, cell and level: the query's count in the bin that holds that cell.
        self._counts = np.empty((len(self._words), CELLS, LEVELS), np.uint8)
        for level, span in enumerate(SPANS):
            counts = np.bincount(bins // span, minlength=len(self._words) * CELLS // span)
            self._counts[..., level] = counts.repeat(span).reshape(-1, CELLS)
        self._gains = _gains(int(present.sum()), len(words))

    def distances(self, pictures: InvertedFile) -> Floats:
        sums = pictures.own + self._own
        _add_shared(sums, self._words, self._counts.ravel(), self._gains, self._size, *pictures[:3])
        return sums.astype(np.float32)


@lru_cache(32)  # most queries have one of a few totals
def _gains(total: int, most: int) -> Doubles:
    """What the nth point of a picture in a bin adds: by the picture's total, n, and the query's count in the bin."""
    counts = np.arange(_COUNTS)
    p, q = shares(counts, total), shares(counts[:, None], np.arange(most + 1)[:, None, None])
    return np.diff(term(p, q) - term(p, 0) - term(0, q), axis=1, prepend=0).ravel()


@kernel
def _add_shared(
    sums: Doubles, words: Array, counts: Array, gains: Doubles, size: int, starts: Array, postings: Array, totals: Array
) -> None:
    """Postings of one bin are neighbours at every level, so each finds its place in its bins from the one before.

    Indices are unsigned and tables flat, which leaves the inner loop no checks and no products.
    """
    one, step, cells, levels = np.uint64(1), np.uint64(_COUNTS), np.uint64(CELLS), np.uint64(LEVELS)
    for first in range(0, len(totals), BLOCK):
        block_sums, block_totals, block_starts = sums[first:], totals[first:], starts[first // BLOCK * size :]
        begins, ends = block_starts[words], block_starts[words + 1]  # fetched together, their cache misses overlap
        for row in range(len(words)):
            word_counts, previous = counts[row * CELLS * LEVELS :], np.uint64(BLOCK * CELLS)
            in_picture = in_quarter = in_cell = step
            for place in range(np.uint64(begins[row]), np.uint64(ends[row])):
                posting = np.uint64(postings[place])
                change, previous = posting ^ previous, posting
                in_picture = in_picture * np.uint64(change < cells) + step
                in_quarter = in_quarter * np.uint64(change < np.uint64(SPANS[1])) + step
                in_cell = in_cell * np.uint64(change < one) + step
                picture, cell = posting // cells, posting % cells * levels
                table = np.uint64(block_totals[picture]) * step * step
                block_sums[picture] += (
                    gains[table + in_picture + word_counts[cell]]
                    + gains[table + in_quarter + word_counts[cell + one]]
                    + gains[table + in_cell + word_counts[cell + one + one]]
                )
