"""The few reads that workers make of a catalog. They use bare sqlite3, which starts in no time."""

import sqlite3
from pathlib import Path

CATALOG_NAME = "catalog.sqlite"
BUSY_SECONDS = 30


def connect(path: Path, *, read_only: bool) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS, check_same_thread=False)
    # Unlike a file opened read-only, this still lets SQLite recover after a kill.
    connection.execute(f"PRAGMA query_only = {read_only}")
    return connection


def has_content(connection: sqlite3.Connection, sha256: str) -> bool:
    """Whether all that a file with these bytes can give is in the catalog."""
    query = "SELECT 1 FROM contents WHERE sha256 = ? AND settled"
    return bool(connection.execute(query, [bytes.fromhex(sha256)]).fetchall())


def picture_id(connection: sqlite3.Connection, sha256: str, frame: int) -> int | None:
    query = "SELECT id FROM pictures WHERE sha256 = ? AND frame = ?"
    rows = connection.execute(query, [bytes.fromhex(sha256), frame]).fetchall()
    return rows[0][0] if rows else None
