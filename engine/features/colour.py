"""A colour histogram (Swain and Ballard 1991) of the whole picture."""

import cv2
import numpy as np

from tiepoint.engine.arrays import Floats, Pixels

SAMPLES = 96  # along each side
LIGHTS, TINTS = 4, 24  # bins of luma, and of each chroma axis
PALE, VIVID = 6, 70  # chroma up to which bins are even, and at which they end


def _bin_table() -> Pixels:
    """The bin of each value of Y, Cr and Cb. Most of any photograph is pale, so bins are narrowest near grey."""
    values = np.arange(256)
    tints = (np.arcsinh((values - 128) / PALE) / np.arcsinh(VIVID / PALE) + 1) * (TINTS - 1) / 2
    tints = np.floor(tints + 0.5).clip(0, TINTS - 1)
    return np.stack([values * LIGHTS // 256, tints, tints], axis=1)[None].astype(np.uint8)


_BINS = _bin_table()


def colour_histogram(rgb: Pixels) -> Floats:
    """How many of the sampled pixels fall in each of LIGHTS × TINTS × TINTS bins."""
    sample = cv2.resize(rgb, (SAMPLES, SAMPLES), interpolation=cv2.INTER_LINEAR)
    bins = cv2.LUT(cv2.cvtColor(sample, cv2.COLOR_RGB2YCrCb), _BINS)
    counts = cv2.calcHist([bins], [0, 1, 2], None, [LIGHTS, TINTS, TINTS], [0, LIGHTS, 0, TINTS, 0, TINTS])
    return np.asarray(counts, np.float32).ravel()
