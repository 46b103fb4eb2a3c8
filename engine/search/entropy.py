"""Semi-Relative Entropy (multi-cues paper, Eq. 3) between spatial pyramids, and the inverted file that gives it.

Eq. 3 sums a `term` t(p, q) over the bins, and a bin that is empty in both pictures adds nothing, so

    SRE(P, Q) = Σ t(p, 0) + Σ t(0, q) + Σ over shared bins of [t(p, q) − t(p, 0) − t(0, q)].

The first two sums are each picture's own. Only the third needs the other picture, and only its shared words.
"""

import math
from typing import NamedTuple

import numpy as np

from tiepoint.engine.arrays import Array, Doubles
from tiepoint.engine.coding.pyramid import CELLS, LEVELS, MOST_REPEATS, NO_WORD, SPANS

EPSILON = 0.25  # of a bin's p + q, added to both sides of its ratio so that an empty side has a logarithm
BLOCK = 2**16 // CELLS  # pictures that share posting lists, so that a picture and a cell fit in 16 bits
DISJOINT = math.log(1 + 1 / EPSILON) / 2  # the entropy between pictures of many points that share no word


class InvertedFile(NamedTuple):
    starts: Array  # of the list of each block and word, in `postings`
    postings: Array  # one a point, ascending in each list: its picture's place in the block × CELLS + its cell
    totals: Array  # each picture's number of points
    own: Doubles  # each picture's own sum


def term(p: Doubles | float, q: Doubles | float) -> Doubles:
    """sigmoid(|p log p/q| + |q log q/p|) − ½. Without the half, equal pictures would not be at 0."""
    mass = p + q
    padding = EPSILON * mass + np.finfo(float).tiny
    return np.asarray(np.tanh(mass * np.abs(np.log((p + padding) / (q + padding))) / 2) / 2)


def shares(counts: Array, totals: Array | int) -> Doubles:
    """Counts of points as probabilities. Each point is counted once at each level."""
    return np.asarray(counts / (LEVELS * np.maximum(totals, 1)))


def inverted_file(words: Array, cells: Array, size: int) -> InvertedFile:
    """From each picture's row of words, out of `size`, and of their cells."""
    counts, postings, own = [np.zeros(1, np.int64)], [], []
    for first in range(0, len(words), BLOCK):
        block_words, block_cells = words[first : first + BLOCK], cells[first : first + BLOCK, : words.shape[1]]
        places = np.arange(len(block_words), dtype=np.uint16)[:, None] * CELLS + block_cells
        present = block_words != NO_WORD
        postings.append(np.sort((block_words.astype(np.uint32) << 16 | places)[present]).astype(np.uint16))
        counts.append(np.bincount(block_words[present], minlength=size))
        own.append(own_sums(block_words, block_cells))
    starts, totals = np.concatenate(counts).cumsum(dtype=np.uint32), (words != NO_WORD).sum(axis=1, dtype=np.uint16)
    return InvertedFile(starts, np.concatenate(postings), totals, np.concatenate(own))


def own_sums(words: Array, cells: Array) -> Doubles:
    """Σ t(p, 0) over the pyramid of each row."""
    points = np.sort(words.astype(np.uint32) * CELLS + cells)
    present = points < NO_WORD * CELLS
    # A bin of c points is a run of c in its sorted row, and holds max(c − k, 0) pairs of points that lie k apart.
    pairs = np.zeros((len(words), MOST_REPEATS + 2), np.int64)
    for bins in (points // span for span in SPANS):
        for apart in range(MOST_REPEATS):
            together = (bins[:, apart:] == bins[:, : max(bins.shape[1] - apart, 0)]) & present[:, apart:]
            pairs[:, apart] += np.bitwise_count(np.packbits(together, axis=1)).sum(axis=1, dtype=np.int64)
    bins_by_count, totals = np.diff(pairs, 2), pairs[:, 0] // LEVELS
    sums = (bins_by_count * term(shares(np.arange(1, MOST_REPEATS + 1), totals[:, None]), 0)).sum(axis=1)
    # A picture with no points has no distribution. It counts as one that shares nothing, or it would be near all.
    return np.where(totals > 0, sums, DISJOINT / 2)
