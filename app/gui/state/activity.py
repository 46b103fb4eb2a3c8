"""How a long job is going."""

from collections.abc import Callable
from functools import partial
from threading import Event
from time import monotonic
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from tiepoint.app.gui.base.jobs import Lane
from tiepoint.app.gui.state.session import Session
from tiepoint.engine.results import Progress

T = TypeVar("T")
_SECONDS_BETWEEN_REPORTS = 0.1


class Activity(QObject):
    """`progress` is None while nothing runs."""

    changed = Signal()
    ended = Signal()

    def __init__(self, session: Session, lane: Lane) -> None:
        super().__init__(session)
        self.progress: Progress | None = None
        self._session, self._lane = session, lane
        self._stop = session.stop_signal()
        self._running = 0
        self._last_report = (0.0, "")

    def run(self, title: str, work: Callable[[Event], T], done: Callable[[T], object] | None = None) -> None:
        """Queue a job, which is given the signal to stop."""
        if self._stop.is_set():
            self._stop = self._session.stop_signal()

        def succeeded(outcome: T) -> None:
            self._end()
            if done:
                done(outcome)

        def failed(message: str) -> None:
            self._end()
            self._session.failed.emit(message)

        self._running += 1
        self._show(self.progress or Progress(title, 0, None))
        self._lane.run(partial(work, self._stop), succeeded, failed)

    def report(self, progress: Progress) -> None:
        """For the job to call, as often as it likes."""
        then, activity = self._last_report
        if progress.activity != activity or monotonic() - then >= _SECONDS_BETWEEN_REPORTS:
            self._last_report = (monotonic(), progress.activity)
            self._lane.post(partial(self._show, progress))

    def stop(self) -> None:
        self._stop.set()

    def _end(self) -> None:
        self._running -= 1
        if not self._running:
            self._show(None)
            self.ended.emit()

    def _show(self, progress: Progress | None) -> None:
        self.progress = progress
        self.changed.emit()


def describe(progress: Progress) -> str:
    parts = [progress.activity]
    if progress.total:
        parts.append(f"{progress.done:,} of {progress.total:,}")
    elif progress.done:
        parts.append(f"{progress.done:,}")
    if progress.seconds_left is not None:
        minutes, seconds = divmod(round(progress.seconds_left), 60)
        hours, minutes = divmod(minutes, 60)
        parts.append(
            f"{hours} h {minutes} min left" if hours else f"{minutes} min left" if minutes else f"{seconds} s left"
        )
    return "  ·  ".join(parts)
