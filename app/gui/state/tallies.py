"""How far the review of each query has come."""

from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from tiepoint.app.gui.state.reviews import Reviews
from tiepoint.app.gui.state.session import Session
from tiepoint.engine.proof import Proof
from tiepoint.engine.results import Match, SearchSummary


class Tallies(QObject):
    changed = Signal()

    def __init__(self, session: Session, reviews: Reviews) -> None:
        super().__init__(session)
        self._session, self._reviews = session, reviews
        self._verified: WeakKeyDictionary[SearchSummary, list[Match]] = WeakKeyDictionary()
        reviews.changed.connect(self.changed)

    def marked(self, search: SearchSummary) -> int:
        """Of its verified matches. They are read when first asked for, and count as unmarked until they arrive."""
        if search not in self._verified and search.id and search.n_verified:
            self._verified[search] = []
            self._session.records.run(partial(self._read, search), partial(self._keep, search))
        return sum(self._reviews.of(search, match).mark is not None for match in self._verified.get(search, ()))

    def _read(self, search: SearchSummary) -> list[Match]:
        """Without their tie points, which are most of their size."""
        matches = self._session.case.stored_search(search.id).matches
        return [replace(match, proof=Proof(match.relation)) for match in matches if match.verified]

    def _keep(self, search: SearchSummary, verified: list[Match]) -> None:
        self._verified[search] = verified
        self.changed.emit()
