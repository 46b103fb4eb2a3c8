"""The files of a case: which there are, which await reading, and what each gave."""

import os
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from sqlite_utils import Database

from tiepoint.engine.results import EvidenceFile, UnreadFile
from tiepoint.engine.store import pictures
from tiepoint.engine.store.catalog import Catalog, storable
from tiepoint.engine.store.readings import Part, Reading
from tiepoint.engine.store.sources import roots

NOT_READ_YET = "not read yet: index again to finish"
PAGE = 2000  # rows read at a time, so that no reader holds the catalog for long


class State(IntEnum):
    WAITING = 0  # the schema's index of waiting files relies on this number
    SETTLED = 1
    UNSETTLED = 2  # a rescan tries it again
    NEVER_OPENED = 3  # a link, a pipe, or a folder that cannot be listed


# A file as a walk finds it: its path below the source's folder, size, time, and any reason not to open it.
Listed = tuple[bytes, int, int, str | None]


class Waiting(NamedTuple):
    id: int
    path: bytes
    n_bytes: int


def listing(db: Database, source_id: int) -> dict[bytes, Listed]:
    """The files as the last walk found them, but that an unsettled one has a size which no walk will find."""
    query = (
        "SELECT path, CASE state WHEN ? THEN -1 ELSE n_bytes END, modified_ns, CASE state WHEN ? THEN reason END"
        " FROM files WHERE source_id = ?"
    )
    return {row[0]: row for row in db.execute(query, [State.UNSETTLED, State.NEVER_OPENED, source_id])}


def enlist(db: Database, source_id: int, listed: Iterable[Listed]) -> None:
    """Record new and changed files, as waiting unless there is a reason not to open them."""
    db.conn.executemany(
        "INSERT OR REPLACE INTO files (source_id, path, n_bytes, modified_ns, state, reason) VALUES (?, ?, ?, ?, ?, ?)",
        (
            (source_id, *file, State.NEVER_OPENED if reason else State.WAITING, reason or NOT_READ_YET)
            for *file, reason in listed
        ),
    )
    _changed(db, source_id)


def forget(db: Database, source_id: int, paths: Iterable[bytes]) -> None:
    db.conn.executemany("DELETE FROM files WHERE source_id = ? AND path = ?", ((source_id, path) for path in paths))
    _changed(db, source_id)


def waiting(catalog: Catalog, source_id: int) -> Iterator[Waiting]:
    query = "SELECT id, path, n_bytes FROM files WHERE state = 0 AND source_id = ? AND id > ? ORDER BY id"
    return map(Waiting._make, _paged(catalog, query, source_id, 0))


def record(db: Database, source_id: int, readings: Iterable[tuple[Waiting, Reading]]) -> None:
    for file, reading in readings:
        pictures.add(db, reading.pictures)
        content_id, settled, reason = _content(db, reading)
        db.execute(
            "UPDATE files SET state = ?, content_id = ?, reason = ? WHERE id = ?",
            [State.SETTLED if settled else State.UNSETTLED, content_id, reason, file.id],
        )
    _changed(db, source_id)


def sample(db: Database, source_id: int, count: int) -> list[tuple[bytes, int]]:
    """The paths and sizes of some files from all over a source."""
    query = (
        "SELECT path, n_bytes FROM files JOIN contents ON contents.id = content_id WHERE source_id = ?"
        " ORDER BY sha256 LIMIT ?"
    )
    return db.execute(query, [source_id, count]).fetchall()


def everything(catalog: Catalog, source_id: int | None) -> Iterator[EvidenceFile]:
    query = (
        "SELECT path, n_bytes, modified_ns, md5, sha1, sha256 FROM files LEFT JOIN contents ON contents.id = content_id"
        " WHERE source_id = ? AND path > ? ORDER BY path"
    )
    for source, path, (n_bytes, modified_ns, *digests) in _by_path(catalog, query, source_id):
        yield EvidenceFile(source, path, n_bytes, modified_ns, *(digest and digest.hex() for digest in digests))


