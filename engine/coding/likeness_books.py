"""What the likeness route has learned, by name, as it is kept in its codebook file."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.coding import codebooks
from tiepoint.engine.coding.psc import ProductCodebook
from tiepoint.engine.coding.pyramid import ProductVocabulary
from tiepoint.engine.tuning import Pooling


def unit(vectors: Floats) -> Floats:
    """Each row at length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, np.float32(1e-12))[..., None])


def quantised(vectors: Floats) -> Array:
    """Each row as bytes that point the same way."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), np.float32(1e-12))
    return np.asarray(np.rint(vectors * (127 / largest)), np.int8)


@dataclass(frozen=True, eq=False)
class Reduction:
    """PCA of unit codes, strongest axis first."""

    axes: Floats  # axes × code length
    centre: Floats  # the mean code, on those axes

    def apply(self, code: Floats, dimensions: int) -> Floats:
        if not code.any():  # a picture with nothing to describe resembles no other, not even one like itself
            return np.zeros(dimensions, np.float32)
        return self.axes[:dimensions] @ unit(code) - self.centre[:dimensions]


class Books:
    """The learned parts, each unpacked when it is first needed."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays
        self.vocabulary = cache(self._vocabulary)
        self.codebook = cache(self._codebook)
        self.reduction = cache(self._reduction)

    def _vocabulary(self, cue: str) -> ProductVocabulary:
        return ProductVocabulary(self._arrays[f"{cue}_projection"], self._arrays[f"{cue}_centroids"])

    def _codebook(self, cue: str) -> ProductCodebook:
        return ProductCodebook(self._arrays[f"{cue}_atoms"], float(self._arrays[f"{cue}_penalty"]))

    def _reduction(self, cue: str, pooling: Pooling) -> Reduction:
        name = f"{cue}_{pooling}"
        return Reduction(self._arrays[f"{name}_axes"] * self._arrays[f"{name}_scales"], self._arrays[f"{name}_centre"])


@cache
def shipped_books() -> Books:
    return Books(codebooks.load(codebooks.LIKENESS_FILE))
