"""Trimmed-root features (product sparse coding paper, section 3.1)."""

import numpy as np

from tiepoint.engine.arrays import Floats

LOCAL_TRIM = 0.0005  # the paper's thresholds for SIFT and for GIST, on L1-normalised values
GLOBAL_TRIM = 0.0002


def trimmed_root(features: Floats, threshold: float) -> Floats:
    """The square root of each L1-normalised row, with the shares below `threshold` set to zero."""
    shares = features / np.maximum(features.sum(axis=-1, keepdims=True), np.float32(1e-12))
    roots: Floats = np.sqrt(shares * (shares >= threshold))
    return roots
