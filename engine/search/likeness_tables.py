"""The tables that a likeness search scans: two inverted files, and a matrix for each dense code."""

from collections.abc import Sequence

import numpy as np

from tiepoint.engine.arrays import Array
from tiepoint.engine.coding.likeness_codes import records, vector_lengths
from tiepoint.engine.coding.pyramid import CELLS, LSSD_WORDS, NO_WORD, SIFT_WORDS
from tiepoint.engine.tuning import Profile

BLOCK = 2**16 // CELLS  # pictures that share posting lists, so that a picture and a cell fit in 16 bits
VOCABULARY_SIZES = {"sift": SIFT_WORDS, "lssd": LSSD_WORDS}


def build_tables(blobs: Sequence[bytes], profile: Profile) -> dict[str, Array]:
    """The tables of some pictures, from the bytes that `coding.likeness.encode` gave."""
    pictures = records(blobs, profile)
    tables = {}
    for cue, size in VOCABULARY_SIZES.items():
        starts, postings, totals = inverted_file(pictures[f"{cue}_words"], pictures["cells"], size)
        tables |= {f"{cue}_starts": starts, f"{cue}_postings": postings, f"{cue}_totals": totals}
    for cue in vector_lengths(profile):
        tables[f"{cue}_vectors"] = vectors = np.ascontiguousarray(pictures[cue])
        tables[f"{cue}_scales"] = inverse_lengths(vectors)
    return {f"likeness_{name}": table for name, table in tables.items()}


def inverted_file(words: Array, cells: Array, size: int) -> tuple[Array, Array, Array]:
    """Where each block's list for each word starts, the lists, and each picture's number of points.

    A posting is one point: its picture's place in the block × CELLS + its cell. Each list is sorted.
    """
    present = words != NO_WORD
    block, place = np.divmod(np.arange(len(words), dtype=np.int64)[:, None], BLOCK)
    keys = np.sort(((block * size + words) << 16 | place * CELLS + cells[:, : words.shape[1]])[present])
    starts = np.searchsorted(keys, np.arange(-(-len(words) // BLOCK) * size + 1) << 16)
    return starts.astype(np.uint32), keys.astype(np.uint16), present.sum(axis=1, dtype=np.uint16)


def inverse_lengths(vectors: Array) -> Array:
    """What brings each row of bytes to length 1."""
    squares = np.einsum("...i,...i->...", vectors, vectors, dtype=np.int32)
    return np.asarray(1 / np.sqrt(np.maximum(squares, 1)), np.float32)
