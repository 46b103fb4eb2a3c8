"""The pages of an open case around the one inspector that they share."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.widgets import fill, splitter, stack
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.pages.clones import ClonesPage
from tiepoint.app.gui.pages.evidence import EvidencePage
from tiepoint.app.gui.pages.groups import GroupsPage
from tiepoint.app.gui.pages.page import Page
from tiepoint.app.gui.pages.search import SearchPage
from tiepoint.app.gui.panels.inspector import Inspector
from tiepoint.app.gui.preferences import Preferences
from tiepoint.app.gui.state.activity import Activity
from tiepoint.app.gui.state.searches import Searches
from tiepoint.app.gui.viewer.aligned_canvas import View
from tiepoint.engine.arrays import Box

_NARROWEST_LISTING = 340  # fixed, or the page with the widest heading would set it for all


class Workspace(QWidget):
    turning = Signal()

    def __init__(self, context: Context, searches: Searches, preferences: Preferences) -> None:
        super().__init__()
        self._commands, self._searches, self._preferences = context.commands, searches, preferences
        self.evidence, self.search = EvidencePage(context), SearchPage(context, searches)
        self.groups, self.clones = GroupsPage(context), ClonesPage(context)
        self._announce = context.session.announced.emit
        self.inspector = Inspector(context)
        self._names: dict[Page, str] = dict(
            zip((self.evidence, self.search, self.groups, self.clones), self._commands.pages, strict=True)
        )
        self.page: Page = self.search
        self._sidebars = stack(*(page.sidebar for page in self._names))
        self._listings = stack(*(page.listing for page in self._names))
        self._listings.setMinimumWidth(_NARROWEST_LISTING)
        columns = (self._sidebars, self._listings, self.inspector)
        self._columns = splitter(
            Qt.Orientation.Horizontal, dict(zip(columns, Page.WIDTHS, strict=True)), grow=self.inspector
        )
        fill(self, self._columns)

        self._connect()
        self._remember_layout()
        self.turn_to(self.search)

    @property
    def activities(self) -> list[Activity]:
        """Those that the Stop command ends."""
        return [self._searches.activity, self.groups.state.activity, self.clones.state.activity]

    def turn_to(self, page: Page) -> None:
        self.turning.emit()
        self._commands.enlarge.setChecked(False)
        self.page = page
        self._commands.pages[self._names[page]].setChecked(True)
        self._commands.make_reference.setEnabled(page is self.groups)
        self._sidebars.setCurrentWidget(page.sidebar)
        self._listings.setCurrentWidget(page.listing)
        self._lay_out()
        page.enter()
        self.setFocus()
        self._follow(page)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Cancel):
            self._commands.enlarge.setChecked(False)
        super().keyPressEvent(event)

    def _connect(self) -> None:
        commands = self._commands
        for page, name in self._names.items():
            commands.pages[name].triggered.connect(partial(self.turn_to, page))
            page.focused.connect(partial(self._follow, page))
            page.gallery.doubleClicked.connect(lambda: commands.enlarge.setChecked(True))
        commands.enlarge.toggled.connect(self._lay_out)
        commands.next_picture.triggered.connect(lambda: self.page.gallery.step(1))
        commands.previous_picture.triggered.connect(lambda: self.page.gallery.step(-1))
        commands.next_entry.triggered.connect(lambda: self.page.entries.step(1))
        commands.previous_entry.triggered.connect(lambda: self.page.entries.step(-1))
        commands.find_copies.triggered.connect(self._find_copies)
        commands.find_region.triggered.connect(self._find_zoomed_region)
        commands.find_clones.triggered.connect(self._find_clones)
        commands.filter_names.triggered.connect(partial(self.turn_to, self.evidence))
        commands.filter_names.triggered.connect(self.evidence.filter_names)
        commands.find_groups.triggered.connect(partial(self.turn_to, self.groups))
        commands.find_all_clones.triggered.connect(partial(self.turn_to, self.clones))
        self.inspector.stage.pair.boxed.connect(self._search_region)
        self.inspector.review.noted.connect(lambda: self.page.keyboard.setFocus())

    def _lay_out(self) -> None:
        """Enlarged, the lists are collapsed and not hidden, so that they keep the keyboard and the review goes on."""
        enlarged, columns = self._commands.enlarge.isChecked(), self._columns
        if enlarged:
            columns.setChildrenCollapsible(True)
            columns.setSizes([0, 0, self.width()])
        elif not columns.restoreState(self._preferences.layout(self._names[self.page])):
            sidebar, listing, _ = self.page.WIDTHS
            columns.setSizes([sidebar, listing, self.window().width() - sidebar - listing])
        columns.setChildrenCollapsible(enlarged)
        for place in range(columns.count()):
            columns.handle(place).setEnabled(not enlarged)

    def _remember_layout(self) -> None:
        """The columns have their own widths on each page."""
        columns, halves, keep = self._columns, self.inspector.halves, self._preferences.keep_layout
        columns.splitterMoved.connect(lambda: keep(self._names[self.page], columns.saveState()))
        halves.splitterMoved.connect(lambda: keep("inspector", halves.saveState()))
        halves.restoreState(self._preferences.layout("inspector"))

    def _follow(self, page: Page) -> None:
        """The workspace keeps the keyboard for a page that has nothing to show yet."""
        if page is self.page:
            self.inspector.comparison.show(page.focus)
            if self.window().focusWidget() is self and page.keyboard.isVisible():
                page.keyboard.setFocus()

    def _find_copies(self) -> None:
        if focus := self.page.focus:
            self._searches.add(focus.subjects[-1:])
            self.turn_to(self.search)

    def _find_zoomed_region(self) -> None:
        canvas = self.inspector.stage.pair
        for pane in canvas.panes[:1]:
            if pane.fitted or not canvas.isVisible():
                self._commands.views[View.SIDE_BY_SIDE].setChecked(True)
                self._announce("Drag a box on the first picture, or zoom in on a region and press this again.")
            else:
                self._search_region(pane.box_of(pane.visible))

    def _search_region(self, region: Box) -> None:
        if focus := self.inspector.comparison.focus:
            self._searches.add([focus.subject], region=region)
            self.turn_to(self.search)

    def _find_clones(self) -> None:
        if focus := self.page.focus:
            self.clones.state.test(focus.subjects[-1])
            self.turn_to(self.clones)
