"""The folders of evidence in a case, and the account of their files."""

import json
import os
from dataclasses import astuple
from datetime import datetime
from pathlib import Path

from sqlite_utils import Database

from tiepoint.engine.errors import SettingError
from tiepoint.engine.results import Source, Status
from tiepoint.engine.store import audit, seals
from tiepoint.engine.store.catalog import storable


def roots(db: Database) -> dict[int, Path]:
    return {
        source: Path(os.fsdecode(path)) for source, path in db.execute("SELECT id, path FROM sources ORDER BY path")
    }


def root(db: Database, source_id: int) -> Path:
    if (path := roots(db).get(source_id)) is None:
        raise SettingError(f"The case has no source number {source_id}.")
    return path


def add(db: Database, folder: Path) -> int:
    """It takes the folder's name, or as much of the path as tells it from the other sources."""
    taken = {name for (name,) in db.execute("SELECT name FROM sources")}
    names = (storable(str(Path(*folder.parts[-length:]))) for length in range(1, len(folder.parts) + 1))
    name = next((name for name in names if name not in taken), storable(str(folder)))
    return db.execute("INSERT INTO sources (name, path) VALUES (?, ?)", [name, os.fsencode(folder)]).lastrowid or 0


def rename(db: Database, source_id: int, name: str) -> None:
    db.execute("UPDATE sources SET name = ? WHERE id = ?", [storable(name), source_id])


def move(db: Database, source_id: int, folder: Path) -> None:
    db.execute("UPDATE sources SET path = ? WHERE id = ?", [os.fsencode(folder), source_id])


def absorb(db: Database, outer_id: int, inner_id: int, between: Path) -> None:
    """Hand the files of one source to another that lies around it, so that none is read again."""
    db.execute(
        "UPDATE files SET source_id = ?, path = CAST(? || path AS BLOB) WHERE source_id = ? AND length(path)",
        [outer_id, os.fsencode(between.as_posix() + "/"), inner_id],
    )
    remove(db, inner_id)


def remove(db: Database, source_id: int) -> None:
    db.execute("DELETE FROM files WHERE source_id = ?", [source_id])
    db.execute("DELETE FROM sources WHERE id = ?", [source_id])


def has_files(db: Database, source_id: int) -> bool:
    return bool(db.execute("SELECT 1 FROM files WHERE source_id = ? LIMIT 1", [source_id]).fetchall())


def is_sealed(db: Database, source_id: int) -> bool:
    """Whether the source's files are as they were when the last whole scan ended."""
    return bool(db.execute("SELECT 1 FROM sources WHERE id = ? AND tally IS NOT NULL", [source_id]).fetchall())


def seal(db: Database, source_id: int, *, whole: bool) -> tuple[Status, str]:
    """End a scan. The counts and the inventory hash of a whole one are kept until a file changes."""
    [(inventory,)] = db.execute("SELECT inventory FROM sources WHERE id = ?", [source_id])
    counts, inventory = tally(db, source_id), inventory or seals.inventory(db, source_id)
    if whole:
        update = "UPDATE sources SET scanned = ?, tally = ?, inventory = ? WHERE id = ?"
        db.execute(update, [audit.now(), json.dumps(astuple(counts)), inventory, source_id])
    return counts, inventory


def describe(db: Database) -> list[Source]:
    """In the order in which they were added."""
    sources = []
    for source, name, path, scanned in db.execute("SELECT id, name, path, scanned FROM sources").fetchall():
        folder, counts = Path(os.fsdecode(path)), tally(db, source)
        numbers = counts.files, counts.indexed, counts.waiting, counts.pictures
        when = scanned and datetime.fromisoformat(scanned)
        sources.append(Source(source, name, folder, *numbers, when, is_available(db, source)))
    return sources


def is_available(db: Database, source_id: int) -> bool:
    """An unplugged drive may leave an empty folder where it was mounted."""
    try:
        with os.scandir(root(db, source_id)) as entries:
            return any(entries) or not has_files(db, source_id)
    except OSError:
        return False


def status(db: Database) -> Status:
    tallies = [tally(db, source) for source in roots(db)]
    [(n_pictures,)] = db.execute("SELECT count(*) FROM pictures WHERE present")
    return Status(
        sum(counts.files for counts in tallies),
        sum(counts.indexed for counts in tallies),
        sum(counts.waiting for counts in tallies),
        n_pictures,
        sum(counts.unread_parts for counts in tallies),
    )


def count_files(db: Database) -> tuple[int, int]:
    """All the files of the case, and those that are waiting. It is quicker than `status`."""
    [counts] = db.execute("SELECT (SELECT count(*) FROM files), (SELECT count(*) FROM files WHERE state = 0)")
    return counts[0], counts[1]


def tally(db: Database, source_id: int) -> Status:
    [(kept,)] = db.execute("SELECT tally FROM sources WHERE id = ?", [source_id])
    if kept:
        return Status(*json.loads(kept))
    [of_files] = db.execute(
        "SELECT count(*), count(*) - count(reason), count(*) FILTER (WHERE state = 0) FROM files WHERE source_id = ?",
        [source_id],
    )
    [of_parts] = db.execute(
        "SELECT count(DISTINCT picture_id), count(parts.reason) FROM files JOIN parts USING (content_id)"
        " WHERE source_id = ? AND files.reason IS NULL",
        [source_id],
    )
    return Status(*of_files, *of_parts)
