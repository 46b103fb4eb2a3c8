"""What the likeness route has learned, and how its codebook file holds it."""

from dataclasses import fields
from functools import cache

import numpy as np

from tiepoint.engine.arrays import Array
from tiepoint.engine.coding import codebooks
from tiepoint.engine.coding.likeness_vectors import Reduction, quantised
from tiepoint.engine.coding.likeness_words import WordTree
from tiepoint.engine.coding.psc import ProductCodebook


class Books:
    """Learned parts by name. Large matrices are kept as bytes."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        self.arrays = arrays
        self.codebook, self.reduction = cache(self._codebook), cache(self._reduction)

    def tree(self, cue: str) -> WordTree:
        return WordTree(self.reduction(f"{cue}_words"), self.arrays[f"{cue}_centroids"])

    def add_reduction(self, name: str, reduction: Reduction) -> None:
        self.arrays |= {f"{name}_{part}": array for part, array in vars(reduction).items()}

    def add_tree(self, cue: str, tree: WordTree) -> None:
        self.add_reduction(f"{cue}_words", tree.reduction)
        self.arrays[f"{cue}_centroids"] = tree.centroids

    def add_codebook(self, cue: str, codebook: ProductCodebook) -> None:
        self.arrays[f"{cue}_atoms"], self.arrays[f"{cue}_atoms_steps"] = quantised(codebook.atoms)
        self.arrays[f"{cue}_penalty"] = np.array(codebook.penalty)

    def _codebook(self, cue: str) -> ProductCodebook:
        atoms = self.arrays[f"{cue}_atoms"] * self.arrays[f"{cue}_atoms_steps"]
        return ProductCodebook(atoms, float(self.arrays[f"{cue}_penalty"]))

    def _reduction(self, name: str) -> Reduction:
        return Reduction(*(self.arrays[f"{name}_{field.name}"] for field in fields(Reduction)))


@cache
def shipped_books() -> Books:
    return Books(codebooks.load(codebooks.LIKENESS_FILE))
