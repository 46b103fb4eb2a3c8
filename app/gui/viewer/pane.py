"""One picture in a rectangle of the screen, with its zoom and pan."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from tiepoint.app.gui.viewer.geometry import magnification, project
from tiepoint.app.gui.viewer.images import Shown
from tiepoint.engine.arrays import Array, Box, Doubles

_LARGEST_SCALE = 32.0
_CRISP_SCALE = 4.0  # from here on, an examiner wants to see the pixels themselves


class Pane:
    """Picture coordinates are full-size pixels with (0, 0) at the centre of the top left one, as in a proof."""

    def __init__(self, picture: Shown, caption: str) -> None:
        self.picture = picture
        self.caption = caption
        self.frame = QRectF(0, 0, 1, 1)
        self.fit()

    @property
    def scale(self) -> float:
        """Screen pixels to a picture pixel."""
        return self._zoom * self._fitting_scale()

    @property
    def fitted(self) -> bool:
        return self._zoom == 1

    @property
    def bounds(self) -> QRectF:
        """Where the whole picture lies on screen; it may overflow the frame."""
        corner = self.to_screen(np.array([-0.5, -0.5]))
        return QRectF(*corner, *np.multiply(self.picture.size, self.scale))

    @property
    def visible(self) -> QRectF:
        return self.bounds.intersected(self.frame)

    def to_screen(self, points: Array) -> Doubles:
        return np.asarray((points - self._centre) * self.scale + _as_array(self.frame.center()))

    def to_picture(self, point: QPointF) -> Doubles:
        return self._centre + _as_array(point - self.frame.center()) / self.scale

    def box_of(self, area: QRectF) -> Box:
        """The pixels under an area of the screen."""
        corners = np.array([self.to_picture(area.topLeft()), self.to_picture(area.bottomRight())])
        (left, top), (right, bottom) = np.rint(corners + 0.5).astype(int).tolist()
        return left, top, right - left, bottom - top

    def fit(self) -> None:
        self.look(np.zeros(2), 0)

    def look(self, centre: Array, scale: float) -> None:
        """Come as near to this view as is possible without losing the picture off the frame."""
        fitting = self._fitting_scale()
        self._zoom = max(1.0, min(scale, _LARGEST_SCALE) / fitting)
        size = np.array(self.picture.size)
        reach = np.minimum(np.array([self.frame.width(), self.frame.height()]) / self.scale, size) / 2
        self._centre: Doubles = np.clip(centre, reach - 0.5, size - reach - 0.5)

    def zoom(self, factor: float, about: QPointF) -> None:
        anchor = self.to_picture(about)
        scale = min(self.scale * factor, _LARGEST_SCALE)
        self.look(anchor - _as_array(about - self.frame.center()) / scale, scale)

    def pan(self, shift: QPointF) -> None:
        if not self.fitted:
            self.look(self._centre - _as_array(shift) / self.scale, self.scale)

    def follow(self, leader: "Pane", homography: Array | None) -> None:
        """Show what the leader shows: the same spot where geometry ties them, else the same part of the frame."""
        if leader.fitted:
            self.fit()
        elif homography is None:
            self.look(leader._centre / leader.picture.size * self.picture.size, leader._zoom * self._fitting_scale())
        else:
            self.look(project(homography, leader._centre), leader.scale / magnification(homography, leader._centre))

    def paint(self, painter: QPainter, *, blur: bool, picture: Shown | None = None) -> None:
        """Paint this pane's picture, or another of the same size in its place."""
        picture = picture or self.picture
        bounds, visible = self.bounds, self.visible
        image = picture.image(bounds.width() * painter.device().devicePixelRatioF(), blur=blur)
        across, down = image.width() / bounds.width(), image.height() / bounds.height()
        corner = visible.topLeft() - bounds.topLeft()
        source = QRectF(corner.x() * across, corner.y() * down, visible.width() * across, visible.height() * down)
        painter.setRenderHint(
            QPainter.RenderHint.SmoothPixmapTransform, blur or self.fitted or self.scale < _CRISP_SCALE
        )
        painter.drawImage(visible, image, source)

    def _fitting_scale(self) -> float:
        width, height = self.picture.size
        return min(self.frame.width() / width, self.frame.height() / height)


def _as_array(point: QPointF) -> Doubles:
    return np.array([point.x(), point.y()])
