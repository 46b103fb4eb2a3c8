"""The pairs of a case's pictures that were proved to be related, from which its groups are made."""

import json
from collections.abc import Iterable, Sequence

from sqlite_utils import Database

from tiepoint.engine.store.pictures import IN_LIST

Link = tuple[int, int, bytes]  # two picture ids, and what was found between them


def untested(db: Database) -> list[int]:
    return [number for (number,) in db.execute("SELECT id FROM pictures WHERE present AND NOT linked")]


def save(db: Database, tested: Sequence[int], found: Iterable[Link]) -> None:
    db.conn.executemany("INSERT OR REPLACE INTO links VALUES (?, ?, ?)", found)
    db.execute(f"UPDATE pictures SET linked = 1 WHERE present AND id {IN_LIST}", [json.dumps(tested)])


def load(db: Database) -> list[Link]:
    return db.execute("SELECT first_id, second_id, facts FROM links").fetchall()


def repeated(db: Database) -> list[int]:
    """The tested pictures that lie in more than one place."""
    query = (
        "SELECT picture_id FROM parts CROSS JOIN files USING (content_id)"
        " CROSS JOIN pictures ON pictures.id = picture_id WHERE linked GROUP BY picture_id HAVING count(*) > 1"
    )
    return [number for (number,) in db.execute(query)]