def unread(catalog: Catalog, source_id: int | None) -> Iterator[UnreadFile]:
    query = "SELECT path, reason FROM files WHERE source_id = ? AND path > ? AND reason IS NOT NULL ORDER BY path"
    return (UnreadFile(source, path, "", reason) for source, path, (reason,) in _by_path(catalog, query, source_id))


def unread_parts(catalog: Catalog, source_id: int | None) -> Iterator[UnreadFile]:
    """What could not be read inside the files that are indexed."""
    query = (
        "SELECT path, content_id FROM files WHERE source_id = ? AND path > ? AND reason IS NULL"
        " AND content_id IN (SELECT content_id FROM parts WHERE picture_id IS NULL) ORDER BY path"
    )
    parts = "SELECT member, reason FROM parts WHERE content_id = ? AND picture_id IS NULL ORDER BY number"
    for source, path, content in _by_path(catalog, query, source_id):
        for member, reason in catalog.read().execute(parts, content).fetchall():
            yield UnreadFile(source, path, member, reason)


def _content(db: Database, reading: Reading) -> tuple[int | None, bool, str | None]:
    """Record what a file's bytes gave. Returns their id, whether that is final, and why there is no picture."""
    if reading.hashes is None:
        return None, reading.settled, _why_no_picture(reading.parts)
    digests = [bytes.fromhex(digest) for digest in (reading.hashes.sha256, reading.hashes.sha1, reading.hashes.md5)]
    known = db.execute("SELECT id, settled, reason FROM contents WHERE sha256 = ?", digests[:1]).fetchall()
    if known and (known[0][1] or not reading.parts):
        return known[0][0], known[0][1], known[0][2]
    reason = _why_no_picture(reading.parts)
    if known:  # a further try, whose outcome holds for every file that was read with these bytes
        content_id = known[0][0]
        db.execute("DELETE FROM parts WHERE content_id = ?", [content_id])
        db.execute("UPDATE contents SET settled = ?, reason = ? WHERE id = ?", [reading.settled, reason, content_id])
        db.execute("UPDATE files SET reason = ? WHERE content_id = ? AND state", [reason, content_id])
        db.execute("UPDATE sources SET tally = NULL, inventory = NULL")
    else:
        insert = "INSERT INTO contents (sha256, sha1, md5, settled, reason) VALUES (?, ?, ?, ?, ?)"
        content_id = db.execute(insert, [*digests, reading.settled, reason]).lastrowid
    for number, part in enumerate(reading.parts):
        picture = None if part.reason else pictures.id_of(db, part.sha256, part.frame)
        why = part.reason and storable(part.reason)
        db.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?)", [content_id, number, part.member, picture, why])
        db.execute("UPDATE pictures SET present = 1 WHERE id = ? AND NOT present", [picture])
    return content_id, reading.settled, reason


def _why_no_picture(parts: Sequence[Part]) -> str | None:
    """A file that gives none ends with a part that says why."""
    return storable(str(parts[-1].reason)) if all(part.reason for part in parts) else None


def _changed(db: Database, source_id: int) -> None:
    db.execute("UPDATE sources SET tally = NULL, inventory = NULL WHERE id = ?", [source_id])
    pictures.next_generation(db)


def _by_path(catalog: Catalog, query: str, source_id: int | None) -> Iterator[tuple[int, Path, Sequence[Any]]]:
    for source, root in roots(catalog.read()).items():
        if source_id in (None, source):
            # An empty text sorts before every blob, even the empty path of a folder that could not be listed.
            for path, *rest in _paged(catalog, query, source, ""):
                yield source, root / os.fsdecode(path), rest


def _paged(catalog: Catalog, query: str, source_id: int, after: object) -> Iterator[Any]:
    """The rows of a query that takes a source and the first column of the row before."""
    while rows := catalog.read().execute(f"{query} LIMIT {PAGE}", [source_id, after]).fetchall():
        yield from rows
        after = rows[-1][0]
