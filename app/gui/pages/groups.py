"""Families of copies, found with no query."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.widgets import (
    STRETCH,
    Choice,
    ElidedLabel,
    Placeholder,
    button,
    column,
    header,
    label,
    stack,
    tool,
)
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.pages.page import Page
from tiepoint.app.gui.panels.badges import NOTHING
from tiepoint.app.gui.panels.results import Results
from tiepoint.app.gui.panels.sidebar import Sidebar
from tiepoint.app.gui.panels.tiles import Tile
from tiepoint.app.gui.state.comparison import Focus
from tiepoint.app.gui.state.groups import Groups, ids
from tiepoint.app.gui.state.subjects import title
from tiepoint.engine.results import Group, Match, Picture, Source
from tiepoint.engine.text import plain
from tiepoint.engine.wording import counted


class GroupsPage(Page):
    entries: Sidebar[Group]

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        commands = context.commands
        self.state = Groups(context.session, context.evidence)
        self.entries = Sidebar("Groups", _tile, context.thumbnails, ())
        self.first = Choice[int | None]("Source", {None: ""})
        self.second = Choice[int | None]("Other source", {None: ""})
        self._count = label("Groups", "strong")
        scope = column(self.first, self.second, margins=(12, 0, 12, 8))
        top = header(self._count, STRETCH, tool(commands.find_groups, text=True))
        self.sidebar = column(top, scope, self.entries, spacing=0, grow=self.entries, role="panel")

        self.results = Results(context, [commands.make_reference])
        self.gallery = self.results.grid
        self.headline = ElidedLabel("title")
        self._start = button("Find Groups", commands.find_groups.trigger, primary=True)
        self.placeholder = Placeholder(self._start)
        top = header(self.headline, tool(commands.make_reference), grow=self.headline)
        self._stack = stack(self.placeholder, column(top, self.results, spacing=0, grow=self.results))
        self.listing = column(self._stack, role="panel")

        commands.find_groups.triggered.connect(self.state.find)
        commands.make_reference.triggered.connect(self._take_reference)
        self.entries.chosen.connect(lambda: self._show_group())
        self.results.focused.connect(self.focused)
        self.results.exhausted.connect(lambda: self.entries.step(1))
        self.results.recalled.connect(self._recall)
        self.state.changed.connect(self._show_groups)
        self.state.activity.changed.connect(self._show_state)
        context.evidence.changed.connect(self._offer_sources)
        self.first.currentIndexChanged.connect(self._offer_partners)
        self.second.currentIndexChanged.connect(self.enter)
        self._offer_sources()
        self._show_state()

    @property
    def focus(self) -> Focus | None:
        return self.results.focus

    def enter(self) -> None:
        if self.listing.isVisible():
            first, second = self.first.value, self.second.value
            self.state.load((first, second) if first and second else None)

    @property
    def keyboard(self) -> QWidget:
        return self.results

    def _offer_sources(self) -> None:
        sources = self.context.evidence.sources
        pairable: dict[int | None, str] = {
            source.id: f"Between {plain(source.name)}" for source in sources if len(sources) > 1
        }
        self.first.offer({None: "Among all sources", **pairable})

    def _offer_partners(self) -> None:
        others = [source for source in self.context.evidence.sources if self.first.value not in (None, source.id)]
        self.second.offer({source.id: f"and {plain(source.name)}" for source in others} or {None: ""})
        self.second.setVisible(bool(others))

    def _show_groups(self) -> None:
        shown, before = self.state.shown, self.entries.current
        row = next((row for row, group in enumerate(shown) if before and before.members[0].picture.id in ids(group)), 0)
        self.entries.show_items(shown, shown.index(before) if before in shown else row if shown else None)
        self._count.setText(counted(len(shown), "group") if shown else "Groups")
        if self.entries.current != before:
            self._show_group()
        self._show_state()

    def _recall(self, reference: Picture) -> None:
        groups = self.entries.rows.items
        if (row := next((row for row, group in enumerate(groups) if reference.id in ids(group)), None)) is not None:
            self.entries.show_items(groups, row)
            self._show_group(reference)

    def _take_reference(self) -> None:
        if (focus := self.focus) and focus.match:
            self._show_group(focus.match.picture)

    def _show_group(self, reference: Picture | None = None) -> None:
        group = self.entries.current
        if group is None:
            self.results.show_matches(None, ())
            return
        subject = reference or group.members[0].picture

        def show(matches: list[Match]) -> None:
            self.headline.setText(_extent(group))
            self.results.show_matches(subject, matches, _remarks(group, self.context.evidence.sources))

        self.state.compare(group, subject, show)

    def _show_state(self) -> None:
        running = self.state.activity.progress is not None
        self._stack.setCurrentIndex(self.entries.current is not None)
        self.context.commands.find_groups.setEnabled(not running)
        self._start.setVisible(not running)
        if running:
            self.placeholder.say("timer-sand", "Finding groups…", "Later runs test only the pictures that are new.")
        elif self.state.sought:
            self.placeholder.say(
                NOTHING.symbol, "No groups found", "No picture here was verified as a copy of another."
            )
        else:
            advice = "Find every family of copies with no query: in the whole case, or between two sources."
            self.placeholder.say("image-multiple-outline", "Which pictures are copies?", advice)


def _remarks(group: Group, sources: Sequence[Source]) -> dict[int, str]:
    """Of each member: how complete it is, and its source where there are several."""
    titles = {member.picture.id: title(member.picture) for member in group.members}
    names = {source.id: plain(source.name) for source in sources if len(sources) > 1}
    remarks = {}
    for member in group.members:
        lies_in = dict.fromkeys(names.get(location.source_id, "") for location in member.picture.locations)
        crop = f"Crop of {titles[member.crop_of[0]]}" if member.crop_of else ""
        extent = "Most complete" if member is group.members[0] else crop
        remarks[member.picture.id] = " · ".join(filter(None, (extent, ", ".join(filter(None, lies_in)))))
    return remarks


def _extent(group: Group) -> str:
    places = sum(len(member.picture.locations) for member in group.members)
    return counted(len(group.members), "version") + (f" in {places:,} places" if places > len(group.members) else "")


def _tile(group: Group) -> Tile:
    return Tile(title(group.members[0].picture), _extent(group), group.members[0].picture)
