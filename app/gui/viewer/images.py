"""Pictures made ready for painting, on any thread. OpenCV does the work because it releases the interpreter."""

from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QImageWriter

from tiepoint.engine.arrays import Array, Pixels, Size

_SMALLEST_LEVEL = 128  # pixels along the longer side
_BLURRED_SIDE, _BLUR_SIGMA = 96, 6  # only colour and rough layout survive


@dataclass(frozen=True, eq=False)
class Shown:
    """A picture at halving resolutions: Qt's smoothing aliases when it shrinks by more than two."""

    pixels: Pixels
    size: Size  # the picture's full size, even when only its thumbnail is at hand
    levels: tuple[QImage, ...]
    blurred: QImage

    @classmethod
    def of(cls, pixels: Pixels, size: Size) -> "Shown":
        levels = [pixels]
        while (side := max(levels[-1].shape[:2]) // 2) >= _SMALLEST_LEVEL:
            levels.append(_resized(levels[-1], side))
        blurred = cv2.GaussianBlur(_resized(levels[-1], _BLURRED_SIDE), (0, 0), _BLUR_SIGMA)
        return cls(pixels, size, tuple(map(_as_image, levels)), _as_image(blurred))

    @classmethod
    def of_thumbnail(cls, jpeg: bytes, size: Size) -> "Shown":
        return cls.of(np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB), np.uint8), size)

    def image(self, width: float, *, blur: bool) -> QImage:
        """The smallest level that is at least this wide."""
        if blur:
            return self.blurred
        return next((level for level in reversed(self.levels) if level.width() >= width), self.levels[0])


def as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def _resized(pixels: Pixels, side: int) -> Array:
    height, width = (max(1, round(length * side / max(pixels.shape[:2]))) for length in pixels.shape[:2])
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)


def _as_image(rgb: Array) -> QImage:
    """PySide keeps the array alive for as long as the image, so nothing is copied."""
    height, width = rgb.shape[:2]
    return QImage(np.ascontiguousarray(rgb).data, width, height, 3 * width, QImage.Format.Format_RGB888)
