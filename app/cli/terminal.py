"""Everything that a command prints. Results go to standard output, progress and messages to standard error."""

import json
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

# Controls, direction overrides, undecodable bytes and line breaks: in a name, each could forge or hide output.
UNSAFE_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def plain(value: object) -> str:
    """The value as one line of text that a terminal cannot take for a command."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(ascii(sign)[1:-1] if unicodedata.category(sign) in UNSAFE_CATEGORIES else sign for sign in text)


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
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function of (done, total) that moves a bar. Scripts get no bar, and do not pay for importing one."""
    if not sys.stderr.isatty():
        yield lambda _done, _total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), TextColumn("left")
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
