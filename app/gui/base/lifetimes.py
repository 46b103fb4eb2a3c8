"""Sees that objects are freed on the interface thread alone.

When a slot's owner is freed, PySide takes a lock of Qt's and then waits for the interpreter. On any other thread that
deadlocks with an interface thread that has the interpreter and wants the lock.
"""

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

SWEEP_MILLISECONDS = 200


@dataclass(eq=False)
class Job:
    work: Callable[[], Any]
    finish: Callable[["Job"], None]  # on the interface thread, even if the job was cancelled
    result: Any = None
    error: BaseException | None = None


class _Keeper(QObject):
    """Owns the jobs under way. An executor knows only their numbers, so it never has the last reference."""

    _ended = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._jobs: dict[int, Job] = {}
        self._numbers = count()
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    def submit(self, job: Job, executor: Executor) -> Future[None]:
        number = next(self._numbers)
        self._jobs[number] = job
        future = executor.submit(self._perform, number)
        future.add_done_callback(lambda _: self._ended.emit(number))
        return future

    def _perform(self, number: int) -> None:
        job = self._jobs[number]
        try:
            job.result = job.work()
        except Exception as error:
            job.error = error

    def _finish(self, number: int) -> None:
        job = self._jobs.pop(number)
        job.finish(job)


@cache
def keeper() -> _Keeper:
    return _Keeper()


@contextmanager
def cycles_collected_here() -> Iterator[None]:
    """Python would collect them on whichever thread happens to allocate."""
    timer = QTimer(interval=SWEEP_MILLISECONDS)
    timer.timeout.connect(_sweep)
    timer.start()
    gc.disable()
    try:
        yield
    finally:
        timer.stop()
        gc.enable()


@cache
def spare_what_lasts() -> None:
    """Once the libraries are loaded: a full sweep of their objects would stall the window for a tenth of a second."""
    gc.freeze()


def _sweep() -> None:
    due = [age for age, most in enumerate(gc.get_threshold()) if gc.get_count()[age] > most]
    if due:
        gc.collect(max(due))
