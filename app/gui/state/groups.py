"""The families of copies in a case, among all its sources or between two."""

from collections.abc import Callable
from functools import partial
from threading import Event

from PySide6.QtCore import QObject, Signal

from tiepoint.app.gui.state.activity import Activity
from tiepoint.app.gui.state.evidence import Evidence
from tiepoint.app.gui.state.session import Session
from tiepoint.engine.proof import Proof
from tiepoint.engine.results import Group, Match, Picture


class Groups(QObject):
    changed = Signal()

    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session)
        self.activity = Activity(session, session.analysing)
        self.sought = False  # in this sitting, and to the end
        self._session, self._case, self._evidence = session, session.case, evidence
        self._between: tuple[int, int] | None = None
        self._groups: list[Group] = []
        evidence.indexed.connect(self._catch_up)
        evidence.moved.connect(self._reload)
        evidence.flags_changed.connect(self.changed)

    @property
    def shown(self) -> list[Group]:
        return [group for group in self._groups if not ids(group) <= self._evidence.hidden]

    def load(self, between: tuple[int, int] | None) -> None:
        """Read what earlier tests found, between the sources of these ids if both are still there."""

        def read() -> list[Group]:
            paths = [source.path for source in self._case.sources() if source.id in (between or ())]
            return self._case.groups(between=(paths[0], paths[1]) if len(paths) == 2 else None)

        self._between = between
        self._session.listing.run(read, self._show, topic=self)

    def find(self) -> None:
        def work(stop: Event) -> bool:
            self._case.find_groups(progress=self.activity.report, stop=stop)
            return not stop.is_set()

        def found(whole: bool) -> None:
            self.sought = whole
            self.load(self._between)

        self.activity.run("Finding groups", work, found)

    def compare(self, group: Group, reference: Picture, done: Callable[[list[Match]], object]) -> None:
        """Give the members as matches of the reference. The inspector proves each pair as it is selected."""

        def read() -> list[Match]:
            review = partial(self._case.review, reference)
            return [Match(each.picture, Proof(each.relation), 0, review=review(each.picture)) for each in group.members]

        self._session.records.run(read, done, topic=self)

    def _reload(self) -> None:
        if self._groups:
            self.load(self._between)

    def _catch_up(self) -> None:
        """Groups that were asked for stay true after a rescan, which costs only the new pictures."""
        if self.sought or self._groups:
            self.find()

    def _show(self, groups: list[Group]) -> None:
        self._groups = groups
        self.changed.emit()


def ids(group: Group) -> set[int]:
    return {member.picture.id for member in group.members}
