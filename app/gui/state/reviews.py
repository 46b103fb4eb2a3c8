"""The examiner's marks and notes: shown at once, stored in order, and undoable."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from tiepoint.app.gui.state.session import Session
from tiepoint.engine.results import Match, Picture, Review, Subject


class Reviews(QObject):
    changed = Signal()
    undone = Signal(object, object)  # the subject and the picture

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.history = QUndoStack(self)
        self._session = session
        # Laid over the reviews that matches were read with, which may be older than the last key press.
        self._made: dict[frozenset[str], Review] = {}

    def of(self, subject: Subject, match: Match) -> Review:
        return self._made.get(_pair(subject, match.picture), match.review)

    def change(self, subject: Subject, matches: Sequence[Match], **changes: Any) -> None:
        """Set the `mark` or the `note` of these matches, as one step of the history."""
        before = {match.picture: self.of(subject, match) for match in matches}
        after = {picture: replace(review, **changes) for picture, review in before.items()}
        if after != before:
            self.history.push(_Step(self, subject, before, after))

    def store(self, subject: Subject, reviews: Mapping[Picture, Review], fallback: Mapping[Picture, Review]) -> None:
        def refused(picture: Picture, message: str) -> None:
            self._made[_pair(subject, picture)] = fallback[picture]
            self.changed.emit()
            self._session.failed.emit(message)

        for picture, review in reviews.items():
            self._made[_pair(subject, picture)] = review
            write = partial(self._session.case.set_review, subject, picture, review.mark, review.note)
            self._session.records.run(write, failed=partial(refused, picture))
        self.changed.emit()


class _Step(QUndoCommand):
    def __init__(
        self, reviews: Reviews, subject: Subject, before: Mapping[Picture, Review], after: Mapping[Picture, Review]
    ) -> None:
        super().__init__()
        self._reviews, self._subject, self._before, self._after = reviews, subject, before, after

    def redo(self) -> None:
        self._reviews.store(self._subject, self._after, self._before)

    def undo(self) -> None:
        self._reviews.store(self._subject, self._before, self._after)
        self._reviews.undone.emit(self._subject, next(iter(self._before)))


def _pair(subject: Subject, picture: Picture) -> frozenset[str]:
    return frozenset((subject.identity, picture.identity))
