"""The bytes that hold a picture's likeness codes: one record of fixed size, so that many are read at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from tiepoint.engine.arrays import Array
from tiepoint.engine.tuning import Profile

SIFT_POINTS, LSSD_POINTS = 400, 192  # the best of a picture's keypoints
LOCAL_CUES, GLOBAL_CUES = ("sift", "daisy"), ("gist", "colour")  # of Product Sparse Coding
PALETTE_LENGTH = 64  # the palette is the colour histogram reduced without sparse coding, for the combined ranking


@dataclass(frozen=True)
class LikenessQuery:
    """The codes of a query."""

    codes: bytes  # as for a picture of the case
    downsampled: bytes  # the same for a smaller copy, with only its words and cells


def local_cues(profile: Profile) -> tuple[str, ...]:
    return LOCAL_CUES if profile.daisy else LOCAL_CUES[:1]


def global_cues(profile: Profile) -> tuple[str, ...]:
    return GLOBAL_CUES if profile.colour else GLOBAL_CUES[:1]


def vector_lengths(profile: Profile) -> dict[str, int]:
    """The dense codes of a picture."""
    lengths = dict.fromkeys(local_cues(profile) + global_cues(profile), profile.dimensions)
    return lengths | {"palette": PALETTE_LENGTH} if profile.colour else lengths


@cache
def record_type(profile: Profile) -> np.dtype[np.void]:
    words = [("sift_words", "<u2", SIFT_POINTS), ("lssd_words", "<u2", LSSD_POINTS)]
    vectors = [(name, "i1", length) for name, length in vector_lengths(profile).items()]
    return np.dtype([*words, ("cell_pairs", "u1", SIFT_POINTS // 2), *vectors])


def records(blobs: Sequence[bytes], profile: Profile) -> Array:
    return np.frombuffer(b"".join(blobs), record_type(profile))


def paired(cells: Array) -> Array:
    """The pyramid cells of a picture's points, two to a byte."""
    padded = np.zeros(SIFT_POINTS, np.uint8)
    padded[: len(cells)] = cells
    return np.asarray(padded[: SIFT_POINTS // 2] | padded[SIFT_POINTS // 2 :] << 4)


def cells_of(pictures: Array) -> Array:
    """The pyramid cell of each point of some records."""
    return np.concatenate([pictures["cell_pairs"] & 15, pictures["cell_pairs"] >> 4], axis=-1)
