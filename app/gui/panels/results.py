"""The matches of a query or the members of a group: a grid or a table, with filters and review keys."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain, groupby

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.grid import Section
from tiepoint.app.gui.base.tables import Table
from tiepoint.app.gui.base.widgets import Choice, column, fill, label, row, stack, tool
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.panels.badges import FLAGS, MARKS, NOTE, RELATIONS
from tiepoint.app.gui.panels.gallery import Gallery
from tiepoint.app.gui.panels.tiles import Tile
from tiepoint.app.gui.state.comparison import Focus
from tiepoint.app.gui.state.matches import Filter, Matches
from tiepoint.app.gui.state.subjects import same
from tiepoint.engine.proof import Relation
from tiepoint.engine.results import Mark, Match, Picture, Subject
from tiepoint.engine.text import plain
from tiepoint.engine.wording import RELATION_TITLES, counted, tie_points

_RELATION_CHOICES = {
    Filter.relations: "Any relation",
    frozenset(relation for relation in Relation if relation.verified): "Verified",
    **{frozenset({relation}): text for relation, text in RELATION_TITLES.items()},
}
_MARK_CHOICES: dict[frozenset[Mark | None], str] = {
    Filter.marks: "Any mark",
    frozenset({None}): "Unmarked",
    **{frozenset({mark}): mark.capitalize() for mark in Mark},
}


class Results(QWidget):
    focused = Signal()
    exhausted = Signal()  # the last verified match was marked, or the last of all
    recalled = Signal(object)  # a mark was undone among the matches of this other subject

    def __init__(self, context: Context, menu: Sequence[QAction] = ()) -> None:
        super().__init__()
        self._context = context
        commands = context.commands
        self.matches = Matches(context.evidence, context.reviews, self)
        menu = [*commands.marks.values(), commands.unmark, commands.find_copies, commands.find_clones, *menu]
        self.grid = Gallery("Matches", self.matches, self._tile, context.thumbnails, menu)
        self.table = Table("Matches", self.matches, (170, 105, 85, 60, 85, 65, 65, 55, 140, 400))
        self.table.setSelectionModel(self.grid.selectionModel())
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.table.addActions(menu)
        self.relation = Choice("Filter by relation", _RELATION_CHOICES)
        self.source = Choice[int | None]("Filter by source", {None: "Any source"})
        self.mark = Choice("Filter by review mark", _MARK_CHOICES)
        self.hidden_count = label(role="small")
        self.hidden_count.setContentsMargins(12, 4, 12, 4)
        self._views = stack(self.grid, self.table)
        filters = row(self.relation, self.source, self.mark, tool(commands.table), margins=(12, 0, 8, 4), spacing=4)
        fill(self, column(filters, self._views, self.hidden_count, spacing=0, grow=self._views))
        self._current: Match | None = None
        self._wanted: int | None = None  # the picture to select again after a change of order
        self._awaited: int | None = None  # the one to select once a recalled subject is shown
        self._remarks: Mapping[int, str] = {}
        self._show_table(commands.table.isChecked())

        for choice in (self.relation, self.source, self.mark):
            choice.currentIndexChanged.connect(self._arrange)
        for mark, action in (*commands.marks.items(), (None, commands.unmark)):
            action.triggered.connect(partial(self._mark, mark))
        commands.table.toggled.connect(self._show_table)
        context.evidence.changed.connect(self._offer_sources)
        context.evidence.flags_changed.connect(self._arrange)
        context.reviews.changed.connect(self._repaint)
        context.reviews.undone.connect(self._reveal)
        self.matches.modelReset.connect(self._restore_place)
        self.grid.moved.connect(self._moved)

    @property
    def focus(self) -> Focus | None:
        if self.matches.subject is None:
            return None
        alone = self._current is None or self.matches.is_reference(self._current)
        return Focus(self.matches.subject, None if alone else self._current)

    @property
    def selected(self) -> list[Match]:
        return [self.matches.items[row] for row in self.grid.selected_rows]

    def show_matches(
        self, subject: Subject | None, matches: Sequence[Match], remarks: Mapping[int, str] | None = None
    ) -> None:
        """A new order of the same picture's matches keeps the selection. `remarks` are by picture id."""
        if not same(self.matches.subject, subject):
            self._wanted, self._awaited = self._awaited, None
            self.grid.scrollToTop()
        self.matches.subject, self.matches.all, self._remarks = subject, matches, remarks or {}
        self._arrange()

    def _offer_sources(self) -> None:
        self.source.offer(
            {None: "Any source", **{each.id: plain(each.name) for each in self._context.evidence.sources}}
        )

    def _arrange(self) -> None:
        self.matches.arrange(Filter(self.relation.value, self.source.value, self.mark.value))
        header = self.table.horizontalHeader()
        self.matches.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        hidden = len(self.matches.all) - len(self.matches.items)
        self.hidden_count.setText(f"{counted(hidden, 'picture')} hidden by the filters or as known")
        self.hidden_count.setVisible(hidden > 0)

    def _restore_place(self) -> None:
        items = self.matches.items
        runs = groupby(items, lambda match: None if self.matches.is_reference(match) else match.relation)
        self.grid.set_sections([_section(relation, len(list(run))) for relation, run in runs])
        wanted = (row for row, match in enumerate(items) if match.picture.id == self._wanted)
        # A merely similar picture is not put in front of the examiner unasked.
        worthy = (
            row
            for row, match in enumerate(items)
            if match.relation is not Relation.SIMILAR and not self.matches.is_reference(match)
        )
        with QSignalBlocker(self.grid):
            self.grid.go_to(next(chain(wanted, worthy), -1))
        self._moved()

    def _moved(self) -> None:
        self._current = None if self.grid.row is None else self.matches.items[self.grid.row]
        self._wanted = self._current.picture.id if self._current else None
        self.focused.emit()

    def _show_table(self, table: bool) -> None:
        view = self.table if table else self.grid
        self._views.setCurrentWidget(view)
        self.setFocusProxy(view)
        if not table and self.table.horizontalHeader().sortIndicatorSection() >= 0:
            self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self._arrange()

    def _mark(self, mark: Mark | None) -> None:
        rows = self.grid.selected_rows
        if self.isVisible() and self.matches.subject and rows:
            others = [match for match in self.selected if not self.matches.is_reference(match)]
            self._context.reviews.change(self.matches.subject, others, mark=mark)
            if mark:
                self._move_on(rows[-1])

    def _move_on(self, row: int) -> None:
        items = self.matches.items
        self.grid.go_to(row + 1)
        if row + 1 == len(items) or (items[row].verified and not items[row + 1].verified):
            self.exhausted.emit()

    def _reveal(self, subject: Subject, picture: Picture) -> None:
        if same(self.matches.subject, subject):
            rows = (row for row, match in enumerate(self.matches.items) if match.picture.id == picture.id)
            self.grid.go_to(next(rows, -1))
        elif self.isVisible():
            self._awaited = picture.id
            self.recalled.emit(subject)

    def _repaint(self) -> None:
        self.grid.viewport().update()
        self.table.viewport().update()

    def _tile(self, row: int) -> Tile:
        match = self.matches.items[row]
        review, flag = self.matches.review(match), self._context.evidence.flags.get(match.picture.id)
        badges = (
            MARKS[review.mark] if review.mark else None,
            FLAGS[flag] if flag else None,
            NOTE if review.note else None,
        )
        regions = () if match.relation is Relation.SIMILAR else match.proof.regions  # any that it has fit by chance
        points = tie_points(match.proof) if regions else 0
        return Tile.of(
            match.picture,
            counted(points, "tie point") if points else self._remarks.get(match.picture.id, ""),
            badges=list(filter(None, badges)),
            regions=regions,
            proved=match.verified,
            faded=review.mark is Mark.REJECTED,
        )


def _section(relation: Relation | None, count: int) -> Section:
    if relation is None:
        return Section(count, "Compared with", "pin-outline")
    return Section(count, RELATION_TITLES[relation], *RELATIONS[relation])
