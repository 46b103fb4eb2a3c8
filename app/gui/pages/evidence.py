"""The sources, their pictures, and the files that were not read."""

from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QTabWidget

from tiepoint.app.gui.base.grid import Section
from tiepoint.app.gui.base.widgets import (
    Choice,
    ElidedLabel,
    Placeholder,
    button,
    column,
    header,
    label,
    named,
    stack,
    tool,
)
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.pages.page import FIRST_START, Page
from tiepoint.app.gui.panels.badges import FLAGS
from tiepoint.app.gui.panels.gallery import Gallery
from tiepoint.app.gui.panels.notice import Notice
from tiepoint.app.gui.panels.sources import SourceList, SourcePanel
from tiepoint.app.gui.panels.tiles import Tile
from tiepoint.app.gui.panels.unread import UnreadList
from tiepoint.app.gui.state.comparison import Focus
from tiepoint.app.gui.state.pictures import Pictures
from tiepoint.engine.results import Picture, Status
from tiepoint.engine.store.hash_lists import Flag
from tiepoint.engine.text import plain
from tiepoint.engine.wording import counted


class EvidencePage(Page):
    WIDTHS = (270, 676, 420)
    entries: SourceList

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        commands, self._evidence = context.commands, context.evidence
        self.sidebar = SourcePanel(context)
        self.entries = self.sidebar.entries

        self.pictures = Pictures(context.session)
        menu = (commands.find_copies, commands.find_clones)
        self.gallery = Gallery("Pictures", self.pictures, self._tile, context.thumbnails, menu)
        self.unread = UnreadList(context.session)
        self.flag = Choice("Filter by hash list", {None: "Any flag", **{flag: flag.capitalize() for flag in Flag}})
        self.flag.setMinimumWidth(100)
        self._hide_known = tool(commands.hide_known, text=True)
        self._empty = Placeholder()
        self._browser = stack(self._empty, self.gallery)
        self.tabs = named(QTabWidget(), "What the source holds")
        self.tabs.addTab(self._browser, "Pictures")
        self.tabs.addTab(self.unread, "Not read")
        self.names = QLineEdit(placeholderText="Filter by name  (/)", clearButtonEnabled=True)
        self.names.setAccessibleName("Filter by name or folder")
        self.names.setFixedWidth(170)
        self._name, self._path = label(role="title"), ElidedLabel("muted")
        self._path.setContentsMargins(10, 0, 10, 0)
        self.unplugged = Notice(button("Locate…", commands.relocate.trigger))
        top = header(self._name, self._path, self._hide_known, self.flag, self.names, grow=self._path)
        self.listing = column(top, self.unplugged, self.tabs, spacing=0, grow=self.tabs, role="panel")
        self._current: Picture | None = None

        self.names.returnPressed.connect(lambda: self.gallery.setFocus())
        self.tabs.currentChanged.connect(lambda: self.names.setEnabled(self.tabs.currentWidget() is self._browser))
        for signal in (
            self.entries.chosen,
            self.tabs.currentChanged,
            self.flag.currentIndexChanged,
            self.names.textChanged,
            self._evidence.flags_changed,
        ):
            signal.connect(self.enter)
        self._evidence.changed.connect(self._follow_scan)
        self.gallery.moved.connect(self._take_current)
        self.pictures.arrived.connect(self._take_current)
        self.pictures.arrived.connect(self.gallery.viewport().update)

    @property
    def focus(self) -> Focus | None:
        return Focus(self._current) if self._current else None

    def enter(self) -> None:
        self._show_source()
        if not self.listing.isVisible():
            return
        source_id, wanted, name = self.entries.source_id, self.flag.value, self.names.text().strip()
        flags, hidden = self._evidence.flags, self._evidence.hidden

        def read() -> Sequence[int]:
            ids = self.context.session.case.picture_ids(source_id, name)
            if wanted:
                return [id for id in ids if flags.get(id) is wanted]
            return [id for id in ids if id not in hidden] if hidden else ids

        self.context.session.listing.run(read, self.show_pictures, topic=self)
        if self.tabs.currentWidget() is self.unread:
            self.unread.load(source_id)

    def filter_names(self) -> None:
        self.tabs.setCurrentWidget(self._browser)
        self.names.setFocus()
        self.names.selectAll()

    def _follow_scan(self) -> None:
        """While a scan runs, the lists keep up as fast as they can be read."""
        if self._evidence.activity.progress and (self.unread.isVisible() or self.context.session.listing.awaits(self)):
            self._show_source()
        else:
            self.enter()

    def _show_source(self) -> None:
        source = self.entries.current
        self._name.setText(plain(source.name) if source else "All sources")
        self._path.setText(plain(source.path) if source else "")
        gone = source and not source.available
        self.unplugged.say(
            "This folder cannot be reached. It is still searched, and shown from thumbnails." if gone else ""
        )
        for control in (self.flag, self._hide_known):
            control.setVisible(bool(self._evidence.flags or self.flag.value))
        if counts := source or self._evidence.status:
            parts = counts.unread_parts if isinstance(counts, Status) else 0
            self.tabs.setTabText(1, f"Not read  {counts.unread:,}" + f" and {counted(parts, 'part')}" * bool(parts))

    def show_pictures(self, ids: Sequence[int]) -> None:
        scrolled, row = self.gallery.verticalScrollBar().value(), None
        with suppress(ValueError):
            row = self._current and ids.index(self._current.id)
        with QSignalBlocker(self.gallery):
            self.pictures.replace(ids)
            self.gallery.set_sections([Section(len(ids))])
            self.gallery.go_to(row or 0)
        if row is not None:
            self.gallery.verticalScrollBar().setValue(scrolled)
        self.tabs.setTabText(0, f"Pictures  {len(ids):,}")
        self._browser.setCurrentIndex(len(ids) > 0)
        if self.names.text() or self.flag.value or self._evidence.hidden:
            self._empty.say("filter-outline", "No picture passes the filters")
        elif self._evidence.activity.progress:
            self._empty.say("timer-sand", "Indexing…", f"Pictures appear here as they are read.\n{FIRST_START}")
        else:
            self._empty.say("folder-plus-outline", "No pictures to show", "Drop a folder here to add it as evidence.")
        self._take_current()

    def _take_current(self) -> None:
        current = None if self.gallery.row is None else self.pictures.picture(self.gallery.row)
        if current != self._current:
            self._current = current
            self.focused.emit()

    def _tile(self, row: int) -> Tile:
        picture = self.pictures.picture(row)
        if picture is None:
            return Tile("")
        flag = self._evidence.flags.get(picture.id)
        return Tile.of(picture, badges=[FLAGS[flag]] if flag else [])
