"""Read-only tables of plain text."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from tiepoint.app.gui.base.grid import Index
from tiepoint.app.gui.base.widgets import tooltip
from tiepoint.engine.text import plain

T = TypeVar("T")
Role = Qt.ItemDataRole
ROOT = QModelIndex()


class Rows(QAbstractTableModel, Generic[T]):
    """A sequence of items, with a function for each column that gives a cell's text or number."""

    def __init__(self, columns: Mapping[str, Callable[[T], Any]], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.items: Sequence[T] = []
        self.headings = list(columns)
        self.cells = list(columns.values())

    def replace(self, items: Sequence[T]) -> None:
        self.beginResetModel()
        self.items = items
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.cells)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        value = self.cells[index.column()](self.items[index.row()])
        text = f"{value:.2f}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else value
        return tooltip(text) if role == Role.ToolTipRole else text

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return self.headings[section] if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if column >= 0:
            self.replace(sorted(self.items, key=self.cells[column], reverse=order == Qt.SortOrder.DescendingOrder))


class Table(QTableView):
    def __init__(self, name: str, model: QAbstractTableModel, widths: Sequence[int], *, sortable: bool = True) -> None:
        """`widths` are those of the first columns; the last takes what is left."""
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setModel(model)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(sortable)
        for column, width in enumerate(widths):
            header.resizeSection(column, width)

    def setSelectionModel(self, selection: QItemSelectionModel) -> None:
        """The header is kept out of it: at each paint it would ask every row whether its column is selected."""
        super().setSelectionModel(selection)
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self.model(), self))

    def keyboardSearch(self, search: str) -> None:
        """Letters are review keys here; searching would also read every row."""

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Qt would make the first row current without selecting it."""


def text_table(name: str, columns: Mapping[str, int], rows: Sequence[Sequence[object]]) -> Table:
    """A framed table for a dialog. `columns` gives each heading its width."""

    def cell(place: int, row: Sequence[object]) -> object:
        return row[place] if isinstance(row[place], int) else plain(row[place])

    model = Rows[Sequence[object]]({heading: partial(cell, place) for place, heading in enumerate(columns)})
    model.replace(rows)
    table = Table(name, model, list(columns.values())[:-1])
    table.setProperty("role", "framed")
    model.setParent(table)
    return table
