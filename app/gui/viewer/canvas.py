"""One picture, or two side by side with linked zoom and pan."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.theme import Tone
from tiepoint.app.gui.viewer.overlays import Overlay, paint_outline, paint_regions
from tiepoint.app.gui.viewer.pane import Pane
from tiepoint.engine.arrays import Array, Box
from tiepoint.engine.proof import Region

ZOOM_STEP = 1.3
_GAP = 12
_CAPTION_HEIGHT = 24
_WHEEL_NOTCH = 120
_WORTH_STACKING = 1.3  # times the area; the layout should not flip between pairs for a small gain
_SMALLEST_BOX = 12  # screen pixels; anything smaller is a slipped click


class Canvas(QWidget):
    """Dragging on the first picture draws a box; once it is zoomed, dragging pans and Shift draws."""

    boxed = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name, mouseTracking=True)
        self.setMinimumSize(200, 150)
        self.panes: Sequence[Pane] = ()
        self.regions: Sequence[Region] = ()
        self.leading_region = 0  # the one that links the zoom
        self.box: Box | None = None
        self.overlays = Overlay.OUTLINES | Overlay.TIE_LINES
        self.proved = True  # else the outlines are dashed
        self.blur = False
        self.takes_boxes = False
        self._held: Pane | None = None
        self._pointer = QPointF()
        self._box_start: QPointF | None = None

    def show_panes(self, panes: Sequence[Pane]) -> None:
        self.panes, self.regions, self.leading_region = panes, (), 0
        self._held = self._box_start = None
        self._arrange()
        self.update()

    def zoom(self, factor: float) -> None:
        for pane in self.panes[:1]:
            pane.zoom(factor, pane.frame.center())
            self._lead(pane)

    def zoom_to_pixels(self) -> None:
        for pane in self.panes[:1]:
            self.zoom(1 / (pane.scale * self.devicePixelRatioF()))

    def fit(self) -> None:
        for pane in self.panes:
            pane.fit()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Tone.STAGE.colour)
            if self.panes:
                self._paint_pictures(painter)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                paint_regions(
                    painter, self.panes[0], self.panes[-1], self.regions, self.overlays, dashed=not self.proved
                )
                self._paint_captions(painter)
                self._paint_box(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if pane := self._pane_at(event.position()):
            pane.zoom(ZOOM_STEP ** (event.angleDelta().y() / _WHEEL_NOTCH), event.position())
            self._lead(pane)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if pane := self._pane_at(event.position()):
            pane.zoom(max(2, 1 / pane.scale) if pane.fitted else 1e-6, event.position())
            self._lead(pane)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pointer = event.position()
            self._held = self._pane_at(self._pointer)
            self._box_start = self._pointer if self._would_box(event) else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shift, self._pointer = event.position() - self._pointer, event.position()
        if self._box_start is not None:
            self.update()
        elif self._held:
            self._held.pan(shift)
            self._lead(self._held)
        elif self._would_box(event):
            self.setCursor(Qt.CursorShape.CrossCursor)
        else:
            zoomed = (pane := self._pane_at(self._pointer)) and not pane.fitted
            self.setCursor(Qt.CursorShape.OpenHandCursor if zoomed else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        drawn = self._drawn_box()
        self._held = self._box_start = None
        self.update()
        if min(drawn.width(), drawn.height()) >= _SMALLEST_BOX:
            self.boxed.emit(self.panes[0].box_of(drawn))

    def _paint_pictures(self, painter: QPainter) -> None:
        for pane in self.panes:
            pane.paint(painter, blur=self.blur)

    def _paint_captions(self, painter: QPainter) -> None:
        painter.setPen(Tone.MUTED.colour)
        for pane in self.panes:
            zoom = f"  ·  {pane.scale * self.devicePixelRatioF():.0%}"
            room = int(pane.frame.width()) - self.fontMetrics().horizontalAdvance(zoom)
            caption = self.fontMetrics().elidedText(pane.caption, Qt.TextElideMode.ElideMiddle, room) + zoom
            line = QRectF(pane.frame.left(), pane.visible.bottom(), pane.frame.width(), _CAPTION_HEIGHT)
            painter.drawText(line, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, caption)

    def _paint_box(self, painter: QPainter) -> None:
        pane, shown = self.panes[0], self._drawn_box()
        if shown.isEmpty() and self.box:
            x, y, width, height = self.box
            shown = QRectF(QPointF(*pane.to_screen(np.array([x, y]) - 0.5)), QSizeF(width, height) * pane.scale)
        if not shown.isEmpty():
            painter.setClipRect(pane.frame)
            paint_outline(painter, QPolygonF(shown), QColor(Qt.GlobalColor.white), dashed=True)

    def _drawn_box(self) -> QRectF:
        if self._box_start is None:
            return QRectF()
        return QRectF(self._box_start, self._pointer).normalized().intersected(self.panes[0].visible)

    def _would_box(self, event: QMouseEvent) -> bool:
        if not (self.takes_boxes and self.panes and self.panes[0].frame.contains(event.position())):
            return False
        return self.panes[0].fitted or Qt.KeyboardModifier.ShiftModifier in event.modifiers()

    def _pane_at(self, point: QPointF) -> Pane | None:
        return next((pane for pane in self.panes if pane.frame.contains(point)), None)

    def _lead(self, leader: Pane) -> None:
        homography: Array | None = self.regions[self.leading_region].homography if self.regions else None
        if homography is not None and leader is not self.panes[0]:
            homography = np.linalg.inv(homography)
        for pane in self.panes:
            if pane is not leader:
                pane.follow(leader, homography)
        self.update()

    def _arrange(self) -> None:
        """Beside each other, or one above the other where wide pictures come out clearly larger so."""
        count = max(len(self.panes), 1)
        width, height = self.width() - _GAP, self.height() - _GAP

        beside, stacked = QSizeF(width / count, height), QSizeF(width, height / count)
        margins = QSizeF(_GAP, _CAPTION_HEIGHT)

        def area_shown(cell: QSizeF) -> float:
            fit = Qt.AspectRatioMode.KeepAspectRatio
            sizes = (QSizeF(*pane.picture.size).scaled(cell - margins, fit) for pane in self.panes)
            return sum(size.width() * size.height() for size in sizes)

        stacks = area_shown(stacked) > _WORTH_STACKING * area_shown(beside)
        cell, step = (stacked, QPointF(0, stacked.height())) if stacks else (beside, QPointF(beside.width(), 0))
        for place, pane in enumerate(self.panes):
            pane.frame = QRectF(QPointF(_GAP, _GAP) + step * place, cell - margins)
            pane.pan(QPointF())
