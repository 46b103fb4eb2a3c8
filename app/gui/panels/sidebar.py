"""The list on the left of a page: sources, queries or groups."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView

from tiepoint.app.gui.base.tables import Rows, Table
from tiepoint.app.gui.panels.tiles import LineDelegate, Tile
from tiepoint.app.gui.state.thumbnails import Thumbnails

T = TypeVar("T")


class Sidebar(Table, Generic[T]):
    chosen = Signal(int)  # by the user; `show_items` is silent

    def __init__(self, name: str, tile: Callable[[T], Tile], thumbnails: Thumbnails, menu: Sequence[QAction]) -> None:
        rows = Rows[T]({name: lambda item: f"{tile(item).title}\n{tile(item).detail}"})
        super().__init__(name, rows, (), sortable=False)
        self.rows = rows
        rows.setParent(self)
        self.horizontalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 20)
        self.setItemDelegate(LineDelegate(lambda row: tile(rows.items[row]), thumbnails, self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setProperty("role", "sidebar")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addActions(menu)
        self.selectionModel().currentRowChanged.connect(lambda index: self.chosen.emit(index.row()))
        thumbnails.changed.connect(self.viewport().update)

    @property
    def current(self) -> T | None:
        row = self.currentIndex().row()
        return self.rows.items[row] if row >= 0 else None

    def show_items(self, items: Sequence[T], row: int | None) -> None:
        before, scrolled = self.currentIndex().row(), self.verticalScrollBar().value()
        with QSignalBlocker(self):
            self.rows.replace(items)
            self.setCurrentIndex(self.rows.index(-1 if row is None else row, 0))
        if row == before:
            self.verticalScrollBar().setValue(scrolled)

    def step(self, by: int) -> None:
        if (index := self.rows.index(self.currentIndex().row() + by, 0)).isValid():
            self.setCurrentIndex(index)
