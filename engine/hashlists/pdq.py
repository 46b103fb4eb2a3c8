"""PDQ, the perceptual hash of Meta's ThreatExchange. The optional pdqhash library computes it."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from tiepoint.engine.arrays import Array, Pixels
from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.jit import kernel, popcount

# Both as the reference implementation recommends.
MOST_DIFFERING_BITS = 31
LEAST_QUALITY = 50  # the hash of a nearly featureless picture is noise


class PdqList:
    """The PDQ entries of one list."""

    def __init__(self, entries: Sequence[tuple[bytes, str]]) -> None:
        self._library = _library()
        self._words = np.frombuffer(b"".join(digest for digest, _ in entries), np.uint64).reshape(-1, 4)
        self._labels = [label for _, label in entries]

    def label_of(self, frames: Iterable[bytes]) -> str | None:
        """Describe the nearest entry to any of these JPEGs, turned or flipped any way, if it is near enough."""
        found = []
        for jpeg in frames:
            views, quality = self._library.compute_dihedral(decoded(jpeg))
            if quality >= LEAST_QUALITY:
                found.append(nearest(np.packbits(views, axis=1).view(np.uint64), self._words))
        distance, entry = min(found, default=(MOST_DIFFERING_BITS + 1, 0))
        if distance > MOST_DIFFERING_BITS:
            return None
        return f"{self._labels[entry]} (looks alike: PDQ distance {distance})".lstrip()


def pdq_hash(rgb: Pixels) -> tuple[str, int]:
    """The hash in hexadecimal, and its quality from 0 to 100."""
    bits, quality = _library().compute(rgb)
    return np.packbits(bits).tobytes().hex(), quality


def decoded(jpeg: bytes) -> Pixels:
    return np.array(Image.open(io.BytesIO(jpeg)).convert("RGB"))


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
        raise UnreadableError("PDQ hashes need the pdq extra: install tiepoint[pdq].") from error
    return pdqhash
