"""The sources of a case as a sidebar, under a line for all of them."""

from collections.abc import Sequence

from PySide6.QtGui import QAction

from tiepoint.app.gui.context import Context
from tiepoint.app.gui.panels.badges import WARNING, Badge
from tiepoint.app.gui.panels.sidebar import Sidebar
from tiepoint.app.gui.panels.tiles import Tile
from tiepoint.engine.results import Source
from tiepoint.engine.text import plain
from tiepoint.engine.wording import counted


class SourceList(Sidebar[Source | None]):
    def __init__(self, context: Context, menu: Sequence[QAction] = ()) -> None:
        super().__init__("Sources", self._tile, context.thumbnails, menu)
        self._evidence = context.evidence
        self._evidence.changed.connect(self._show)
        self._evidence.activity.changed.connect(self.viewport().update)
        self._show()

    @property
    def source_id(self) -> int | None:
        return self.current.id if self.current else None

    def _show(self) -> None:
        ids = [None, *(source.id for source in self._evidence.sources)]
        self.show_items([None, *self._evidence.sources], ids.index(self.source_id) if self.source_id in ids else 0)

    def _tile(self, source: Source | None) -> Tile:
        if source is None:
            status = self._evidence.status
            return Tile(
                "All sources", counted(status.pictures if status else 0, "picture"), symbol="folder-multiple-image"
            )
        name, pictures = plain(source.name), counted(source.pictures, "picture")
        if not source.available:
            return Tile(name, f"Unplugged  ·  {pictures}", symbol="power-plug-off-outline", badges=[WARNING])
        if source in self._evidence.unfinished:
            done = source.files - source.waiting
            paused = [] if self._evidence.activity.progress else [Badge("pause")]
            detail = f"{done:,} of {counted(source.files, 'file')}" if source.files else "Waiting"
            return Tile(name, detail, symbol="folder-clock-outline", badges=paused, done=done / (source.files or 1))
        return Tile(
            name, pictures + (f"  ·  {source.unread:,} not read" if source.unread else ""), symbol="folder-outline"
        )
