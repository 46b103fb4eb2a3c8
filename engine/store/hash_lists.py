"""The hash lists of a case, and which of its files they flag.

Hits are stored, so a flag needs neither the list's file nor a reference database that may have been unplugged.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from sqlite_utils import Database

Labels = dict[bytes, str | None]  # by SHA-256, what a list says of it; None where it says nothing

# Each SHA-256 that the case holds, of a file or of a picture inside one, at each place where it lies.
_PLACES = """
    SELECT sha256, id AS content_id, '' AS member FROM contents UNION ALL
    SELECT pictures.sha256, content_id, member FROM pictures JOIN parts ON picture_id = pictures.id
    JOIN contents ON contents.id = content_id WHERE pictures.sha256 != contents.sha256
"""
_FLAGGED = f"""
    FROM hash_hits AS hit CROSS JOIN ({_PLACES}) AS place ON place.sha256 = hit.sha256
    CROSS JOIN files ON files.content_id = place.content_id
"""


class Flag(StrEnum):
    """What a list says of the files that it names."""

    NOTABLE = "notable"
    KNOWN = "known"


@dataclass(frozen=True)
class HashList:
    name: str
    flag: Flag
    format: str
    entries: int | None  # None for a database that is looked up in place
    path: Path
    sha256: str | None  # of the list's file, unless it is looked up in place
    imported: str
    hits: int  # places in the evidence


@dataclass(frozen=True)
class Hit:
    """A list's entry for some content."""

    list_name: str
    flag: Flag
    label: str  # the file name or category that the list gives


@dataclass(frozen=True)
class FlaggedFile:
    path: Path
    member: str
    sha256: str
    hit: Hit


def create_tables(db: Database) -> None:
    db.execute(
        "CREATE TABLE hash_lists (name TEXT NOT NULL UNIQUE, flag TEXT NOT NULL, format TEXT NOT NULL,"
        " entries INTEGER, path BLOB NOT NULL, sha256 TEXT, imported TEXT NOT NULL, id INTEGER PRIMARY KEY)"
    )
    db.execute(
        "CREATE TABLE hash_entries (list INTEGER NOT NULL, is_pdq INTEGER NOT NULL, digest BLOB NOT NULL,"
        " label TEXT NOT NULL, PRIMARY KEY (list, is_pdq, digest)) WITHOUT ROWID"
    )
    db.execute("CREATE TABLE hash_checks (list INTEGER, sha256 BLOB, PRIMARY KEY (list, sha256)) WITHOUT ROWID")
    db.execute(
        "CREATE TABLE hash_hits (sha256 BLOB NOT NULL, list INTEGER NOT NULL, label TEXT NOT NULL,"
        " PRIMARY KEY (sha256, list)) WITHOUT ROWID"
    )


def next_list_id(db: Database) -> int:
    [(list_id,)] = db.execute("SELECT coalesce(max(id), 0) + 1 FROM hash_lists")
    return int(list_id)


