"""The trained codebooks that ship with Tiepoint."""

import hashlib
from functools import cache
from importlib.resources import files

import numpy as np

from tiepoint.engine.arrays import Array

FOLDER = files("tiepoint.resources") / "codebooks"
WORDS_FILE, LIKENESS_FILE = "words.npz", "likeness.npz"


def load(name: str) -> dict[str, Array]:
    with (FOLDER / name).open("rb") as file, np.load(file) as arrays:
        return dict(arrays)


@cache
def codebook_hash() -> str:
    """The SHA-256 of the codebooks. Codes can be compared only if the same codebooks made them."""
    return hashlib.sha256(b"".join((FOLDER / name).read_bytes() for name in (WORDS_FILE, LIKENESS_FILE))).hexdigest()
