"""What long jobs share: running on every core, and telling how far they have come."""

import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import Any, TypeVar

from tiepoint.engine.errors import SettingError, StoppedError
from tiepoint.engine.results import OnProgress, Progress

Task = TypeVar("Task")
Result = TypeVar("Result")

REPORT_EVERY = 0.1  # seconds
STEADY_AFTER = 1.0  # seconds; an earlier guess at the time left would mostly measure the start-up


def count_jobs(jobs: int | None) -> int:
    """The number asked for, or else the cores that this process may use."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise SettingError(f"The number of jobs must be 1 or more, not {jobs}.")
    return jobs


def in_order(work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int) -> Generator[Result, None, None]:
    """Like `map`, on threads that run only a little ahead of the caller."""
    executor = ThreadPoolExecutor(jobs)
    ahead: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            ahead.append(executor.submit(work, task))
            if len(ahead) > 2 * jobs:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        executor.shutdown(cancel_futures=True)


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


class _OneThreadEach:
    """Where our own threads fill the cores, those of OpenCV and BLAS would only fight over them.

    The setting belongs to the process, so it is made by the first job to begin and undone by the last to end.
    """

    def __init__(self) -> None:
        self._lock, self._n_jobs, self._undo = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        import cv2

        with self._lock:
            self._n_jobs += 1
            if self._n_jobs == 1:
                self._undo.enter_context(self._pools.limit(limits=1))
                self._undo.callback(cv2.setNumThreads, cv2.getNumThreads())
                cv2.setNumThreads(1)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_jobs -= 1
            if not self._n_jobs:
                self._undo.close()

    @cached_property
    def _pools(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()  # finding the libraries takes 10 ms


one_thread_each = _OneThreadEach()


class RunningJobs:
    """Knows what is under way on a case, so that closing can stop it and wait for it."""

    def __init__(self) -> None:
        self._change = threading.Condition()
        self._threads: list[int] = []
        self._paused: weakref.WeakSet[Generator[Any, None, None]] = weakref.WeakSet()
        self._closing = False

    @contextmanager
    def running(self, stop: threading.Event | None = None) -> Iterator[Callable[[], bool]]:
        """Gives the job a test of whether it should stop."""
        with self._change:
            if self._closing:
                raise StoppedError
            self._threads.append(threading.get_ident())
        try:
            yield lambda: self._closing or (stop is not None and stop.is_set())
        finally:
            with self._change:
                self._threads.remove(threading.get_ident())
                self._change.notify_all()

    def stepping(self, steps: Generator[Result, None, None], stop: threading.Event | None) -> Iterator[Result]:
        """A job that yields. It is not waited for between steps, since its caller may never ask for another."""
        self._paused.add(steps)
        with closing(steps):
            while True:
                with self.running(stop) as stopped:
                    step = None if stopped() else next(steps, None)
                if step is None:
                    return
                yield step

    def stop_all(self) -> None:
        with self._change:
            self._closing = True
            self._change.wait_for(lambda: set(self._threads) <= {threading.get_ident()})
        for steps in list(self._paused):
            steps.close()
