"""Work on background threads, with the outcome delivered on the interface thread."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from tiepoint.app.gui.base.lifetimes import Job, keeper
from tiepoint.engine.errors import TiepointError
from tiepoint.engine.text import plain

T = TypeVar("T")


def explain(error: BaseException) -> str:
    """An error as a sentence with a next step."""
    if isinstance(error, TiepointError):
        return plain(error)
    if isinstance(error, OSError):
        place = error.filename or "the drive"
        return plain(f"{error.strerror or error}: check that {place} can be reached, then try again.")
    logging.getLogger(__name__).error("An unexpected problem", exc_info=error)
    return f"Tiepoint met an unexpected problem ({error!r}). Try again, and report it if it comes back."


class Lane(QObject):
    """One background thread. Its jobs run in the order given, so a read sees every write before it."""

    failed = Signal(str)
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1)
        self._awaited: dict[object, Future[None]] = {}
        self._closed = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._awaited)

    def run(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[str], object] | None = None,
        *,
        topic: object = None,
    ) -> None:
        """Do `work`, then call `done` or `failed`. A job supersedes the one before it on the same `topic`."""
        if self._closed:
            return
        key = object() if topic is None else topic
        self.drop(key)

        def finish(job: Job) -> None:
            if self._awaited.get(key) is not future:
                return
            del self._awaited[key]
            if job.error:
                (failed or self.failed.emit)(explain(job.error))
            elif done:
                done(job.result)

        self._awaited[key] = future = keeper().submit(Job(work, finish), self._executor)

    def awaits(self, topic: object) -> bool:
        return topic in self._awaited

    def drop(self, topic: object) -> None:
        """Lose interest in the job on this topic."""
        if future := self._awaited.pop(topic, None):
            future.cancel()

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: make this call on the interface thread."""
        if not self._closed:
            self._posted.emit(call)

    def close(self, *, finish_queued: bool = False) -> None:
        """Deliver nothing more. Returns at once."""
        self._closed = True
        self._awaited.clear()
        self._executor.shutdown(wait=False, cancel_futures=not finish_queued)

    def join(self) -> None:
        self._executor.shutdown()

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()
