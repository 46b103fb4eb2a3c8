"""From a picture to its likeness codes: the descriptions of both papers, and colour."""

import numpy as np

from tiepoint.engine.arrays import Array, Floats, Pixels
from tiepoint.engine.coding import pyramid
from tiepoint.engine.coding.likeness_books import shipped_books
from tiepoint.engine.coding.likeness_codes import (
    LOCAL_CUES,
    LSSD_POINTS,
    SIFT_POINTS,
    LikenessQuery,
    global_cues,
    local_cues,
    paired,
    record_type,
)
from tiepoint.engine.coding.likeness_cues import DOWNSAMPLED_PIXELS, DOWNSAMPLED_SIGMA, LSSD_PIXELS, Cues
from tiepoint.engine.coding.likeness_vectors import quantised
from tiepoint.engine.features.sift import LocalFeatures
from tiepoint.engine.tuning import Pooling, Profile


def encode(rgb: Pixels, local: LocalFeatures, profile: Profile) -> bytes:
    """The codes of a picture, in the layout of `record_type(profile)`."""
    return _record(Cues.of(rgb, local), profile).tobytes()


def encode_query(rgb: Pixels, local: LocalFeatures, profile: Profile) -> LikenessQuery:
    downsampled = _words(Cues.of(rgb, local, DOWNSAMPLED_SIGMA), profile, DOWNSAMPLED_PIXELS)
    return LikenessQuery(encode(rgb, local, profile), downsampled.tobytes())


def _words(cues: Cues, profile: Profile, lssd_pixels: int) -> Array:
    """A record with only the fields of the multi-cues paper filled in."""
    record = np.zeros((), record_type(profile))
    record["sift_words"] = _padded(shipped_books().tree("sift").words(cues.sift), SIFT_POINTS)
    record["lssd_words"] = _lssd_words(*cues.lssd(lssd_pixels))
    record["cell_pairs"] = paired(pyramid.cells(cues.frames, cues.grey.shape))
    return record


def _record(cues: Cues, profile: Profile) -> Array:
    books, record = shipped_books(), _words(cues, profile, LSSD_PIXELS)
    for cue in local_cues(profile) + global_cues(profile):
        features = cues.trimmed_roots(cue)
        pooling = profile.pooling if cue in LOCAL_CUES else Pooling.AVERAGE  # one row needs no pooling
        code = books.codebook(cue).encode(features, pooling)
        record[cue], _ = quantised(books.reduction(f"{cue}_{pooling}").of_sparse(code)[: profile.dimensions])
        if cue == "colour":
            record["palette"], _ = quantised(books.reduction("palette").of_sparse(features[0]))
    return record


def _lssd_words(descriptors: Floats, informative: Array) -> Array:
    words = shipped_books().tree("lssd").words(descriptors)
    words[~informative] = pyramid.NO_WORD
    return _padded(words, LSSD_POINTS)


def _padded(words: Array, length: int) -> Array:
    padded = np.full(length, pyramid.NO_WORD, "<u2")
    padded[: len(words)] = pyramid.without_bursts(words)
    return padded
