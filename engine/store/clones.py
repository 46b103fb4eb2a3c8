"""The pictures that were tested for clones, and what was found."""

import json
from dataclasses import asdict

from sqlite_utils import Database

from tiepoint.engine.results import Clones
from tiepoint.engine.store import pictures, regions, searches


def save(db: Database, clones: Clones) -> None:
    row = [clones.picture.identity, json.dumps(asdict(clones.picture)), regions.to_text(clones.regions)]
    db.execute("INSERT OR REPLACE INTO clones VALUES (?, ?, ?)", row)


def load(db: Database) -> list[Clones]:
    """Of the pictures and queries that are still in the case."""
    found = []
    for identity, described, geometry in db.execute("SELECT * FROM clones ORDER BY rowid").fetchall():
        picture = searches.query_picture(described)
        if subject := pictures.find(db, picture.sha256, picture.frame) or searches.first_for(db, identity):
            found.append(Clones(picture, regions.from_text(geometry), subject))
    return found
