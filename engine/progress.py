"""Tells how far a long job has come."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from tiepoint.engine.results import OnProgress, Progress

Item = TypeVar("Item")
OnCount = Callable[[int, int], None]  # done, total; raising from it cancels the job

REPORT_EVERY = 0.1  # seconds
STEADY_AFTER = 1.0  # seconds; an earlier guess at the time left would mostly measure the start-up


class Meter:
    """Reports progress at a steady pace. `effort` weighs items that differ in cost, for the time left."""

    def __init__(self, listener: OnProgress | None, activity: str, total: int | None, effort: float = 0) -> None:
        self._listener, self._activity, self._total = listener, activity, total
        self._effort_left = effort or total or 0
        self._effort_timed = 0.0
        self._first_result: float | None = None
        self._reported = 0.0
        self.done = 0
        self.advance(0)

    def advance(self, count: int, effort: float | None = None) -> None:
        now, spent = time.monotonic(), count if effort is None else effort
        self.done += count
        self._effort_left -= spent
        if self._first_result is not None:
            self._effort_timed += spent
        elif count:
            self._first_result = now
        if self._listener and (now - self._reported >= REPORT_EVERY or self.done == self._total):
            self._reported = now
            self._listener(Progress(self._activity, self.done, self._total, self._seconds_left(now)))

    def _seconds_left(self, now: float) -> float | None:
        elapsed = now - (self._first_result or now)
        if self._total is None or elapsed < STEADY_AFTER or not self._effort_timed:
            return None
        return max(self._effort_left, 0) * elapsed / self._effort_timed


class Steps(Meter):
    """The progress of a job that is one run of like steps."""

    def __init__(self, total: int, on_count: OnCount | None) -> None:
        super().__init__(on_count and (lambda progress: on_count(min(progress.done, total), total)), "", total)

    def each(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            yield item
            self.advance(1)
