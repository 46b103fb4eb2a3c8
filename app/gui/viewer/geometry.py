"""Where a homography takes a point, and how much it enlarges there."""

import numpy as np

from tiepoint.engine.arrays import Array, Doubles


def project(homography: Array, points: Array) -> Doubles:
    """Map one point or n × 2 of them."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(mapped[..., :2] / mapped[..., 2:], np.float64)


def magnification(homography: Array, point: Array) -> float:
    depth = homography[2, :2] @ point + homography[2, 2]
    return float(np.sqrt(abs(np.linalg.det(homography) / depth**3)))
