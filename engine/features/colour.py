"""A colour histogram (Swain and Ballard 1991) of the whole picture."""

import cv2
import numpy as np

from tiepoint.engine.arrays import Floats, Pixels

SAMPLES = 96  # along each side
BINS = (16, 6, 4)  # hue, saturation, value


def colour_histogram(rgb: Pixels) -> Floats:
    hsv = cv2.cvtColor(cv2.resize(rgb, (SAMPLES, SAMPLES), interpolation=cv2.INTER_LINEAR), cv2.COLOR_RGB2HSV_FULL)
    return np.asarray(cv2.calcHist([hsv], [0, 1, 2], None, list(BINS), [0, 256] * 3), np.float32).ravel()
