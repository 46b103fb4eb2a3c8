"""From a picture to its likeness codes: the descriptions of both papers, and colour."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tiepoint.engine.arrays import Array, Floats, Pixels
from tiepoint.engine.coding import pyramid
from tiepoint.engine.coding.likeness_books import quantised, shipped_books
from tiepoint.engine.coding.likeness_codes import (
    LSSD_POINTS,
    PALETTE_LENGTH,
    SIFT_POINTS,
    LikenessQuery,
    global_cues,
    local_cues,
    record_type,
)
from tiepoint.engine.coding.trimmed_root import GLOBAL_TRIM, LOCAL_TRIM, trimmed_root
from tiepoint.engine.features import lssd
from tiepoint.engine.features.colour import colour_histogram
from tiepoint.engine.features.daisy import daisy
from tiepoint.engine.features.gist import gist
from tiepoint.engine.features.keypoints import resized, size_for
from tiepoint.engine.features.sift import LocalFeatures
from tiepoint.engine.tuning import Pooling, Profile

LSSD_PIXELS = 240**2
DOWNSAMPLED_PIXELS = LSSD_PIXELS // 2
PSC_POINTS = 256


@dataclass(frozen=True, eq=False)
class Picture:
    """A picture and its best keypoints, from which every cue's features are taken."""

    rgb: Pixels
    grey: Pixels
    frames: Floats
    descriptors: Floats

    @classmethod
    def of(cls, rgb: Pixels, local: LocalFeatures) -> Self:
        best = np.flatnonzero(local.primary)[:SIFT_POINTS]
        return cls(rgb, local.grey, local.frames[best], local.descriptors[best])

    def lssd(self, pixels: int) -> tuple[Floats, Array]:
        """The points' descriptors in a copy of that many pixels, and which of them pass the filters."""
        size = self.grey.shape[1], self.grey.shape[0]
        small = size_for(size, pixels)
        points = self.frames[:LSSD_POINTS, [0, 1, 3]]
        points[:, :2] = (points[:, :2] + 0.5) * np.divide(small, size) - 0.5
        return lssd.describe(resized(self.grey, small), points)

    def histograms(self, cue: str) -> Floats:
        """The features that Product Sparse Coding takes: a row a point, or one row for a global cue."""
        match cue:
            case "sift":
                return self.descriptors[:PSC_POINTS] ** 2
            case "daisy":
                return daisy(self.grey, self.frames[:PSC_POINTS])
            case "gist":
                return gist(self.grey)[None]
        return colour_histogram(self.rgb)[None]

    def rooted(self, cue: str) -> Floats:
        return trimmed_root(self.histograms(cue), LOCAL_TRIM if cue in ("sift", "daisy") else GLOBAL_TRIM)


def encode(rgb: Pixels, local: LocalFeatures, profile: Profile) -> bytes:
    """The codes of a picture, in the layout of `record_type(profile)`."""
    books, picture = shipped_books(), Picture.of(rgb, local)
    record = np.zeros((), record_type(profile))
    record["sift_words"] = _padded(books.vocabulary("sift").words(picture.descriptors), SIFT_POINTS)
    record["lssd_words"] = _lssd_words(picture, LSSD_PIXELS)
    record["cells"][: len(picture.frames)] = pyramid.cells(picture.frames, picture.grey.shape)
    for cue in local_cues(profile) + global_cues(profile):
        features = picture.rooted(cue)
        pooling = profile.pooling if cue in local_cues(profile) else Pooling.AVERAGE
        code = np.sqrt(books.codebook(cue).encode(features, pooling))
        record[cue] = quantised(books.reduction(cue, pooling).apply(code, profile.dimensions))
        if cue == "colour":
            record["palette"] = quantised(books.reduction("palette", pooling).apply(features[0], PALETTE_LENGTH))
    return record.tobytes()


def encode_query(rgb: Pixels, local: LocalFeatures, profile: Profile) -> LikenessQuery:
    downsampled = _lssd_words(Picture.of(rgb, local), DOWNSAMPLED_PIXELS)
    return LikenessQuery(encode(rgb, local, profile), downsampled.tobytes())


def _lssd_words(picture: Picture, pixels: int) -> Array:
    descriptors, informative = picture.lssd(pixels)
    words = shipped_books().vocabulary("lssd").words(descriptors)
    words[~informative] = pyramid.NO_WORD
    return _padded(words, LSSD_POINTS)


def _padded(words: Array, length: int) -> Array:
    padded = np.full(length, pyramid.NO_WORD, "<u2")
    padded[: len(words)] = pyramid.without_bursts(words)
    return padded
