"""The hash lists of a case, and which of its files they flag."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from sqlite_utils import Database


class Flag(StrEnum):
    """What a list says of the files that it names."""

    NOTABLE = "notable"
    KNOWN = "known"


@dataclass(frozen=True)
class Hit:
    """A list's entry for some content."""

    list_name: str
    flag: Flag
    label: str  # the file name or category that the list gives


def create_tables(db: Database) -> None:
    db.execute(
        "CREATE TABLE hash_lists (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, flag TEXT NOT NULL,"
        " format TEXT NOT NULL, entries INTEGER, path BLOB NOT NULL, sha256 TEXT, imported TEXT NOT NULL)"
    )
    db.execute(
        "CREATE TABLE listed_hashes (list INTEGER NOT NULL, kind TEXT NOT NULL, digest TEXT NOT NULL,"
        " label TEXT NOT NULL, PRIMARY KEY (list, kind, digest)) WITHOUT ROWID"
    )
    db.execute(
        "CREATE TABLE hash_hits (sha256 TEXT NOT NULL, list INTEGER NOT NULL, label TEXT NOT NULL,"
        " PRIMARY KEY (sha256, list)) WITHOUT ROWID"
    )


def hits(db: Database, sha256s: Iterable[str]) -> dict[str, list[Hit]]:
    """The hits of those contents that have any."""
    found: dict[str, list[Hit]] = {}
    for sha256, name, flag, label in db.execute(
        "SELECT hit.sha256, name, flag, label FROM hash_hits AS hit JOIN hash_lists ON id = list"
        " WHERE hit.sha256 IN (SELECT value FROM json_each(?)) ORDER BY name",
        [json.dumps(list(sha256s))],
    ):
        found.setdefault(sha256, []).append(Hit(name, Flag(flag), label))
    return found


def overall_flag(found: Iterable[Hit]) -> Flag | None:
    """Notable outranks known, so that hiding known files can never hide a notable one."""
    flags = {hit.flag for hit in found}
    return next((flag for flag in Flag if flag in flags), None)
