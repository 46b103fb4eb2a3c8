"""The list of queries, each with its answer and how far its review has come."""

from collections.abc import Callable
from pathlib import PurePath

from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.widgets import STRETCH, Choice, column, fill, header, label, row, tool
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.panels.badges import OUTCOMES, REVIEWED, WARNING
from tiepoint.app.gui.panels.sidebar import Sidebar
from tiepoint.app.gui.panels.tiles import Tile
from tiepoint.app.gui.state.searches import Entry, Searches, has_verified
from tiepoint.app.gui.state.subjects import place, title
from tiepoint.app.gui.state.tallies import Tallies
from tiepoint.engine.results import UnreadQuery
from tiepoint.engine.wording import headline

_SEEN_AT_A_GLANCE = 6  # queries; a longer list gets a filter
_FILTERS: dict[str, Callable[[Entry], bool]] = {
    "All queries": lambda _: True,
    "With verified matches": has_verified,
    "Without": lambda entry: not has_verified(entry),
}


class QueryList(QWidget):
    def __init__(self, context: Context, searches: Searches) -> None:
        super().__init__()
        commands, self._searches = context.commands, searches
        self._tallies = Tallies(context.session, context.reviews)
        self._rows: list[int] = []  # in the searches' entries, of those on show
        menu = (commands.search_again, commands.remove_query)
        self.entries = Sidebar("Queries", self._tile, context.thumbnails, menu)
        self.filter = Choice("Filter the queries", {name: name for name in _FILTERS})
        self._filter_line = row(self.filter, margins=(12, 0, 12, 6))
        buttons = map(tool, (commands.remove_query, commands.paste, commands.add_queries))
        top = header(label("Queries", "strong"), STRETCH, *buttons)
        fill(self, column(top, self._filter_line, self.entries, spacing=0, grow=self.entries))

        self.entries.chosen.connect(lambda shown: searches.select(self._rows[shown]))
        self.filter.activated.connect(self._take_filter)
        self._tallies.changed.connect(self.entries.viewport().update)
        searches.listed.connect(self._show)
        self._show()

    def _take_filter(self) -> None:
        rows, current = self._passing(self.filter.value), self._searches.row
        self._searches.select(current if current in rows else next(iter(rows), None))

    def _passing(self, name: str) -> list[int]:
        return [number for number, entry in enumerate(self._searches.entries) if _FILTERS[name](entry)]

    def _show(self) -> None:
        """The query on show is always listed, so a filter never hides one that was just dropped."""
        entries, current = self._searches.entries, self._searches.row
        passing = {name: self._passing(name) for name in _FILTERS}
        self.filter.offer({name: f"{name}  ({len(rows):,})" for name, rows in passing.items()})
        self._filter_line.setVisible(len(entries) > _SEEN_AT_A_GLANCE or self.filter.currentIndex() > 0)
        self._rows = sorted({*passing[self.filter.value], *([] if current is None else [current])})
        shown = None if current is None else self._rows.index(current)
        self.entries.show_items([entries[number] for number in self._rows], shown)

    def _tile(self, entry: Entry) -> Tile:
        if isinstance(entry, UnreadQuery):
            name = place(PurePath(entry.name).name, entry.member)
            return Tile(name, "Could not be read", symbol="file-hidden", badges=[WARNING])
        name = f"Region of {title(entry)}" if entry.region else title(entry)
        badge, detail = OUTCOMES[entry.outcome], headline(entry)
        if marked := self._tallies.marked(entry):
            done = marked == entry.n_verified
            badge = REVIEWED if done else badge
            detail = f"{entry.n_verified:,} verified  ·  {'all' if done else f'{marked:,}'} marked"
        return Tile(name, detail, entry, badges=[badge, WARNING] if self._searches.is_stale(entry) else [badge])
