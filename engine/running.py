"""Lets a case that is closing stop its jobs and wait for them."""

import threading
import weakref
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from tiepoint.engine.errors import StoppedError

Result = TypeVar("Result")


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
