"""Unit vectors, their reduction by PCA, and their storage as bytes."""

from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.jit import kernel

_TINY = np.float32(1e-12)


def unit(vectors: Floats) -> Floats:
    """Each row at length 1. A row of zeros stays as it is."""
    return np.asarray(vectors / np.maximum(_lengths(vectors), _TINY))


def quantised(vectors: Floats) -> tuple[Array, Floats]:
    """Each row as bytes, and the factor that restores its length."""
    steps = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), _TINY) / 127
    return np.asarray(np.rint(vectors / steps), np.int8), steps


@dataclass(frozen=True, eq=False)
class Reduction:
    """PCA of unit vectors, strongest axis first."""

    axes: Array  # the vectors' length × axes, as bytes
    steps: Floats  # what a unit of each axis's bytes is worth
    centre: Floats  # the mean vector, on those axes

    def of_rows(self, rows: Floats) -> Floats:
        return self._centred(rows @ self.axes, rows)

    def of_sparse(self, vector: Floats) -> Floats:
        """As `of_rows`, for one long vector. Only the bytes that its nonzero values call for are read."""
        return self._centred(_sparse_product(vector, self.axes), vector)

    def _centred(self, products: Floats, vectors: Floats) -> Floats:
        """A vector of zeros describes nothing and stays zero, so that it resembles no other."""
        lengths = _lengths(vectors)
        products *= self.steps
        products /= np.maximum(lengths, _TINY)
        return np.subtract(products, self.centre, out=products, where=lengths > 0)


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors))[..., None])


@kernel
def _sparse_product(vector: Floats, matrix: Array) -> Floats:
    product = np.zeros(matrix.shape[1], np.float32)
    for row in np.flatnonzero(vector):
        value = vector[row]
        for column in range(len(product)):
            product[column] += value * np.float32(matrix[row, column])
    return product