def add_list(db: Database, list_id: int, new: HashList) -> None:
    row = [new.name, new.flag, new.format, new.entries, os.fsencode(new.path), new.sha256, new.imported, list_id]
    db.execute("INSERT INTO hash_lists VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def add_entries(db: Database, list_id: int, rows: Iterable[tuple[int, bool, bytes, str]]) -> int:
    """Rows are (entry's number, is PDQ, digest, label). Returns the number of entries."""
    db.execute("CREATE TEMP TABLE unsorted (number, is_pdq, digest, label)")
    db.conn.executemany("INSERT INTO unsorted VALUES (?, ?, ?, ?)", rows)
    db.execute(  # hashes come in random order, which would touch a different page of the table each time
        "INSERT OR IGNORE INTO hash_entries SELECT ?, is_pdq, digest, label FROM unsorted ORDER BY 2, 3, 4", [list_id]
    )
    [(count,)] = db.execute("SELECT coalesce(max(number), 0) FROM unsorted")
    db.execute("DROP TABLE unsorted")
    return int(count)


def remove_list(db: Database, list_id: int) -> None:
    for table in ("hash_entries", "hash_checks", "hash_hits"):
        db.execute(f"DELETE FROM {table} WHERE list = ?", [list_id])
    db.execute("DELETE FROM hash_lists WHERE id = ?", [list_id])


def lists(db: Database) -> dict[int, HashList]:
    n_hits = dict(db.execute(f"SELECT list, count(*) {_FLAGGED} GROUP BY list").fetchall())
    return {
        id: HashList(name, Flag(flag), format, entries, Path(os.fsdecode(path)), sha256, imported, n_hits.get(id, 0))
        for name, flag, format, entries, path, sha256, imported, id in db.execute(
            "SELECT * FROM hash_lists ORDER BY name"
        )
    }


def find_list(db: Database, name: str) -> int | None:
    return next((list_id for (list_id,) in db.execute("SELECT id FROM hash_lists WHERE name = ?", [name])), None)


def unchecked(db: Database, list_id: int) -> list[bytes]:
    """The SHA-256 of whatever has entered the case since it was last compared with this list."""
    return [
        sha256
        for (sha256,) in db.execute(
            "SELECT sha256 FROM contents UNION SELECT sha256 FROM pictures WHERE present"
            " EXCEPT SELECT sha256 FROM hash_checks WHERE list = ? ORDER BY 1",
            [list_id],
        )
    ]


def exact_label(db: Database, list_id: int, sha256: bytes) -> str | None:
    """The label of the entry that names this content by any of its hashes."""
    # A bare SHA-256 can pass for a PDQ hash, so those entries are tried too.
    query = """
        WITH own AS (SELECT md5, sha1 FROM contents WHERE sha256 = ?2 UNION ALL
                     SELECT md5, sha1 FROM pictures WHERE sha256 = ?2 LIMIT 1)
        SELECT label FROM own CROSS JOIN hash_entries
        WHERE list = ?1 AND is_pdq IN (0, 1) AND digest IN (?2, sha1, md5) LIMIT 1
    """
    return next((label for (label,) in db.execute(query, [list_id, sha256]).fetchall()), None)


def pdq_entries(db: Database, list_id: int) -> list[tuple[bytes, str]]:
    return db.execute("SELECT digest, label FROM hash_entries WHERE list = ? AND is_pdq = 1", [list_id]).fetchall()


def frames(db: Database, sha256: bytes) -> list[int]:
    """The ids of the pictures that these bytes hold as their own frames."""
    return [
        picture_id for (picture_id,) in db.execute("SELECT id FROM pictures WHERE sha256 = ? AND present", [sha256])
    ]


def record_checks(db: Database, list_id: int, labels: Labels) -> None:
    db.conn.executemany("INSERT OR IGNORE INTO hash_checks VALUES (?, ?)", ((list_id, sha256) for sha256 in labels))
    rows = ((sha256, list_id, label) for sha256, label in labels.items() if label is not None)
    db.conn.executemany("INSERT OR IGNORE INTO hash_hits VALUES (?, ?, ?)", rows)


def hits(db: Database, sha256: str) -> list[Hit]:
    query = "SELECT name, flag, label FROM hash_hits AS hit JOIN hash_lists ON id = list WHERE hit.sha256 = ?"
    return [Hit(name, Flag(flag), label) for name, flag, label in db.execute(query, [bytes.fromhex(sha256)])]


def picture_flags(db: Database) -> dict[int, Flag]:
    """A picture takes the flags of the files that hold it. Notable outranks known, so it is never hidden."""
    rows = db.execute(
        """
        WITH flagged AS (SELECT hit.sha256, flag FROM hash_hits AS hit JOIN hash_lists ON id = list)
        SELECT id, flag FROM flagged CROSS JOIN pictures USING (sha256) UNION
        SELECT picture_id, flag FROM flagged CROSS JOIN contents USING (sha256) CROSS JOIN parts ON content_id = id
        WHERE picture_id
        """
    )
    flags: dict[int, Flag] = {}
    for picture_id, flag in rows:
        if flags.get(picture_id) is not Flag.NOTABLE:
            flags[picture_id] = Flag(flag)
    return flags


def flagged_files(db: Database, flag: Flag | None) -> Iterator[FlaggedFile]:
    for root, path, member, sha256, name, listed_as, label in db.execute(
        f"SELECT sources.path, files.path, member, hit.sha256, hash_lists.name, flag, label {_FLAGGED}"
        " JOIN hash_lists ON hash_lists.id = list JOIN sources ON sources.id = source_id"
        " WHERE flag = coalesce(?, flag) ORDER BY 1, 2, 3, 5",
        [flag],
    ):
        place = Path(os.fsdecode(root), os.fsdecode(path))
        yield FlaggedFile(place, member, sha256.hex(), Hit(name, Flag(listed_as), label))
