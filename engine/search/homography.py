"""Arithmetic on 3 × 3 transforms of the plane."""

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Doubles


def inverse(homography: Doubles) -> Doubles:
    """All zeros if there is none."""
    return np.asarray(cv2.invert(homography)[1])


def project(homography: Doubles, points: Array) -> Doubles:
    if len(points) == 0:
        return np.empty((0, 2))
    return np.asarray(cv2.perspectiveTransform(np.asarray(points, np.float64)[None], homography)[0])


def jacobian(homography: Doubles, point: Doubles) -> Doubles:
    """The linear map that the homography is near a point."""
    x, y, depth = homography @ (point[0], point[1], 1)
    return np.asarray((homography[:2, :2] - np.array([[x], [y]]) / depth * homography[2, :2]) / depth)
