"""The two pictures laid over each other: as a wipe, a blink or a difference map."""

from dataclasses import dataclass
from enum import StrEnum

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QHideEvent, QMouseEvent, QPainter, QPen, QShowEvent

from tiepoint.app.gui.base.theme import Tone
from tiepoint.app.gui.viewer.canvas import Canvas
from tiepoint.app.gui.viewer.images import Shown
from tiepoint.app.gui.viewer.overlays import paint_tag
from tiepoint.app.gui.viewer.pane import Pane

_BLINK_MILLISECONDS = 550  # well under three flashes a second, the limit for photosensitive viewers
_GRIP = 12  # pixels either side of the wipe's edge


class View(StrEnum):
    SIDE_BY_SIDE = "side_by_side"
    WIPE = "wipe"
    BLINK = "blink"
    DIFFERENCE = "difference"


_CAPTIONS = {
    View.SIDE_BY_SIDE: "",
    View.WIPE: "Aligned. Drag the divider",
    View.BLINK: "Aligned, shown in turn",
    View.DIFFERENCE: "Bright areas differ by more than overall tone",
}


@dataclass(frozen=True)
class Layers:
    query: Shown
    match: Shown
    difference: Shown
    names: tuple[str, str]


class AlignedCanvas(Canvas):
    def __init__(self) -> None:
        super().__init__("Aligned pictures")
        self.wipe = 0.5  # where the divider stands, as a share of the visible width
        self._layers: Layers | None = None
        self._view = View.WIPE
        self._wiping = self._blinked = False
        self._timer = QTimer(self, interval=_BLINK_MILLISECONDS)
        self._timer.timeout.connect(self._blink)

    def show_layers(self, layers: Layers | None, view: View) -> None:
        """A change of view alone keeps the zoom."""
        if layers is not self._layers:
            self.show_panes([Pane(layers.query, "")] if layers else [])
        self._layers, self._view = layers, view
        for pane in self.panes:
            pane.caption = _CAPTIONS[view]
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._wiping = self._would_wipe(event)
        if self._wiping:
            self.mouseMoveEvent(event)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._wiping and event.buttons() and self.panes:
            visible = self.panes[0].visible
            self.wipe = min(max((event.position().x() - visible.left()) / visible.width(), 0), 1)
            self.update()
        else:
            super().mouseMoveEvent(event)
            if self._would_wipe(event):
                self.setCursor(Qt.CursorShape.SplitHCursor)

    def _paint_pictures(self, painter: QPainter) -> None:
        assert self._layers
        pane, layers = self.panes[0], self._layers
        if self._view is View.DIFFERENCE:
            pane.paint(painter, blur=self.blur, picture=layers.difference)
            return
        visible = pane.visible
        edge = self._edge() if self._view is View.WIPE else visible.left() if self._blinked else visible.right()
        left = QRectF(visible.topLeft(), QPointF(edge, visible.bottom()))
        right = QRectF(left.topRight(), visible.bottomRight())
        tags_at = (left.left() + 6, right.right() - self.fontMetrics().horizontalAdvance(layers.names[1]) - 16)
        for part, picture, name, x in zip(
            (left, right), (layers.query, layers.match), layers.names, tags_at, strict=True
        ):
            painter.setClipRect(part)
            pane.paint(painter, blur=self.blur, picture=picture)
            paint_tag(painter, QPointF(x, visible.top() + 6), name, QColor(255, 255, 255, 220))
        painter.setClipping(False)
        if self._view is View.WIPE:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(Qt.GlobalColor.white, 2, c=Qt.PenCapStyle.FlatCap))
            painter.setBrush(Tone.ACCENT.colour)
            painter.drawLine(left.topRight(), left.bottomRight())
            painter.drawEllipse(QPointF(edge, visible.center().y()), 7, 7)

    def _edge(self) -> float:
        visible = self.panes[0].visible
        return visible.left() + self.wipe * visible.width()

    def _would_wipe(self, event: QMouseEvent) -> bool:
        if self._view is not View.WIPE or not self.panes:
            return False
        return self.panes[0].fitted or abs(event.position().x() - self._edge()) <= _GRIP

    def _blink(self) -> None:
        if self._view is View.BLINK:
            self._blinked = not self._blinked
            self.update()
