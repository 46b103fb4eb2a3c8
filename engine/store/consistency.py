"""Holds the catalog against its audit log, to find edits that were made behind the log's back."""

import hashlib
import json
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from sqlite_utils import Database

from tiepoint.engine.store import audit, hash_lists, seals, sources
from tiepoint.engine.store.audit import Action, LogEntry

Key = TypeVar("Key", bound=Hashable)
Contradiction = tuple[str, str]  # what it concerns, and what is wrong

_NO_REVIEW = (None, "")


@dataclass
class _Replay:
    """What the catalog must hold, according to the log."""

    details: dict[str, object] = field(default_factory=lambda: dict.fromkeys(("number", "title", "examiner"), ""))
    roots: dict[int, Path] = field(default_factory=dict)
    inventories: dict[int, str | None] = field(default_factory=dict)  # None while a scan is unfinished
    results: dict[int, str] = field(default_factory=dict)
    reviews: dict[tuple[str, str], tuple[str | None, str]] = field(default_factory=dict)
    lists: dict[str, tuple[str, str | None]] = field(default_factory=dict)

    def take(self, entry: LogEntry) -> None:
        facts = entry.facts
        match entry.action:
            case Action.CASE_CREATED | Action.DETAILS_CHANGED | Action.CODEBOOKS_CHANGED:
                self.details |= facts
            case Action.SOURCE_ADDED:
                self.roots[facts["source"]], self.inventories[facts["source"]] = Path(facts["root"]), facts["inventory"]
            case Action.SOURCE_CHANGED:
                self.roots[facts["source"]] = Path(facts["root"])
            case Action.SOURCE_REMOVED:
                self.roots.pop(facts["source"], None)
            case Action.SCAN_STARTED | Action.SCAN_FINISHED:
                self.inventories[facts["source"]] = facts.get("inventory")
            case Action.SEARCHED | Action.SEARCH_TUNED:
                self.results[facts["search"]] = facts["results"]
            case Action.SEARCH_REMOVED:
                self.results.pop(facts["search"], None)
            case Action.REVIEWED:
                self.reviews[facts["first"], facts["second"]] = facts["mark"], facts["note"]
            case Action.LIST_IMPORTED:
                self.lists[facts["name"]] = facts["flag"], facts["sha256"]
            case Action.LIST_REMOVED:
                self.lists.pop(facts["name"], None)


def contradictions(db: Database) -> Iterator[Contradiction]:
    """Meaningful only when the log's chain is unbroken."""
    logged = _Replay()
    for entry in audit.entries(db):
        logged.take(entry)

    [details] = db.query("SELECT number, title, examiner, profile, codebook_hash FROM details")
    for name, why in _compare(logged.details, details | {"profile": json.loads(details["profile"])}):
        yield f"The case's {name.replace('_', ' ')}", why

    roots = sources.roots(db)
    for source, why in _compare(logged.roots, roots):
        yield f"Source {source}", why
    for source, root in roots.items():
        if logged.inventories.get(source) not in (None, seals.inventory(db, source)):
            yield str(root), "The catalog's list of its files and their hashes is not the one that the scan logged."

    results = {search: seals.results(db, search) for (search,) in db.execute("SELECT id FROM searches").fetchall()}
    for search, why in _compare(logged.results, results):
        yield f"Stored search {search}", why

    reviews = {(row[0], row[1]): row[2:] for row in db.execute("SELECT first, second, mark, note FROM reviews")}
    kept = (
        {pair: review for pair, review in each.items() if review != _NO_REVIEW} for each in (logged.reviews, reviews)
    )
    for (first, second), why in _compare(*kept):
        yield f"The review of {first} and {second}", why

    lists = {each.name: (each.flag.value, each.sha256) for each in hash_lists.lists(db).values()}
    for name, why in _compare(logged.lists, lists):
        yield f"The hash list {name}", why

    yield from _false_hashes(db)


def has_file(db: Database, source_id: int, relative: bytes) -> bool:
    return bool(db.execute("SELECT 1 FROM files WHERE source_id = ? AND path = ?", [source_id, relative]).fetchall())


def _compare(logged: Mapping[Key, object], held: Mapping[Key, object]) -> Iterator[tuple[Key, str]]:
    for key in {**logged, **held}:
        if key not in held:
            yield key, "The log records it, but the catalog does not hold it."
        elif key not in logged:
            yield key, "The catalog holds it, but the log has no record of it."
        elif held[key] != logged[key]:
            yield key, "The catalog's version is not the one that was logged."


def _false_hashes(db: Database) -> Iterator[Contradiction]:
    for sha256, content in db.execute("SELECT sha256, CAST(bytes AS BLOB) FROM query_files"):
        if hashlib.sha256(content).digest() != sha256:
            yield f"The query {sha256.hex()}", "The bytes kept in the case no longer have that hash."
    for (search,) in db.execute("SELECT id FROM searches WHERE file_sha256 NOT IN (SELECT sha256 FROM query_files)"):
        yield f"Stored search {search}", "Its query's bytes are missing from the case."
    for (sha256,) in db.execute(
        "SELECT contents.sha256 FROM contents JOIN parts ON content_id = contents.id JOIN pictures ON pictures.id ="
        " picture_id WHERE (member = '' OR contents.sha256 = pictures.sha256)"
        " AND (contents.sha256, contents.sha1, contents.md5) != (pictures.sha256, pictures.sha1, pictures.md5)"
    ):
        yield f"The picture {sha256.hex()}", "The catalog gives it other hashes than those of its file."
