"""Families of copies, found with no query."""

from functools import partial
from pathlib import Path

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
from tiepoint.app.gui.panels.results import Results
from tiepoint.app.gui.panels.sidebar import Sidebar
from tiepoint.app.gui.panels.tiles import Tile
from tiepoint.app.gui.state.activity import Activity
from tiepoint.app.gui.state.comparison import Focus
from tiepoint.app.gui.state.subjects import title
from tiepoint.engine.proof import Proof
from tiepoint.engine.results import Group, Match, Picture
from tiepoint.engine.text import plain
from tiepoint.engine.wording import counted


class GroupsPage(Page):
    entries: Sidebar[Group]

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        commands, self._session = context.commands, context.session
        self.activity = Activity(self._session, self._session.analysing)
        self._groups: list[Group] = []
        self._tested = False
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
        self._find = button("Find Groups", commands.find_groups.trigger, primary=True)
        self.placeholder = Placeholder(self._find)
        top = header(self.headline, tool(commands.make_reference), grow=self.headline)
        self._stack = stack(self.placeholder, column(top, self.results, spacing=0, grow=self.results))
        self.listing = column(self._stack, role="panel")

        commands.find_groups.triggered.connect(self._find_groups)
        commands.make_reference.triggered.connect(self._take_reference)
        self.entries.chosen.connect(lambda: self._show_group())
        self.results.focused.connect(self.focused)
        self.results.exhausted.connect(lambda: self.entries.step(1))
        self.results.recalled.connect(self._recall)
        self.activity.changed.connect(self._show_state)
        context.evidence.changed.connect(self._offer_sources)
        context.evidence.indexed.connect(self._catch_up)
        context.evidence.flags_changed.connect(lambda: self._show_groups(self._groups))
        self.first.currentIndexChanged.connect(self._offer_partners)
        self.second.currentIndexChanged.connect(self.enter)
        self._offer_sources()

    @property
    def focus(self) -> Focus | None:
        return self.results.focus

    def enter(self) -> None:
        between = self._between()
        self._session.listing.run(lambda: self._session.case.groups(between=between), self._show_groups, topic=self)

    def take_keyboard(self) -> None:
        self.results.setFocus()

    def _between(self) -> tuple[Path, Path] | None:
        paths = {source.id: source.path for source in self.context.evidence.sources}
        first, second = self.first.value, self.second.value
        return None if first is None or second is None else (paths[first], paths[second])

    def _offer_sources(self) -> None:
        sources = self.context.evidence.sources
        pairable = {source.id: f"Between {plain(source.name)}" for source in sources if len(sources) > 1}
        self.first.offer({None: "Among all sources", **pairable})

    def _offer_partners(self) -> None:
        first = self.first.value
        others = [source for source in self.context.evidence.sources if first not in (None, source.id)]
        self.second.offer({source.id: f"and {plain(source.name)}" for source in others} or {None: ""})
        self.second.setVisible(bool(others))

    def _find_groups(self) -> None:
        between, case = self._between(), self._session.case

        def found(_: list[Group]) -> None:
            self._tested = not self.activity.stopped
            self.enter()

        self.activity.run(
            "Finding groups",
            lambda stop: case.find_groups(between=between, progress=self.activity.report, stop=stop),
            found,
        )

    def _catch_up(self) -> None:
        """Groups that were asked for stay true after a rescan, which costs only the new pictures."""
        if self._tested or self._groups:
            self._find_groups()

    def _show_groups(self, groups: list[Group]) -> None:
        self._groups, hidden, before = groups, self.context.evidence.hidden, self.entries.current
        shown = [group for group in groups if any(member.picture.id not in hidden for member in group.members)]
        row = next((row for row, group in enumerate(shown) if before and _ids(group) >= _ids(before)), 0)
        self.entries.show_items(shown, row if shown else None)
        self._count.setText(counted(len(shown), "group") if shown else "Groups")
        if self.entries.current != before or not shown:
            self._show_group()

    def _recall(self, reference: Picture) -> None:
        groups = self.entries.rows.items
        if (row := next((row for row, group in enumerate(groups) if reference.id in _ids(group)), None)) is not None:
            self.entries.show_items(groups, row)
            self._show_group(reference)

    def _take_reference(self) -> None:
        if self.results.isVisible() and (focus := self.focus) and focus.match:
            self._show_group(focus.match.picture)

    def _show_group(self, reference: Picture | None = None) -> None:
        self._show_state()
        group = self.entries.current
        if group is None:
            self.results.show_matches(None, ())
            return
        subject = reference or group.members[0].picture
        titles = {member.picture.id: title(member.picture) for member in group.members}
        remarks = {
            member.picture.id: f"Crop of {titles[member.crop_of[0]]}" for member in group.members if member.crop_of
        }

        def read() -> list[Match]:
            review = partial(self._session.case.review, subject)
            return [
                Match(member.picture, Proof(member.relation), 0.0, review=review(member.picture))
                for member in group.members
            ]

        def show(matches: list[Match]) -> None:
            self.headline.setText(_extent(group))
            self.results.show_matches(subject, matches, {group.members[0].picture.id: "Largest version", **remarks})

        self._session.records.run(read, show, topic=self)

    def _show_state(self) -> None:
        running = self.activity.progress is not None
        self._stack.setCurrentIndex(self.entries.current is not None)
        self.context.commands.find_groups.setEnabled(not running)
        self._find.setVisible(not running)
        if running:
            self.placeholder.say(
                "timer-sand", "Finding groups…", "Each picture is tested once; later runs test only what is new."
            )
        elif self._tested:
            self.placeholder.say("minus-circle-outline", "No groups found", "No picture here is a copy of another.")
        else:
            advice = "Find every family of copies with no query: in the whole case, or between two sources."
            self.placeholder.say("image-multiple-outline", "Which pictures are copies of each other?", advice)


def _ids(group: Group) -> set[int]:
    return {member.picture.id for member in group.members}


def _extent(group: Group) -> str:
    files = sum(len(member.picture.locations) for member in group.members)
    return counted(len(group.members), "version") + (f" in {files:,} places" if files > len(group.members) else "")


def _tile(group: Group) -> Tile:
    return Tile(title(group.members[0].picture), _extent(group), group.members[0].picture)
