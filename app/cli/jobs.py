"""Follows a long job of the engine from a terminal: a progress bar, and Ctrl+C as a request to stop cleanly."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import TYPE_CHECKING

import typer

from tiepoint.app.cli.terminal import progress, say

if TYPE_CHECKING:
    from tiepoint.engine.results import OnProgress

INTERRUPTED = 128 + signal.SIGINT  # as shells report it


@contextmanager
def resumable(label: str) -> Iterator[tuple["OnProgress", Event]]:
    """Give the `progress` and `stop` arguments of a job that carries on where it was stopped."""
    stop = Event()

    def request_stop(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, previous)  # a second Ctrl+C does not wait

    previous = signal.signal(signal.SIGINT, request_stop)
    try:
        with progress(label) as advance:
            yield lambda state: advance(state.done, state.total, state.activity), stop
    finally:
        signal.signal(signal.SIGINT, previous)
    if stop.is_set():
        say("Stopped. The work so far is kept; the same command carries on from here.", "yellow")
        raise typer.Exit(INTERRUPTED)
