"""What is drawn over pictures: outlines, tie lines and keypoints."""

from collections.abc import Sequence
from enum import Flag, auto
from math import cos, sin

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from tiepoint.app.gui.viewer.pane import Pane
from tiepoint.engine.arrays import Array
from tiepoint.engine.proof import Region

# Bright enough for any photograph, and distinct under the common forms of colour blindness.
_REGION_COLOURS = ("#ffd23f", "#4cc9ff", "#ff7ad9", "#5df2b0", "#ff9147")
_HALO = QColor(0, 0, 0, 150)
_MOST_LINES = 32  # more would hide the pictures; zooming in brings out the others
_FEWEST_LINES, _LINE_SPACING = 4, 9  # a small region gets a line for each so many pixels across it


class Overlay(Flag):
    OUTLINES = auto()
    TIE_LINES = auto()
    KEYPOINTS = auto()


def region_colour(number: int) -> QColor:
    return QColor(_REGION_COLOURS[number % len(_REGION_COLOURS)])


def polygon(points: Array) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def paint_outline(painter: QPainter, outline: QPolygonF, colour: QColor, *, dashed: bool = False) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(_HALO, 3.2, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawPolygon(outline)
    painter.setPen(QPen(colour, 1.6, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))
    painter.drawPolygon(outline)


def paint_tag(painter: QPainter, corner: QPointF, text: str, colour: QColor) -> None:
    metrics = painter.fontMetrics()
    tag = QRectF(corner.x(), corner.y(), metrics.horizontalAdvance(text) + 10, metrics.height())
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(tag, 4, 4)
    painter.setPen(Qt.GlobalColor.black)
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def paint_regions(
    painter: QPainter, query: Pane, match: Pane, regions: Sequence[Region], shown: Overlay, *, dashed: bool
) -> None:
    """For clones, both panes are the same one."""
    for number, region in enumerate(regions):
        colour = region_colour(number)
        if Overlay.TIE_LINES in shown:
            _paint_ties(painter, query, match, region, colour, max(1, _MOST_LINES // len(regions)))
        ends = ((query, region.query_points, region.query_outline), (match, region.match_points, region.match_outline))
        for pane, points, outline in ends:
            painter.setClipRect(pane.visible.adjusted(-2, -2, 2, 2))
            if Overlay.KEYPOINTS in shown:
                _paint_keypoints(painter, pane, points, colour)
            if Overlay.OUTLINES in shown:
                corners = pane.to_screen(outline)
                paint_outline(painter, polygon(corners), colour, dashed=dashed)
                if len(regions) > 1:
                    paint_tag(painter, QPointF(*corners[corners.sum(axis=1).argmin()]), str(number + 1), colour)
            painter.setClipping(False)


def _paint_ties(painter: QPainter, query: Pane, match: Pane, region: Region, colour: QColor, most: int) -> None:
    starts, ends = query.to_screen(region.query_points[:, :2]), match.to_screen(region.match_points[:, :2])
    seen = np.flatnonzero(_within(starts, query.frame) & _within(ends, match.frame))
    stacked = query.frame.top() != match.frame.top()
    across = seen[np.argsort(starts[seen, 0 if stacked else 1])]  # the lines, so that those drawn lie apart
    faded = QColor(colour.red(), colour.green(), colour.blue(), 170)
    room = int(np.ptp(starts[seen], axis=0).max() / _LINE_SPACING) if len(seen) else 0
    painter.setBrush(colour)
    for tie in across[np.linspace(0, len(seen) - 1, min(most, len(seen), max(room, _FEWEST_LINES)), dtype=int)]:
        start, end = QPointF(*starts[tie]), QPointF(*ends[tie])
        painter.setPen(QPen(faded, 1))
        painter.drawLine(start, end)
        painter.setPen(QPen(_HALO, 1))
        painter.drawEllipse(start, 2.5, 2.5)
        painter.drawEllipse(end, 2.5, 2.5)


def _paint_keypoints(painter: QPainter, pane: Pane, points: Array, colour: QColor) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(colour, 1))
    centres = pane.to_screen(points[:, :2])
    for x, y, radius, angle in np.column_stack([centres, points[:, 2:]])[_within(centres, pane.frame)].tolist():
        reach = max(radius * pane.scale, 2)
        painter.drawEllipse(QPointF(x, y), reach, reach)
        painter.drawLine(QPointF(x, y), QPointF(x + reach * cos(angle), y + reach * sin(angle)))


def _within(points: Array, frame: QRectF) -> Array:
    return np.asarray(((points >= (frame.left(), frame.top())) & (points <= (frame.right(), frame.bottom()))).all(1))
