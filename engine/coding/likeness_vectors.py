"""Unit vectors, their reduction by PCA, and their storage as bytes."""

from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Array, Floats

_TINY = np.float32(1e-12)


def unit(vectors: Floats) -> Floats:
    """Each row at length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, _TINY)[..., None])


def quantised(vectors: Floats) -> tuple[Array, Floats]:
    """Each row as bytes, and the factor that restores its length."""
    steps = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), _TINY) / 127
    return np.asarray(np.rint(vectors / steps), np.int8), steps


@dataclass(frozen=True, eq=False)
class Reduction:
    """PCA of unit vectors, strongest axis first."""

    axes: Floats  # axes × the vectors' length
    centre: Floats  # the mean vector, on those axes

    def apply(self, vectors: Floats, dimensions: int) -> Floats:
        """A row of zeros describes nothing and stays zero, so that it resembles no other."""
        reduced = unit(vectors) @ self.axes[:dimensions].T - self.centre[:dimensions]
        return np.asarray(reduced * vectors.any(axis=-1, keepdims=True))
