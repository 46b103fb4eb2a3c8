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


class Memory:
    """What a worker need not analyse: all that is in the catalog, or on its way there from the worker's batch."""

    def __init__(self, catalog: Path | None) -> None:
        self._connection = catalog and connect(catalog, read_only=True)
        self.analysed: set[tuple[str, int]] = set()

    def has_content(self, sha256: str) -> bool:
        """Whether all that a file with these bytes can give is in the catalog."""
        return self._finds("SELECT 1 FROM contents WHERE sha256 = ? AND settled", bytes.fromhex(sha256))

    def has_picture(self, sha256: str, frame: int = 0) -> bool:
        query = "SELECT 1 FROM pictures WHERE sha256 = ? AND frame = ? AND NOT outdated"
        return (sha256, frame) in self.analysed or self._finds(query, bytes.fromhex(sha256), frame)

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _finds(self, query: str, *values: object) -> bool:
        return bool(self._connection and self._connection.execute(query, values).fetchall())
