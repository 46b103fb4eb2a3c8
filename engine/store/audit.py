"""The audit log: what was done to a case, by whom and when, each entry sealed with the hash of the one before."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlite_utils import Database

ORIGIN = "0" * 64  # stands before the first entry


class Action(StrEnum):
    """The kinds of thing that the log records."""

    CASE_CREATED = "case_created"
    DETAILS_CHANGED = "details_changed"
    CODEBOOKS_CHANGED = "codebooks_changed"
    SOURCE_ADDED = "source_added"
    SOURCE_CHANGED = "source_changed"
    SOURCE_REMOVED = "source_removed"
    SCAN_STARTED = "scan_started"
    SCAN_FINISHED = "scan_finished"
    SEARCHED = "searched"
    SEARCH_TUNED = "search_tuned"
    SEARCH_REMOVED = "search_removed"
    REVIEWED = "reviewed"
    GROUPED = "grouped"
    CLONES_SOUGHT = "clones_sought"
    LIST_IMPORTED = "list_imported"
    LIST_REMOVED = "list_removed"
    EXPORTED = "exported"
    VERIFIED = "verified"
    REPEATED = "repeated"


@dataclass(frozen=True)
class LogEntry:
    """One action. `hash` covers every other field and the hash of the entry before."""

    number: int
    time: str  # UTC, in ISO 8601
    examiner: str
    action: str
    details: str  # a JSON object, kept as the very text that was hashed
    hash: str

    @property
    def facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = json.loads(self.details)
        return facts


def create_tables(db: Database) -> None:
    db.execute(
        "CREATE TABLE audit (number INTEGER PRIMARY KEY, time TEXT NOT NULL, examiner TEXT NOT NULL,"
        " action TEXT NOT NULL, details TEXT NOT NULL, hash TEXT NOT NULL)"
    )
    for change in ("update", "delete"):
        db.execute(
            f"CREATE TRIGGER audit_refuses_{change} BEFORE {change} ON audit"
            " BEGIN SELECT RAISE(ABORT, 'The audit log is append-only.'); END"
        )


def append(db: Database, action: Action, examiner: str, /, **facts: object) -> LogEntry:
    """Add an entry. Call it inside the transaction that makes the change, so that both are kept or neither."""
    last = latest(db)
    number, previous = (last.number + 1, last.hash) if last else (1, ORIGIN)
    fields = (number, now(), examiner, action.value, json.dumps(facts, sort_keys=True, default=str))
    row = (*fields, _seal(previous, *fields))
    db.execute("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?)", row)
    return LogEntry(*row)


def entries(db: Database) -> Iterator[LogEntry]:
    """The whole log, oldest first."""
    return (LogEntry(*row) for row in db.execute("SELECT * FROM audit ORDER BY number"))


def latest(db: Database, action: Action | None = None) -> LogEntry | None:
    query = "SELECT * FROM audit WHERE action = coalesce(?, action) ORDER BY number DESC LIMIT 1"
    return next((LogEntry(*row) for row in db.execute(query, [action]).fetchall()), None)


def first_break(db: Database) -> str | None:
    """A sentence on the first place where the chain fails, or None if it holds."""
    number, previous = 0, ORIGIN
    # As bytes, so that an entry which is no longer text is found to be changed instead of failing to load.
    columns = ", ".join(f"CAST({name} AS BLOB)" for name in ("time", "examiner", "action", "details", "hash"))
    for number, (stored, *cells) in enumerate(db.execute(f"SELECT number, {columns} FROM audit ORDER BY number"), 1):
        time, examiner, action, details, sealed = (cell.decode(errors="surrogateescape") for cell in cells)
        if stored != number:
            return f"Entry {number} is missing."
        if sealed != _seal(previous, number, time, examiner, action, details):
            return f"Entry {number} does not match its hash."
        previous = sealed
    return None if number else "It is empty."


def now() -> str:
    return utc_text(datetime.now(UTC))


def utc_text(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _seal(previous: str, number: int, time: str, examiner: str, action: str, details: str) -> str:
    # A JSON array keeps the fields apart whatever they contain, and any language can rebuild it.
    sealed = json.dumps([previous, number, time, examiner, action, details], separators=(",", ":"))
    return hashlib.sha256(sealed.encode()).hexdigest()
