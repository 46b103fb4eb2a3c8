"""Two-stage ranking (product sparse coding paper, section 3.3)."""

import math

import numpy as np

from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.tuning import FirstStage, Tuning


def part_weights(tuning: Tuning) -> dict[str, float]:
    """Eq. 6 weighs the codes by w and 1 − w, and so their squared distances by the squares of those."""
    return {"global": tuning.global_weight**2, "local": (1 - tuning.global_weight) ** 2}


def survivors(global_squares: Floats, local_squares: Floats, tuning: Tuning) -> Array:
    """Which pictures pass both stages, given the squared distances of each part of their codes."""
    first = global_squares if tuning.first_stage is FirstStage.GLOBAL else local_squares
    kept = first <= _limit(first, tuning.stage_percentage, tuning.stage_threshold)
    if tuning.final_percentage < 100 or tuning.final_threshold is not None:
        weights = part_weights(tuning)
        whole = weights["global"] * global_squares + weights["local"] * local_squares
        kept &= whole <= _limit(whole[kept], tuning.final_percentage, tuning.final_threshold)
    return kept


def _limit(squares: Floats, percentage: float, threshold: float | None) -> float:
    """The largest squared distance that passes. Pictures that tie pass together, so their order never shows."""
    if threshold is not None:
        return threshold * threshold
    last = math.ceil(len(squares) * percentage / 100) - 1
    return float(np.partition(squares, last)[last]) if last < len(squares) - 1 else math.inf
