"""PDQ, the perceptual hash of Meta's ThreatExchange. The optional pdqhash library computes it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tiepoint.engine.arrays import Array, Pixels
from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.jit import kernel, popcount

# Both as the reference implementation recommends.
MOST_DIFFERING_BITS = 31
LEAST_QUALITY = 50  # the hash of a nearly featureless picture is noise

# Pictures come from the evidence at this size or more: the hash of a stored thumbnail is often 20 bits out.
PIXELS = 1024 * 1024


class PdqList:
    """The PDQ entries of one list."""

    def __init__(self, entries: Sequence[tuple[bytes, str]]) -> None:
        self._library = _library()
        self._words = np.frombuffer(b"".join(digest for digest, _ in entries), np.uint64).reshape(-1, 4)
        self._labels = [label for _, label in entries]

    def label_of(self, rgb: Pixels) -> str | None:
        """Describe the nearest entry to a picture, turned or flipped any way, if it is near enough."""
        views, quality = self._library.compute_dihedral(rgb)
        distance, entry = nearest(np.packbits(views, axis=1).view(np.uint64), self._words)
        if distance > MOST_DIFFERING_BITS or quality < LEAST_QUALITY:
            return None
        return f"{self._labels[entry]} (looks alike: PDQ distance {distance})".lstrip()


def pdq_hash(rgb: Pixels) -> tuple[str, int]:
    """The hash in hexadecimal, and its quality from 0 to 100."""
    bits, quality = _library().compute(rgb)
    return np.packbits(bits).tobytes().hex(), quality


@kernel
def nearest(views: Array, listed: Array) -> tuple[int, int]:
    """The least Hamming distance between two sets of 256-bit rows, and the first row of `listed` that has it."""
    best, best_row = 257, 0
    for row in range(len(listed)):
        for view in range(len(views)):
            distance = 0
            for word in range(4):
                distance += popcount(views[view, word] ^ listed[row, word])
            if distance < best:
                best, best_row = distance, row
    return best, best_row


def _library() -> Any:
    try:
        import pdqhash
    except ImportError as error:
        raise UnreadableError(
            "PDQ hashes need the pdq extra: install tiepoint[pdq]. "
            "If a list's hashes are SHA-256, say so in a line above them."
        ) from error
    return pdqhash
