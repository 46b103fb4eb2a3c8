"""The parts of a printed document. HTML and PDF set the same blocks, so they say the same thing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass
from itertools import islice
from typing import Any

from tiepoint.engine.reports.drawing import Drawing
from tiepoint.engine.text import plain

_ROWS_IN_A_BLOCK = 500  # a table of a million unread files is set a piece at a time


@dataclass(frozen=True)
class Fact:
    label: str
    value: str
    code: bool = False  # a path or a hash, where every character counts


@dataclass(frozen=True)
class Cover:
    kind_of_document: str
    title: str
    facts: Sequence[Fact]
    running_title: str
    running_note: str  # at the foot of every page


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1
    anchor: str = ""
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Facts:
    facts: Sequence[Fact]


@dataclass(frozen=True)
class Tally:
    """A few numbers, set large."""

    facts: Sequence[Fact]


@dataclass(frozen=True)
class Column:
    heading: str
    width: int  # relative to the other columns
    style: str = "text"  # or "code", "number" or "term"


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    anchor: str = ""  # the heading that the row leads to


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Row]


@dataclass(frozen=True)
class Statement:
    """What one party, the software or the examiner, says of an exhibit."""

    speaker: str
    verdict: str
    tone: str  # "good", "bad", "open" or "none"
    lines: Sequence[str]


@dataclass(frozen=True)
class Exhibit:
    title: str
    subject: str
    drawing: Drawing
    caption: str
    statements: Sequence[Statement]
    facts: Sequence[Fact]


@dataclass(frozen=True)
class Portrait:
    """A small picture with its facts beside it."""

    drawing: Drawing
    facts: Sequence[Fact]


Block = Cover | Heading | Paragraph | Facts | Tally | Table | Exhibit | Portrait


def tables(columns: Sequence[Column], rows: Iterable[Row]) -> Iterator[Table]:
    rest = iter(rows)
    while piece := list(islice(rest, _ROWS_IN_A_BLOCK)):
        yield Table(columns, piece)


def as_data(block: Block, embedded: set[str]) -> dict[str, Any]:
    """A block as a template takes it: plain text throughout, and each drawing as SVG."""

    def convert(value: Any) -> Any:
        if isinstance(value, str):
            return plain(value)
        if isinstance(value, Drawing):
            return value.svg(embedded)
        if is_dataclass(value):
            return {field.name: convert(getattr(value, field.name)) for field in fields(value)}
        return list(map(convert, value)) if isinstance(value, Sequence) else value

    return {"kind": type(block).__name__.lower(), **convert(block)}
