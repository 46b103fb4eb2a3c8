"""Regions that are repeated inside one picture."""

from PySide6.QtCore import QSignalBlocker

from tiepoint.app.gui.base.grid import Section
from tiepoint.app.gui.base.tables import Rows
from tiepoint.app.gui.base.widgets import ElidedLabel, Placeholder, button, column, header, label, stack
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.pages.page import Page
from tiepoint.app.gui.panels.badges import CLONES, NOTHING
from tiepoint.app.gui.panels.gallery import Gallery
from tiepoint.app.gui.panels.sources import SourceList
from tiepoint.app.gui.panels.tiles import Tile
from tiepoint.app.gui.state.clones import CloneTests
from tiepoint.app.gui.state.comparison import Focus
from tiepoint.app.gui.state.subjects import same, title
from tiepoint.engine.results import Subject
from tiepoint.engine.wording import counted


class ClonesPage(Page):
    entries: SourceList

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        commands = context.commands
        self.state = CloneTests(context.session, context.evidence)
        self._current: Focus | None = None
        self.entries = SourceList(context)
        self.sidebar = column(header(label("Sources", "strong")), self.entries, spacing=0, role="panel")

        self.rows = Rows[Focus]({"Picture": lambda tested: title(tested.subject)}, self)
        self.gallery = Gallery("Tested pictures", self.rows, self._tile, context.thumbnails, [commands.find_copies])
        self.headline = ElidedLabel("title")
        self._start = button("Test Every Picture", commands.find_all_clones.trigger, primary=True)
        self.placeholder = Placeholder(self._start)
        top = header(self.headline, button("Test Every Picture", commands.find_all_clones.trigger), grow=self.headline)
        self._stack = stack(self.placeholder, column(top, self.gallery, spacing=0))
        self.listing = column(self._stack, role="panel")

        commands.find_all_clones.triggered.connect(lambda: self.state.test_source(self.entries.source_id))
        self.entries.chosen.connect(self._refresh)
        self.state.changed.connect(self._refresh)
        self.state.answered.connect(self._reveal)
        self.state.activity.changed.connect(self._show_state)
        self.gallery.moved.connect(self._moved)
        self._show_state()

    @property
    def focus(self) -> Focus | None:
        return self._current

    def enter(self) -> None:
        self.state.restore()

    def _refresh(self) -> None:
        """The first picture with clones takes the stage; after that the selection is the user's."""
        now = self.state.tested(self.entries.source_id)
        first_find = any(each.clones for each in now[:1]) and not any(each.clones for each in self.rows.items[:1])
        self._show(self._current.subject if self._current and not first_find else None)

    def _reveal(self, tested: Focus) -> None:
        self.entries.show_items(self.entries.rows.items, 0)
        self._show(tested.subject)

    def _show(self, wanted: Subject | None) -> None:
        tested = self.state.tested(self.entries.source_id)
        found = sum(bool(each.clones) for each in tested)
        sections = (Section(found, "With clones", *CLONES), Section(len(tested) - found, "None found", *NOTHING))
        with QSignalBlocker(self.gallery):
            self.rows.replace(tested)
            self.gallery.set_sections([section for section in sections if section.count])
            self.gallery.go_to(next((row for row, each in enumerate(tested) if same(each.subject, wanted)), 0))
        self.headline.setText(f"Clones in {found:,} of {len(tested):,} tested")
        self._show_state()
        self._moved()

    def _show_state(self) -> None:
        self._stack.setCurrentIndex(bool(self.rows.items))
        self._start.setVisible(self.state.activity.progress is None)
        if self.state.activity.progress:
            self.placeholder.say("timer-sand", "Looking for clones…")
        else:
            advice = "Find regions that were repeated inside one picture, even if they were turned, scaled or mirrored."
            self.placeholder.say(CLONES.symbol, "Was anything cloned?", advice)

    def _moved(self) -> None:
        current = None if self.gallery.row is None else self.rows.items[self.gallery.row]
        if current is not self._current:
            self._current = current
            self.focused.emit()

    def _tile(self, row: int) -> Tile:
        subject, regions = self.rows.items[row].subject, self.rows.items[row].clones or ()
        detail = counted(len(regions), "repeated region") if regions else ""
        return Tile.of(subject, detail, regions=regions, cloned=True)
