"""DAISY descriptors (Tola, Lepetit and Fua 2008) of keypoints."""

import cv2
import numpy as np

from tiepoint.engine.arrays import Floats, Pixels

LENGTH = 200  # 3 rings of 8 histograms around a central one, each of 8 directions


def daisy(grey: Pixels, frames: Floats) -> Floats:
    """Each keypoint's descriptor, turned to its angle. It is taken at half size, which costs a quarter."""
    if len(frames) == 0:
        return np.zeros((0, LENGTH), np.float32)
    points = [cv2.KeyPoint(x / 2, y / 2, sigma, np.degrees(angle) % 360) for x, y, sigma, angle in frames.tolist()]
    extractor = cv2.xfeatures2d.DAISY.create(norm=cv2.xfeatures2d.DAISY_NRM_NONE, use_orientation=True)
    return np.maximum(np.asarray(extractor.compute(cv2.pyrDown(grey), points)[1], np.float32), np.float32(0))
