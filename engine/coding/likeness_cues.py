"""The features of one picture that each cue of the likeness route is made from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tiepoint.engine.arrays import Array, Floats, Pixels
from tiepoint.engine.coding.likeness_codes import LOCAL_CUES, LSSD_POINTS, SIFT_POINTS
from tiepoint.engine.coding.trimmed_root import GLOBAL_TRIM, LOCAL_TRIM, trimmed_root
from tiepoint.engine.features import lssd
from tiepoint.engine.features.colour import colour_histogram
from tiepoint.engine.features.daisy import daisy
from tiepoint.engine.features.gist import gist
from tiepoint.engine.features.keypoints import resized, size_for
from tiepoint.engine.features.sift import LocalFeatures

LSSD_PIXELS = 120**2  # at this size a disc of radius 20 sees the layout around a point, which SIFT does not
DOWNSAMPLED_PIXELS = LSSD_PIXELS // 2  # of the second query
DOWNSAMPLED_SIGMA = 2.8  # the finest point that a copy of half the size would keep
PSC_POINTS = 128  # more cost time, and add next to nothing to the combined ranking


@dataclass(frozen=True, eq=False)
class Cues:
    """A picture and its best keypoints."""

    rgb: Pixels
    grey: Pixels
    frames: Floats
    sift: Floats

    @classmethod
    def of(cls, rgb: Pixels, local: LocalFeatures, least_sigma: float = 0) -> Self:
        best = np.flatnonzero(local.primary & (local.frames[:, 2] >= least_sigma))[:SIFT_POINTS]
        return cls(rgb, local.grey, local.frames[best], local.descriptors[best])

    @cached_property
    def _small(self) -> Pixels:
        return resized(self.grey, size_for(_size(self.grey), 4 * LSSD_PIXELS))

    def lssd(self, pixels: int = LSSD_PIXELS) -> tuple[Floats, Array]:
        """The points' descriptors in a copy of that many pixels, and which of them pass the filters."""
        size = size_for(_size(self._small), pixels)
        points = self.frames[:LSSD_POINTS, [0, 1, 3]]
        points[:, :2] = (points[:, :2] + 0.5) * np.divide(size, _size(self.grey)) - 0.5
        return lssd.describe(resized(self._small, size), points)

    def histograms(self, cue: str) -> Floats:
        """What Product Sparse Coding starts from: a row a point, or one row for a global cue."""
        match cue:
            case "sift":
                return self.sift[:PSC_POINTS] ** 2
            case "daisy":
                return daisy(self.grey, self.frames[:PSC_POINTS])
            case "gist":
                return gist(self._small)[None]
        return np.sqrt(colour_histogram(self.rgb))[None]  # damped, or the sky would be all that counts

    def trimmed_roots(self, cue: str) -> Floats:
        return trimmed_root(self.histograms(cue), LOCAL_TRIM if cue in LOCAL_CUES else GLOBAL_TRIM)


def _size(grey: Pixels) -> tuple[int, int]:
    return grey.shape[1], grey.shape[0]
