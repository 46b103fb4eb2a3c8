"""A grid of tiles under section headings.

QListView has no headings, and asks its model about every row to lay itself out. Here a tile's place is
arithmetic on its row, so the cost is that of the tiles on screen however long the model is.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

from PySide6.QtCore import (
    QAbstractItemModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    Qt,
)
from PySide6.QtGui import QFocusEvent, QFont, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyleOptionViewItem

from tiepoint.app.gui.base.theme import Tone, icon

Index = QModelIndex | QPersistentModelIndex

_MARGIN = 8
_HEADING_HEIGHT = 30
_PICTURE_SHAPE = 0.72  # height over width: a little flatter than 4:3, the commonest photograph


@dataclass(frozen=True)
class Section:
    """A run of rows. Without a title it has no heading."""

    count: int
    title: str = ""
    symbol: str = ""
    tone: Tone = Tone.MUTED


class Grid(QAbstractItemView):
    def __init__(self, name: str, model: QAbstractItemModel, narrowest_tile: int) -> None:
        super().__init__()
        self._narrowest_tile = narrowest_tile
        self.set_sections([])  # these two come first, since the setters below lay the view out
        self.setModel(model)
        self.setAccessibleName(name)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Always on: appearing would narrow the tiles, which can make it vanish again.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)

    def set_sections(self, sections: Sequence[Section]) -> None:
        """Divide the model's rows, in order, among these sections."""
        self._sections = sections
        self.updateGeometries()
        self.viewport().update()

    def resize_tiles(self, narrowest: int) -> None:
        self._narrowest_tile = narrowest
        self.set_sections(self._sections)
        self.scrollTo(self.currentIndex())

    def updateGeometries(self) -> None:
        width = self.viewport().width() - _MARGIN
        self._columns = max(1, width // self._narrowest_tile)
        self._tile_width = max(1, width // self._columns)
        self._tile_height = round(self._tile_width * _PICTURE_SHAPE) + 2 * self.fontMetrics().height() + _MARGIN
        self._first_rows: list[int] = []
        self._tops: list[int] = []  # of each section's first tile
        row = bottom = 0
        for section in self._sections:
            self._first_rows.append(row)
            self._tops.append(bottom + (_HEADING_HEIGHT if section.title else _MARGIN))
            row += section.count
            bottom = self._tops[-1] + ceil(section.count / self._columns) * self._tile_height
        self._count = row
        bar, height = self.verticalScrollBar(), self.viewport().height()
        bar.setRange(0, max(0, bottom + _MARGIN - height))
        bar.setEnabled(bar.maximum() > 0)
        bar.setPageStep(height)
        bar.setSingleStep(self._tile_height // 4)

    def visualRect(self, index: Index) -> QRect:
        return self._tile(index.row()) if 0 <= index.row() < self._count else QRect()

    def indexAt(self, point: QPoint) -> QModelIndex:
        rows = (row for row in self._rows_between(point.y(), point.y()) if self._tile(row).contains(point))
        return self.model().index(next(rows, -1), 0)

    def scrollTo(self, index: Index, hint: QAbstractItemView.ScrollHint | None = None) -> None:
        if index.isValid():
            tile, bar = self.visualRect(index), self.verticalScrollBar()
            above, below = tile.top() - _HEADING_HEIGHT, tile.bottom() - self.viewport().height()
            bar.setValue(bar.value() + (above if above < 0 else max(below, 0)))

    def moveCursor(self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        move, row = QAbstractItemView.CursorAction, self.currentIndex().row()
        page = max(1, self.viewport().height() // self._tile_height)
        lines = {move.MoveUp: -1, move.MoveDown: 1, move.MovePageUp: -page, move.MovePageDown: page}
        steps = {move.MoveLeft: -1, move.MoveRight: 1, move.MoveHome: -self._count, move.MoveEnd: self._count}
        if row >= 0 and action in lines:
            for _ in range(abs(lines[action])):
                row = self._row_beyond(row, downwards=lines[action] > 0)
        else:
            row += steps.get(action, 0)
        return self.model().index(min(max(row, 0), self._count - 1), 0)

    def setSelection(self, rect: QRect, command: QItemSelectionModel.SelectionFlag) -> None:
        """Select in reading order from one corner to the other, as photo tools do."""
        ends = [index for corner in (rect.topLeft(), rect.bottomRight()) if (index := self.indexAt(corner)).isValid()]
        if ends:
            self.selectionModel().select(QItemSelection(min(ends), max(ends)), command)

    def visualRegionForSelection(self, selection: QItemSelection) -> QRegion:
        return QRegion(self.viewport().rect())

    def horizontalOffset(self) -> int:
        return 0

    def verticalOffset(self) -> int:
        return self.verticalScrollBar().value()

    def isIndexHidden(self, index: Index) -> bool:
        return False

    def keyboardSearch(self, search: str) -> None:
        """Letters are review keys here; searching would also read every row."""

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Qt would make the first item current, and so show a picture that nobody asked for."""

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionViewItem()
        self.initViewItemOption(option)
        model, selection, delegate = self.model(), self.selectionModel(), self.itemDelegate()
        with QPainter(self.viewport()) as painter:
            for row in self._rows_between(event.rect().top(), event.rect().bottom()):
                index = model.index(row, 0)
                option.rect = self._tile(row)
                option.state = QStyle.StateFlag.State_Enabled
                if selection.isSelected(index):
                    option.state |= QStyle.StateFlag.State_Selected
                if index == self.currentIndex():
                    option.state |= QStyle.StateFlag.State_HasFocus
                delegate.paint(painter, option, index)
            for section, top in zip(self._sections, self._tops, strict=True):
                if section.title:
                    self._paint_heading(painter, section, top - self.verticalOffset() - _HEADING_HEIGHT)

    def _paint_heading(self, painter: QPainter, section: Section, top: int) -> None:
        line = QRect(_MARGIN + 4, top + 4, self.viewport().width() - _MARGIN - 8, _HEADING_HEIGHT - 4)
        icon(section.symbol, section.tone).paint(painter, QRect(line.left(), line.center().y() - 7, 16, 16))
        font = self.font()
        painter.setFont(font)
        painter.setPen(Tone.MUTED.colour)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, f"{section.count:,}")
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(Tone.INK.colour)
        painter.drawText(line.adjusted(22, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, section.title)

    def _tile(self, row: int) -> QRect:
        section = bisect_right(self._first_rows, row) - 1
        line, column = divmod(row - self._first_rows[section], self._columns)
        top = self._tops[section] + line * self._tile_height - self.verticalOffset()
        return QRect(_MARGIN + column * self._tile_width, top, self._tile_width, self._tile_height)

    def _rows_between(self, top: int, bottom: int) -> Iterator[int]:
        for section, first, start in zip(self._sections, self._first_rows, self._tops, strict=True):
            above, below = ((y + self.verticalOffset() - start) // self._tile_height for y in (top, bottom))
            yield from range(
                first + max(above, 0) * self._columns, first + min((below + 1) * self._columns, section.count)
            )

    def _row_beyond(self, row: int, *, downwards: bool) -> int:
        """The row of the nearest tile on the next line up or down, across any heading."""
        tile = self._tile(row)
        y = tile.center().y() + (1 if downwards else -1) * (self._tile_height // 2 + _HEADING_HEIGHT + 2)
        return min(self._rows_between(y, y), key=lambda other: abs(self._tile(other).x() - tile.x()), default=row)
