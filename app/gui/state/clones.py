"""The pictures that have been tested for clones."""

from collections.abc import Iterable
from functools import partial
from itertools import takewhile
from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal

from tiepoint.app.gui.state.activity import Activity
from tiepoint.app.gui.state.comparison import Focus
from tiepoint.app.gui.state.evidence import Evidence
from tiepoint.app.gui.state.session import Session
from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.results import Clones, Picture, Progress, Subject
from tiepoint.engine.wording import counted

_DOING = "Looking for clones"
_GATHERING_MILLISECONDS = 500  # a long run is shown in batches, so that the grid can be read meanwhile


class CloneTests(QObject):
    changed = Signal()
    answered = Signal(object)  # the Focus of a picture that was tested on its own

    def __init__(self, session: Session, evidence: Evidence) -> None:
        super().__init__(session)
        self.activity = Activity(session, session.analysing)
        self._session, self._case, self._evidence = session, session.case, evidence
        self._tested: dict[str, Focus] = {}
        self._gathering = QTimer(self, interval=_GATHERING_MILLISECONDS, singleShot=True)
        self._gathering.timeout.connect(self.changed)
        self.activity.ended.connect(self.changed)
        evidence.moved.connect(lambda: self.restore() if self._tested else None)

    def tested(self, source_id: int | None) -> list[Focus]:
        """Those with clones first."""
        kept = [each for each in self._tested.values() if source_id is None or _lies_in(each.subject, source_id)]
        return sorted(kept, key=lambda each: not each.clones)

    def restore(self) -> None:
        testing = self.activity.progress is not None  # so more may arrive than this read will see

        def restored(stored: list[Clones]) -> None:
            if not testing:
                self._tested.clear()
            self._keep(stored)
            self.changed.emit()

        self._session.listing.run(self._case.stored_clones, restored, topic=self)

    def test(self, subject: Subject) -> None:
        def found(clones: Clones) -> None:
            self._keep([clones])
            self.answered.emit(self._tested[subject.identity])

        self.activity.run(_DOING, lambda _: self._case.find_clones(subject), found)

    def test_source(self, source_id: int | None) -> None:
        self.activity.run(_DOING, partial(self._test_each, source_id), self._admit_gaps)

    def _test_each(self, source_id: int | None, stop: Event) -> int:
        """Gives the number that could not be read."""
        tested = {clones.picture.identity for clones in self._case.stored_clones()}
        ids = [id for id in self._case.picture_ids(source_id) if id not in self._evidence.hidden]
        unread = 0
        for done, id in enumerate(takewhile(lambda _: not stop.is_set(), ids)):
            self.activity.report(Progress(_DOING, done, len(ids)))
            [picture] = self._case.pictures([id])
            if picture.identity not in tested:
                try:
                    self._session.analysing.post(partial(self._gather, self._case.find_clones(picture)))
                except UnreadableError:
                    unread += 1
        return unread

    def _admit_gaps(self, unread: int) -> None:
        if unread:
            advice = "Plug in or rescan the source, then test again."
            self._session.failed.emit(f"{counted(unread, 'picture')} could not be read for the test. {advice}")

    def _gather(self, clones: Clones) -> None:
        self._keep([clones])
        if not self._gathering.isActive():
            self._gathering.start()

    def _keep(self, found: Iterable[Clones]) -> None:
        for clones in found:
            assert clones.subject
            self._tested[clones.subject.identity] = Focus(clones.subject, clones=clones.regions)


def _lies_in(subject: Subject, source_id: int) -> bool:
    return isinstance(subject, Picture) and any(location.source_id == source_id for location in subject.locations)
