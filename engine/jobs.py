"""Runs work on every core."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from typing import Any, TypeVar

from tiepoint.engine.errors import SettingError

Task = TypeVar("Task")
Result = TypeVar("Result")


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
