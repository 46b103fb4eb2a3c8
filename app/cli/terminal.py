"""Everything that a command prints. Results go to standard output, progress and messages to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

from tiepoint.engine.text import plain


def say(message: object, colour: str | None = None) -> None:
    typer.secho(plain(message), fg=colour, err=True)


def show(result: object = "", colour: str | None = None, *, bold: bool = False) -> None:
    typer.secho(plain(result), fg=colour, bold=bold or None)


def emit(record: object) -> None:
    """Write one JSON line. It is ASCII, so that a name that is not UTF-8 survives as escapes."""
    print(json.dumps(record), flush=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. Nothing is wrapped or cut, so put paths last: they stay whole for grep and for pasting."""
    lines = [[plain(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        text = "  ".join(["", *map(str.ljust, line[:-1], widths), line[-1]])
        typer.secho(text, dim=number == 0 or None)


@contextmanager
def progress(label: str) -> Iterator[Callable[..., None]]:
    """Give a function of (done, total) that moves a bar. A third argument renames the bar, for a job in stages."""
    if not sys.stderr.isatty():  # scripts get no bar, and do not pay for importing one
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)

        def advance(done: int, total: int | None, stage: str = label) -> None:
            if stage != bar.tasks[task].description:
                bar.reset(task, description=stage)  # the speed of one stage says nothing of the next
            bar.update(task, completed=done, total=total)

        yield advance
