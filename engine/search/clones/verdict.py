"""Tells a pasted copy from things that merely look alike."""

import numpy as np

from tiepoint.engine.search.clones.patches import Patch


def is_clone(patch: Patch) -> bool:
    return patch.evidence > 30 and bool(np.median(patch.windows.correlation[patch.cells]) > 0.92)
