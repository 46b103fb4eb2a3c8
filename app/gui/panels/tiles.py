"""A picture as a tile of the grid, and as a line of a sidebar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from tiepoint.app.gui.base.grid import Index
from tiepoint.app.gui.base.theme import Tone, icon
from tiepoint.app.gui.panels.badges import Badge
from tiepoint.app.gui.state.subjects import described, dimensions, name_and_member
from tiepoint.app.gui.state.thumbnails import Thumbnails
from tiepoint.app.gui.viewer.overlays import paint_outline, paint_tag, polygon, region_colour
from tiepoint.engine.proof import Region
from tiepoint.engine.results import Picture, Subject

_BADGE = 15
_STACK_STEP = 3
_FADED = 0.35


@dataclass(frozen=True)
class Tile:
    title: str
    detail: str = ""
    subject: Subject | None = None
    symbol: str = "image-outline"  # in place of a subject's thumbnail
    badges: Sequence[Badge] = ()
    regions: Sequence[Region] = ()
    cloned: bool = False  # both ends of the regions lie in this picture
    proved: bool = True  # else the outlines are dashed
    faded: bool = False
    done: float | None = None  # the share of some work, as a bar

    @classmethod
    def of(cls, subject: Subject, detail: str = "", **looks: Any) -> "Tile":
        """For the grid, where a page or frame would be cut from a long name: it takes the second line."""
        name, member = name_and_member(subject)
        return cls(name, member or detail or dimensions(subject), subject, **looks)


class TileDelegate(QStyledItemDelegate):
    """The thumbnail above its two lines of text."""

    def __init__(self, tile_at: Callable[[int], Tile], thumbnails: Thumbnails, parent: QObject) -> None:
        super().__init__(parent)
        self.tile_at, self._thumbnails = tile_at, thumbnails

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setFont(option.font)
        self._paint_tile(painter, option, self.tile_at(index.row()))
        painter.restore()

    def _paint_tile(self, painter: QPainter, option: QStyleOptionViewItem, tile: Tile) -> None:
        card, line = option.rect.adjusted(1, 1, -2, -2), option.fontMetrics.height()
        if QStyle.StateFlag.State_Selected in option.state:
            current = QStyle.StateFlag.State_HasFocus in option.state
            _paint_card(painter, card, Tone.SELECTED, Tone.ACCENT if current else Tone.SELECTED)
        inner = card.adjusted(5, 5, -5, -3)
        self._paint_picture(painter, inner.adjusted(0, 0, 0, -2 * line - 3), tile)
        _paint_text(painter, QRect(inner.left(), inner.bottom() - 2 * line, inner.width(), line), tile)

    def _paint_picture(self, painter: QPainter, well: QRect, tile: Tile) -> None:
        _paint_card(painter, well, Tone.WINDOW, Tone.WINDOW)
        width = well.width() * painter.device().devicePixelRatioF()
        image = self._thumbnails.image(tile.subject, width) if tile.subject else None
        if tile.subject is None or image is None:
            icon(tile.symbol, Tone.MUTED).paint(painter, QRect(well.center() - QPoint(11, 11), QSize(24, 24)))
            return
        size = described(tile.subject).size
        copies = len(tile.subject.locations) if isinstance(tile.subject, Picture) else 1
        behind = [2 * _STACK_STEP, _STACK_STEP] if copies > 1 else []
        room = QRectF(well).adjusted(0, max(behind, default=0), -max(behind, default=0), 0)
        target = QRectF(room.topLeft(), QSizeF(*size).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        target.moveCenter(room.center())
        painter.setPen(Tone.PANEL.colour)
        painter.setBrush(Tone.FAINT.colour)
        for step in behind:
            painter.drawRect(target.translated(step, -step))
        painter.setOpacity(_FADED if tile.faded else 1)
        painter.drawImage(target, image)
        for number, region in enumerate(tile.regions):
            for outline in (region.query_outline, region.match_outline) if tile.cloned else (region.match_outline,):
                corners = np.clip((outline + 0.5) / size, 0, 1) * (target.width(), target.height())
                paint_outline(
                    painter,
                    polygon(corners).translated(target.topLeft()),
                    region_colour(number),
                    dashed=not tile.proved,
                )
        painter.setOpacity(1)
        if copies > 1 and well.width() > 4 * _BADGE:
            paint_tag(painter, target.topLeft() + QPoint(4, 4), f"× {copies:,}", QColor(255, 255, 255, 230))


class LineDelegate(TileDelegate):
    """The thumbnail beside its two lines of text."""

    def _paint_tile(self, painter: QPainter, option: QStyleOptionViewItem, tile: Tile) -> None:
        card, line = option.rect.adjusted(6, 1, -6, -1), option.fontMetrics.height()
        if QStyle.StateFlag.State_Selected in option.state:
            _paint_card(painter, card, Tone.SELECTED, Tone.SELECTED)
        well = QRect(card.left() + 5, card.top() + 5, card.height() - 4, card.height() - 10)
        self._paint_picture(painter, well, tile)
        text = QRect(well.right() + 10, card.center().y() - line, card.right() - well.right() - 16, line)
        _paint_text(painter, text, tile)
        if tile.done is not None:
            bar = QRectF(text.left(), text.top() + 2 * line + 2, text.width(), 3)
            painter.fillRect(bar, Tone.LINE.colour)
            painter.fillRect(bar.adjusted(0, 0, (tile.done - 1) * bar.width(), 0), Tone.ACCENT.colour)


def _paint_card(painter: QPainter, card: QRect, fill: Tone, edge: Tone) -> None:
    painter.setPen(QPen(edge.colour, 1))
    painter.setBrush(fill.colour)
    painter.drawRoundedRect(QRectF(card).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)


def _paint_text(painter: QPainter, first: QRect, tile: Tile) -> None:
    second = first.translated(0, first.height())
    for badge in tile.badges:
        badge.icon.paint(painter, QRect(second.left(), second.center().y() - _BADGE // 2 + 1, _BADGE, _BADGE))
        second.setLeft(second.left() + _BADGE + 3)
    lines = (
        (first, tile.title, Tone.INK, Qt.TextElideMode.ElideMiddle),
        (second, tile.detail, Tone.MUTED, Qt.TextElideMode.ElideRight),
    )
    for line, text, tone, elision in lines:
        painter.setPen(tone.colour)
        painter.drawText(
            line, Qt.AlignmentFlag.AlignVCenter, painter.fontMetrics().elidedText(text, elision, line.width())
        )
