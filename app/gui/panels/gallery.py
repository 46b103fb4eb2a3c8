"""Pictures to choose from, as a grid of tiles."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QAction

from tiepoint.app.gui.base.grid import Grid, Index
from tiepoint.app.gui.panels.tiles import Tile, TileDelegate
from tiepoint.app.gui.state.thumbnails import Thumbnails


class Gallery(Grid):
    moved = Signal()  # to another current row

    def __init__(
        self,
        name: str,
        model: QAbstractTableModel,
        tile_at: Callable[[int], Tile],
        thumbnails: Thumbnails,
        menu: Sequence[QAction],
    ) -> None:
        super().__init__(name, model, thumbnails.tile_width)
        self._tile_at = tile_at
        self.setItemDelegate(TileDelegate(tile_at, thumbnails, self))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addActions(menu)
        self.selectionModel().currentRowChanged.connect(self.moved)
        thumbnails.changed.connect(self.viewport().update)
        thumbnails.resized.connect(lambda: self.resize_tiles(thumbnails.tile_width))

    @property
    def row(self) -> int | None:
        return self.currentIndex().row() if self.currentIndex().isValid() else None

    @property
    def selected_rows(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def go_to(self, row: int) -> bool:
        """False when there is no such row."""
        index, flag = self.model().index(row, 0), QItemSelectionModel.SelectionFlag
        if index.isValid():
            self.selectionModel().setCurrentIndex(index, flag.ClearAndSelect | flag.Rows)
        return index.isValid()

    def step(self, by: int) -> bool:
        return self.go_to(0 if self.row is None else self.row + by)

    def currentChanged(self, current: Index, previous: Index) -> None:
        """Qt tells screen readers about the items of its own views only."""
        super().currentChanged(current, previous)
        tile = self._tile_at(current.row()) if current.isValid() else Tile("")
        self.setAccessibleDescription(f"{tile.title}\n{tile.detail}".strip())
