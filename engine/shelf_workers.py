"""Spreads work on a shelf over processes, which map its files. Threads would queue for the interpreter."""

import threading
from collections.abc import Callable, Iterator
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

from tiepoint.engine.jobs import one_thread_each
from tiepoint.engine.store.shelves import CaseShelf, ShelfAddress
from tiepoint.engine.workers import Workers

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_opened: dict[tuple[str, int], CaseShelf | None] = {}  # in a worker: the one shelf that it has mapped


class ShelfWorkers:
    """Any thread may use it, and `jobs` are served at a time."""

    def __init__(self, jobs: int) -> None:
        self._workers, self._turns = Workers(), threading.Semaphore(jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.close()

    def call(
        self,
        work: Callable[Concatenate[CaseShelf, Arguments], Result],
        shelf: CaseShelf,
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Result:
        """`work(shelf, ...)`. It is done in this process if indexing has left the shelf with no files to map."""
        with self._turns:
            if shelf.address:
                for result in list(self._workers.stream(_call, work, shelf.address, arguments, options)):
                    return cast(Result, result)
            with one_thread_each:
                return work(shelf, *arguments, **options)


def _call(
    work: Callable[..., Any], address: ShelfAddress, arguments: tuple[Any, ...], options: dict[str, Any]
) -> Iterator[Any]:
    key = str(address.folder), address.generation
    if key not in _opened:
        _opened.clear()
        _opened[key] = address.open()
    if shelf := _opened[key]:
        yield work(shelf, *arguments, **options)
