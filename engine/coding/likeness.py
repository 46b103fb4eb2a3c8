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
from tiepoint.engine.coding.likeness_cues import DOWNSAMPLED_PIXELS, Cues
from tiepoint.engine.coding.likeness_vectors import quantised
from tiepoint.engine.features.sift import LocalFeatures
from tiepoint.engine.tuning import Pooling, Profile


def encode(rgb: Pixels, local: LocalFeatures, profile: Profile) -> bytes:
    """The codes of a picture, in the layout of `record_type(profile)`."""
    return _record(Cues.of(rgb, local), profile).tobytes()


def encode_query(rgb: Pixels, local: LocalFeatures, profile: Profile) -> LikenessQuery:
    cues = Cues.of(rgb, local)
    return LikenessQuery(_record(cues, profile).tobytes(), _lssd_words(*cues.lssd(DOWNSAMPLED_PIXELS)).tobytes())


def _record(cues: Cues, profile: Profile) -> Array:
    books, record = shipped_books(), np.zeros((), record_type(profile))
    record["sift_words"] = _padded(books.tree("sift").words(cues.sift), SIFT_POINTS)
    record["lssd_words"] = _lssd_words(*cues.lssd())
    record["cell_pairs"] = paired(pyramid.cells(cues.frames, cues.grey.shape))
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
