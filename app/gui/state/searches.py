"""The queries of a case, the search on show, and its tuning."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from tiepoint.app.gui.state.activity import Activity
from tiepoint.app.gui.state.evidence import Evidence
from tiepoint.app.gui.state.session import Session
from tiepoint.engine.arrays import Box
from tiepoint.engine.case import DEFAULT_TOP
from tiepoint.engine.evidence.walk import walk
from tiepoint.engine.originals import Query
from tiepoint.engine.results import Progress, Search, SearchSummary, UnreadQuery
from tiepoint.engine.tuning import Method, Tuning
from tiepoint.engine.wording import counted

Entry = SearchSummary | UnreadQuery

_SETTLING_MILLISECONDS = 700  # a tuning is stored and logged once it rests, not at every step of a slider
_MORE = 5  # times as many unverified matches, each time that more are asked for


def has_verified(entry: Entry) -> bool:
    return isinstance(entry, SearchSummary) and entry.n_verified > 0


def _count_files(query: Query) -> int:
    return sum(1 for _ in walk(query)) if isinstance(query, Path) and query.is_dir() else 1


class Searches(QObject):
    listed = Signal()  # the entries, or which is current
    shown = Signal()  # the search on show
    tuned = Signal()

    def __init__(self, session: Session, evidence: Evidence, tuning: Tuning) -> None:
        super().__init__(session)
        self.entries: list[Entry] = []
        self.row: int | None = None
        self.search: Search | None = None
        self.tuning = tuning
        self.activity = Activity(session, session.searching)
        self._session, self._case, self._evidence = session, session.case, evidence
        self._held: list[Callable[[], None]] = []
        self._early: set[int] = set()  # searches that were made while indexing went on
        self._settling = QTimer(self, interval=_SETTLING_MILLISECONDS, singleShot=True)
        self._settling.timeout.connect(partial(self._rerank, keep=True))
        evidence.indexed.connect(self._catch_up)
        evidence.changed.connect(self._release)
        evidence.moved.connect(self._load)

    @property
    def current(self) -> Entry | None:
        return None if self.row is None else self.entries[self.row]

    @property
    def holding(self) -> bool:
        return bool(self._held)

    def is_partial(self, search: SearchSummary) -> bool:
        """A source that is not even listed yet is missing from a search's own coverage."""
        return bool(search.coverage.waiting) or search.id in self._early

    def is_stale(self, entry: Entry) -> bool:
        """True if it did not see the evidence as that now is."""
        if not isinstance(entry, SearchSummary):
            return False
        status = self._evidence.status
        return self.is_partial(entry) or (status is not None and status.pictures != entry.coverage.pictures)

    def restore(self) -> None:
        self._session.records.run(self._case.searches, self._restored)

    def add(self, queries: Sequence[Query], name: str = "", region: Box | None = None) -> None:
        """Search for these, and show the first. They are held until there is a picture to search in."""
        self._held.append(partial(self._start, queries, name, region))
        self._release()

    def add_once_indexed(self, queries: Sequence[Query]) -> None:
        self._evidence.indexed.connect(partial(self.add, queries), Qt.ConnectionType.SingleShotConnection)

    def repeat(self, entries: Sequence[Entry | None]) -> None:
        """Search again in the evidence as it is now, each with its own region and tuning."""
        searches = [entry for entry in entries if isinstance(entry, SearchSummary)]

        def work(stop: Event) -> None:
            for done, old in enumerate(searches):
                if stop.is_set():
                    return
                self.activity.report(Progress("Searching", done, len(searches)))
                found = self._case.search(old, region=old.region, tuning=old.tuning, top=old.top)
                self._session.searching.post(partial(self._arrived, found, show=False))

        if searches:
            self.settle()
            self.activity.run("Searching", work)

    def repeat_stale(self) -> None:
        self.repeat([entry for entry in self.entries if self.is_stale(entry)])

    def select(self, row: int | None) -> None:
        self.settle()
        self.row = row
        if isinstance(entry := self.current, SearchSummary) and entry.tuning != self.tuning:
            self.tuning = entry.tuning
            self.tuned.emit()
        self.listed.emit()
        self._load()

    def select_search(self, search: SearchSummary) -> None:
        self.select(self._stored_rows().get(search.id, self.row))

    def select_next_found(self) -> None:
        """Move on to the next query that has verified matches, if there is one."""
        for row, entry in islice(enumerate(self.entries), (self.row or 0) + 1, None):
            if has_verified(entry):
                self.select(row)
                return

    def remove_current(self) -> None:
        if self.row is None:
            return
        self._settling.stop()
        entry = self.entries.pop(self.row)
        if isinstance(entry, SearchSummary) and entry.id:
            self._session.records.run(partial(self._case.remove_search, entry.id))
        self.select(min(self.row, len(self.entries) - 1) if self.entries else None)

    def tune(self, tuning: Tuning) -> None:
        self.tuning = tuning
        self.tuned.emit()
        if not self._session.records.awaits(self):
            self._rerank(keep=False)
        self._settling.start()

    def show_more(self) -> None:
        if self.search:
            self._rerank(keep=True, top=max(self.search.top, DEFAULT_TOP) * _MORE)

    def settle(self) -> None:
        """Store a tuning that was still waiting to come to rest."""
        if self._settling.isActive():
            self._settling.stop()
            self._rerank(keep=True)

    def _start(self, queries: Sequence[Query], name: str, region: Box | None) -> None:
        tuning = self.tuning

        def work(stop: Event) -> list[bool]:
            """Progress counts files, since the pictures in a document are not known until it is read."""
            total, files, answers = sum(map(_count_files, queries)), set[str](), list[bool]()
            for entry in self._case.search_all(queries, name=name, region=region, tuning=tuning, stop=stop):
                self._session.searching.post(partial(self._arrived, entry, show=not answers))
                answers.append(has_verified(entry))
                files.add(entry.name if isinstance(entry, UnreadQuery) else entry.query.name)
                self.activity.report(Progress("Searching", len(files), total))
            return answers

        def sum_up(answers: list[bool]) -> None:
            if len(answers) > 1:
                asked = counted(len(answers), "query", "queries")
                self._session.announced.emit(f"Verified matches were found for {sum(answers):,} of {asked}.")

        self.activity.run("Searching", work, sum_up)

    def _catch_up(self) -> None:
        """Now that the index is whole, repeat the searches that saw only a part of it."""
        self.repeat([entry for entry in self.entries if isinstance(entry, SearchSummary) and self.is_partial(entry)])

    def _release(self) -> None:
        while self._held and self._evidence.status and self._evidence.status.pictures:
            self._held.pop(0)()
        self.listed.emit()

    def _restored(self, searches: list[SearchSummary]) -> None:
        self.entries[:0] = searches
        # A launch never starts in a likeness ranking, where a copy could go unnoticed.
        combined = [row for row, search in enumerate(searches) if search.tuning.method is Method.COMBINED]
        self.select(combined[-1] if combined else None)

    def _arrived(self, entry: Search | UnreadQuery, *, show: bool) -> None:
        if isinstance(entry, Search):
            self._early.discard(entry.id)
            if self._evidence.activity.progress:
                self._early.add(entry.id)
        row = self._record(entry)
        if show or row == self.row:
            self.select(row)

    def _record(self, entry: Entry) -> int:
        """Enter a result in the list, in place of its older self. The matches of a stored one can be read again."""
        row = len(self.entries)
        if isinstance(entry, Search) and entry.id:
            row = self._stored_rows().get(entry.id, row)
            entry = SearchSummary(**{field.name: getattr(entry, field.name) for field in fields(SearchSummary)})
        self.entries[row : row + 1] = [entry]
        self.listed.emit()
        return row

    def _stored_rows(self) -> dict[int, int]:
        """By search id."""
        return {entry.id: row for row, entry in enumerate(self.entries) if isinstance(entry, SearchSummary)}

    def _load(self) -> None:
        entry = self.current
        if isinstance(entry, SearchSummary) and entry.id:
            self._session.records.run(partial(self._case.stored_search, entry.id), self._show, topic=self)
        else:
            self._session.records.drop(self)
            self._show(entry if isinstance(entry, Search) else None)

    def _rerank(self, *, keep: bool, top: int | None = None) -> None:
        entry = self.current
        if not isinstance(entry, SearchSummary):
            return
        keep = keep and not self._case.read_only
        rerank = partial(self._case.rerank, entry, self.tuning, top=top, keep=keep)
        if keep:
            self._session.records.run(rerank, self._kept)
        else:
            self._session.records.run(rerank, self._show, topic=self)

    def _kept(self, search: Search) -> None:
        still_listed = search.id in self._stored_rows()
        if still_listed and self._record(search) == self.row and search.tuning == self.tuning:
            self._show(search)

    def _show(self, search: Search | None) -> None:
        self.search = search
        self.shown.emit()
        if search and search.tuning != self.tuning:  # a slider moved on meanwhile
            self._rerank(keep=False)
