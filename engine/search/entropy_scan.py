"""Compares one spatial pyramid with all those of an inverted file. `entropy` has the formula."""

from functools import lru_cache

import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats
from tiepoint.engine.coding.pyramid import CELLS, LEVELS, MOST_REPEATS, NO_WORD, SPANS
from tiepoint.engine.jit import kernel
from tiepoint.engine.search.entropy import BLOCK, InvertedFile, own_sums, shares, term

_COUNTS = MOST_REPEATS + 1  # that a bin can have, with 0
_BYTES = 256 ** np.arange(LEVELS, dtype=np.uint64)  # a unit in each level's byte
_NEXT_PLACE = _COUNTS * _BYTES.sum()
_SAME_BINS = (np.arange(CELLS + 1)[:, None] < SPANS) @ (255 * _BYTES)  # by the bits in which two postings differ


class EntropyQuery:
    """A query's pyramid, ready to be compared with pictures whose rows of words are as long as its own."""

    def __init__(self, words: Array, cells: Array, size: int) -> None:
        present, cells = words != NO_WORD, cells[: len(words)]
        self._size = size
        self._own = float(own_sums(words[None], cells[None])[0])
        self._words, rows = np.unique(words[present], return_inverse=True)
        bins = rows * CELLS + cells[present]
        levels = [np.bincount(bins // span, minlength=len(self._words) * CELLS // span).repeat(span) for span in SPANS]
        self._counts = (_BYTES @ np.array(levels, np.uint64)).reshape(-1, CELLS)  # in the bins that hold each cell
        self._gains = _gains(int(present.sum()), len(words))

    def distances(self, pictures: InvertedFile) -> Floats:
        sums = pictures.own + self._own
        _add_shared(sums, self._words, self._counts, self._gains, self._size, *pictures[:3])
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

    The three levels are the bytes of one integer and indices are unsigned, so that the inner loop has no branch.
    """
    cells, byte = np.uint64(CELLS), np.uint64(8)
    for first in range(0, len(totals), BLOCK):
        block_sums, block_totals, block_starts = sums[first:], totals[first:], starts[first // BLOCK * size :]
        for row, word in enumerate(words):
            previous = places = np.uint64(0)
            for at in range(np.uint64(block_starts[word]), np.uint64(block_starts[word + 1])):
                posting = np.uint64(postings[at])
                places = (places & _SAME_BINS[min(posting ^ previous, cells)]) + _NEXT_PLACE
                previous, picture = posting, posting // cells
                entries = places + counts[row, posting % cells]
                table = np.uint64(block_totals[picture]) * np.uint64(_COUNTS**2)
                block_sums[picture] += (
                    gains[table + np.uint8(entries)]
                    + gains[table + np.uint8(entries >> byte)]
                    + gains[table + (entries >> byte >> byte)]
                )
