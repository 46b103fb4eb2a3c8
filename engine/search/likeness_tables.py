"""The tables that a likeness search scans: two inverted files, and a matrix for each dense code."""

from collections.abc import Sequence

import numpy as np

from tiepoint.engine.arrays import Array
from tiepoint.engine.coding.likeness_codes import cells_of, records, vector_lengths
from tiepoint.engine.coding.pyramid import LSSD_WORDS, SIFT_WORDS
from tiepoint.engine.search.entropy import inverted_file
from tiepoint.engine.tuning import Profile

VOCABULARY_SIZES = {"sift": SIFT_WORDS, "lssd": LSSD_WORDS}


def build_tables(blobs: Sequence[bytes], profile: Profile) -> dict[str, Array]:
    """The tables of some pictures, from the bytes that `coding.likeness.encode` gave."""
    pictures = records(blobs, profile)
    cells = cells_of(pictures)
    tables: dict[str, Array] = {}
    for cue, size in VOCABULARY_SIZES.items():
        inverted = inverted_file(pictures[f"{cue}_words"], cells, size)
        tables |= {f"{cue}_{name}": table for name, table in inverted._asdict().items()}
    for cue in vector_lengths(profile):
        tables[f"{cue}_vectors"] = vectors = np.ascontiguousarray(pictures[cue])
        tables[f"{cue}_scales"] = inverse_lengths(vectors)
    return {f"likeness_{name}": table for name, table in tables.items()}


def inverse_lengths(vectors: Array) -> Array:
    """What brings each row of bytes to length 1."""
    squares = np.einsum("...i,...i->...", vectors, vectors, dtype=np.int32)
    return np.asarray(1 / np.sqrt(np.maximum(squares, 1)), np.float32)
