"""Semi-Relative Entropy (multi-cues paper, Eq. 3) between spatial pyramids, and the inverted file that gives it.

Eq. 3 sums a `term` t(p, q) over the bins, and a bin that is empty in both pictures adds nothing, so

    SRE(P, Q) = Σ t(p, 0) + Σ t(0, q) + Σ over shared bins of [t(p, q) − t(p, 0) − t(0, q)].

The first two sums are each picture's own. Only the third needs the other picture, and only its shared words.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tiepoint.engine.arrays import Array, Doubles
from tiepoint.engine.coding.pyramid import CELLS, LEVELS, NO_WORD

EPSILON = 0.25  # of a bin's p + q, added to both sides of its ratio so that an empty side has a logarithm
BLOCK = 2**16 // CELLS  # pictures that share posting lists, so that a picture and a cell fit in 16 bits
DISJOINT = math.log(1 + 1 / EPSILON) / 2  # the entropy between pictures of many points that share no word


class InvertedFile(NamedTuple):
    starts: Array  # of the list of each block and word, in `postings`
    postings: Array  # one a point, ascending in each list: its picture's place in the block × CELLS + its cell
    totals: Array  # each picture's number of points
    own: Doubles  # each picture's own sum


def term(p: ArrayLike, q: ArrayLike) -> Doubles:
    """sigmoid(|p log p/q| + |q log q/p|) − ½. Without the half, equal pictures would not be at 0."""
    mass = np.add(p, q)
    padding = EPSILON * mass + np.finfo(float).tiny
    return np.asarray(np.tanh(mass * np.abs(np.log((p + padding) / (q + padding))) / 2) / 2)


def shares(counts: ArrayLike, totals: ArrayLike) -> Doubles:
    """Counts of points as probabilities. Each point is counted once at each level."""
    return np.asarray(np.divide(counts, LEVELS * np.maximum(totals, 1)))


def inverted_file(words: Array, cells: Array, size: int) -> InvertedFile:
    """From each picture's row of words, out of `size`, and of their cells."""
    present = words != NO_WORD
    block, place = np.divmod(np.arange(len(words))[:, None], BLOCK)
    keys = np.sort(((block * size + words) * BLOCK * CELLS + place * CELLS + cells[:, : words.shape[1]])[present])
    starts = np.searchsorted(keys, np.arange(math.ceil(len(words) / BLOCK) * size + 1) * BLOCK * CELLS)
    totals = present.sum(axis=1, dtype=np.uint16)
    own = np.zeros(len(words))
    for merged in (CELLS, 4, 1):
        firsts = np.flatnonzero(np.diff(keys // merged, prepend=-1))
        lists, places = np.divmod(keys[firsts] // CELLS, BLOCK)
        pictures = lists // size * BLOCK + places
        terms = term(shares(np.diff(firsts, append=len(keys)), totals[pictures]), 0)
        own += np.bincount(pictures, terms, len(words))
    # A picture with no points has no distribution. It counts as one that shares nothing, or it would be near all.
    own[totals == 0] = DISJOINT / 2
    return InvertedFile(starts.astype(np.uint32), keys.astype(np.uint16), totals, own)
