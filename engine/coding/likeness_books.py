"""What the likeness route has learned, and how its codebook file holds it."""

from functools import cache

import numpy as np

from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.coding import codebooks
from tiepoint.engine.coding.likeness_vectors import Reduction, quantised
from tiepoint.engine.coding.likeness_words import WordTree
from tiepoint.engine.coding.psc import ProductCodebook


class Books:
    """Learned parts by name. Large matrices are kept as bytes, and each is unpacked when it is first needed."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        self.arrays = arrays
        self.codebook = cache(self._codebook)
        self.reduction = cache(self._reduction)

    def tree(self, cue: str) -> WordTree:
        return WordTree(self.reduction(f"{cue}_words"), self.arrays[f"{cue}_centroids"])

    def add_tree(self, cue: str, centroids: Array) -> None:
        self.arrays[f"{cue}_centroids"] = centroids

    def add_codebook(self, cue: str, codebook: ProductCodebook) -> None:
        self._pack(f"{cue}_atoms", codebook.atoms)
        self.arrays[f"{cue}_penalty"] = np.array(codebook.penalty)

    def add_reduction(self, name: str, reduction: Reduction) -> None:
        self._pack(f"{name}_axes", reduction.axes)
        self.arrays[f"{name}_centre"] = reduction.centre

    def _codebook(self, cue: str) -> ProductCodebook:
        return ProductCodebook(self._unpack(f"{cue}_atoms"), float(self.arrays[f"{cue}_penalty"]))

    def _reduction(self, name: str) -> Reduction:
        return Reduction(self._unpack(f"{name}_axes"), self.arrays[f"{name}_centre"])

    def _pack(self, name: str, matrix: Floats) -> None:
        self.arrays[name], self.arrays[f"{name}_steps"] = quantised(matrix)

    def _unpack(self, name: str) -> Floats:
        return np.asarray(self.arrays[name] * self.arrays[f"{name}_steps"])


@cache
def shipped_books() -> Books:
    return Books(codebooks.load(codebooks.LIKENESS_FILE))
