"""The sources of a case as a sidebar, and the commands that change them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.widgets import STRETCH, column, fill, header, label, tool
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.dialogs.prompts import ask_text, choose_folder, confirm
from tiepoint.app.gui.panels.badges import WARNING, Badge
from tiepoint.app.gui.panels.sidebar import Sidebar
from tiepoint.app.gui.panels.tiles import Tile
from tiepoint.engine.results import Source
from tiepoint.engine.text import plain
from tiepoint.engine.wording import counted


class SourceList(Sidebar[Source | None]):
    """None stands for all sources, on the first line."""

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


class SourcePanel(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        commands, self._evidence = context.commands, context.evidence
        self._rescan_action = commands.rescan
        self._source_actions = (commands.rename, commands.relocate, commands.remove_source)
        self.entries = SourceList(context, (commands.rescan, *self._source_actions))
        buttons = map(tool, (commands.remove_source, commands.rescan, commands.add_folder))
        fill(self, column(header(label("Sources", "strong"), STRETCH, *buttons), self.entries, spacing=0, role="panel"))

        commands.rescan.triggered.connect(self._rescan)
        commands.rename.triggered.connect(self._rename)
        commands.relocate.triggered.connect(self._relocate)
        commands.remove_source.triggered.connect(self._remove)
        self.entries.chosen.connect(self._enable)
        self._evidence.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for action in self._source_actions:
            action.setEnabled(self.entries.current is not None)
        self._rescan_action.setEnabled(bool(self._evidence.sources))

    def _rescan(self) -> None:
        source = self.entries.current if self.isVisible() else None
        self._evidence.scan([source] if source else [source for source in self._evidence.sources if source.available])

    def _rename(self) -> None:
        if source := self.entries.current:
            ask_text(self, "Rename Source", "Name", source.name, partial(self._evidence.rename, source))

    def _relocate(self) -> None:
        if (source := self.entries.current) and (folder := choose_folder(self, "Where Is the Source Now?")):
            self._evidence.relocate(source, folder)

    def _remove(self) -> None:
        if source := self.entries.current:
            question = f"Remove “{plain(source.name)}” from the case? Its files are untouched, and your marks are kept."
            confirm(self, "Remove Source", question, "Remove", lambda: self._evidence.remove(source))
