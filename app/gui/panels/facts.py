"""The hashes, paths, sizes and EXIF of the pictures on show, with their differences marked."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from tiepoint.app.gui.base.grid import Index
from tiepoint.app.gui.base.tables import Role, Rows, Table
from tiepoint.app.gui.base.theme import Tone
from tiepoint.app.gui.state.comparison import Side
from tiepoint.app.gui.state.subjects import described, dimensions, places
from tiepoint.engine.results import Picture, SearchSummary
from tiepoint.engine.store.hash_lists import Flag
from tiepoint.engine.text import plain

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Fact(NamedTuple):
    name: str
    first: str
    second: str = ""
    differs: bool = False


class _Facts(Rows[Fact]):
    def __init__(self) -> None:
        super().__init__(
            {
                "": lambda fact: fact.name,
                "Query": lambda fact: fact.first,
                " ": lambda fact: "≠" if fact.differs else "",
                "Match": lambda fact: fact.second,
            }
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.ForegroundRole:
            return (Tone.MUTED, Tone.INK, Tone.WARN, Tone.INK)[index.column()].colour
        return super().data(index, role)


class FactsTable(Table):
    def __init__(self) -> None:
        facts = _Facts()
        super().__init__("Details of the pictures", facts, (124, 0, 28), sortable=False)
        self.facts = facts
        facts.setParent(self)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.horizontalHeader().setMinimumSectionSize(0)
        for column in (1, 3):
            self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setStretchLastSection(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Copy", lambda: QGuiApplication.clipboard().setText(self.currentIndex().data()))

    def show_sides(self, sides: Sequence[Side], names: tuple[str, str], flags: Mapping[int, Flag]) -> None:
        scrolled = self.verticalScrollBar().value()
        self.facts.headings = ["", names[0], "", names[1]]
        self.facts.replace(_compare(sides, flags))
        self.horizontalHeader().setVisible(len(sides) > 1)
        for column in (2, 3):
            self.setColumnHidden(column, len(sides) < 2)
        self.verticalScrollBar().setValue(scrolled)


def _compare(sides: Sequence[Side], flags: Mapping[int, Flag]) -> list[Fact]:
    """Only content can differ. Places always do, and EXIF that could not be read is unknown rather than absent."""
    both_read = all(side.metadata is not None for side in sides)
    facts = []
    parts: dict[Callable[[Side], dict[str, str]], bool] = {
        partial(_place, flags): False,
        _content: True,
        _exif: both_read,
        _other_places: False,
    }
    for read, comparable in parts.items():
        tables = [read(side) for side in sides]
        for name in dict.fromkeys(name for table in tables for name in table):
            values = [table.get(name, "") for table in tables]
            facts.append(Fact(name, values[0], "".join(values[1:]), comparable and len(set(values)) > 1))
    return facts


def _place(flags: Mapping[int, Flag], side: Side) -> dict[str, str]:
    facts = {"Path": next(iter(places(side.subject)), "No longer in the case")}
    if isinstance(side.subject, Picture) and side.subject.id in flags:
        facts["Hash lists"] = flags[side.subject.id].capitalize()
    if isinstance(side.subject, Picture) and side.subject.locations:
        location = side.subject.locations[0]
        modified = _EPOCH + timedelta(seconds=location.modified_ns // 10**9)
        size = QLocale().formattedDataSize(location.n_bytes, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
        facts["Size, modified"] = f"{size}, {modified:%Y-%m-%d %H:%M:%S} UTC"
    elif isinstance(side.subject, SearchSummary) and side.subject.id:
        facts["Size, modified"] = "Its bytes are kept in the case"
    return facts


def _content(side: Side) -> dict[str, str]:
    picture = described(side.subject)
    return {
        "Picture": f"{dimensions(side.subject)}, {picture.format}{', truncated' if picture.truncated else ''}",
        "SHA-256": picture.sha256,
        "SHA-1": picture.sha1,
        "MD5": picture.md5,
    }


def _exif(side: Side) -> dict[str, str]:
    return {plain(name): plain(value) for name, value in (side.metadata or {}).items()}


def _other_places(side: Side) -> dict[str, str]:
    return {f"Path {number:,}": place for number, place in enumerate(places(side.subject)[1:], 2)}
