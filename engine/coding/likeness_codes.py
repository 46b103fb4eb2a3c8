"""The bytes that hold a picture's likeness codes: one record of fixed size, so that many are read at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from tiepoint.engine.arrays import Array
from tiepoint.engine.tuning import Profile

SIFT_POINTS, LSSD_POINTS = 400, 256  # the best of a picture's keypoints
PALETTE_LENGTH = 128


@dataclass(frozen=True)
class LikenessQuery:
    """The codes of a query."""

    codes: bytes  # as for a picture of the case
    downsampled: bytes  # the LSSD words of the same points in a smaller copy


def local_cues(profile: Profile) -> tuple[str, ...]:
    return ("sift", "daisy") if profile.daisy else ("sift",)


def global_cues(profile: Profile) -> tuple[str, ...]:
    return ("gist", "colour") if profile.colour else ("gist",)


def vector_lengths(profile: Profile) -> dict[str, int]:
    """The dense codes of a picture: a sparse code a cue, reduced by PCA, and the colour histogram uncoded."""
    lengths = dict.fromkeys(local_cues(profile) + global_cues(profile), profile.dimensions)
    return lengths | {"palette": PALETTE_LENGTH} if profile.colour else lengths


@cache
def record_type(profile: Profile) -> np.dtype[np.void]:
    points = [("sift_words", "<u2", SIFT_POINTS), ("lssd_words", "<u2", LSSD_POINTS), ("cells", "u1", SIFT_POINTS)]
    return np.dtype(points + [(name, "i1", length) for name, length in vector_lengths(profile).items()])


def records(blobs: Sequence[bytes], profile: Profile) -> Array:
    return np.frombuffer(b"".join(blobs), record_type(profile))
