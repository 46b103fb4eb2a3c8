"""The pictures of a case: their codes, and the places where they lie."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlite_utils import Database

from tiepoint.engine.codes import PictureCodes
from tiepoint.engine.errors import CaseError
from tiepoint.engine.results import Location, Picture
from tiepoint.engine.store.readings import NewPicture
from tiepoint.engine.store.sources import roots
from tiepoint.engine.text import placed

IN_LIST = "IN (SELECT value FROM json_each(?))"  # a list of any length as one parameter


def add(db: Database, pictures: Iterable[NewPicture]) -> None:
    """A picture is not present in the case until some file is known to hold it."""
    for hashes, frame, kind, truncated, codes in pictures:
        sha256, sha1, md5 = map(bytes.fromhex, (hashes.sha256, hashes.sha1, hashes.md5))
        changed = db.execute(
            "INSERT INTO pictures (sha256, frame, sha1, md5, format, width, height, truncated)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (sha256, frame) DO UPDATE"
            " SET outdated = 0, width = excluded.width, height = excluded.height WHERE outdated",
            [sha256, frame, sha1, md5, kind, *codes.size, truncated],
        )
        if changed.rowcount:
            row = [id_of(db, hashes.sha256, frame), codes.points, codes.likeness, codes.thumbnail]
            db.execute("INSERT OR REPLACE INTO codes VALUES (?, ?, ?, ?)", row)


def id_of(db: Database, sha256: str, frame: int) -> int | None:
    query = "SELECT id FROM pictures WHERE sha256 = ? AND frame = ?"
    return next((number for (number,) in db.execute(query, [bytes.fromhex(sha256), frame]).fetchall()), None)


def prune(db: Database) -> None:
    """Let go of what no file holds any more. A picture that a stored search shows keeps its row and thumbnail."""
    db.execute("DELETE FROM contents WHERE NOT EXISTS (SELECT 1 FROM files WHERE content_id = contents.id)")
    db.execute("DELETE FROM parts WHERE content_id NOT IN (SELECT id FROM contents)")
    db.execute(
        "UPDATE pictures SET present = 0, segment_id = NULL, linked = 0"
        " WHERE present AND NOT EXISTS (SELECT 1 FROM parts WHERE picture_id = pictures.id)"
    )
    absent = "(SELECT id FROM pictures WHERE NOT present)"
    db.execute(f"DELETE FROM links WHERE first_id IN {absent} OR second_id IN {absent}")
    unwanted = "(SELECT id FROM pictures WHERE NOT present EXCEPT SELECT picture_id FROM matches)"
    db.execute(f"DELETE FROM codes WHERE picture_id IN {unwanted}")
    db.execute(f"DELETE FROM pictures WHERE id IN {unwanted}")
    next_generation(db)


def generation(db: Database) -> int:
    """A number that changes whenever what a search would see does."""
    [(number,)] = db.execute("SELECT generation FROM details")
    return int(number)


def next_generation(db: Database) -> None:
    db.execute("UPDATE details SET generation = generation + 1")


def ids_by_path(db: Database, source_id: int | None, containing: str) -> list[int]:
    query = (
        "SELECT picture_id, path, member FROM files CROSS JOIN parts USING (content_id)"
        " WHERE source_id = ? AND picture_id IS NOT NULL ORDER BY path, number"
    )
    ids: dict[int, None] = {}
    wanted = containing.replace(os.sep, "/").casefold()  # SQLite's LIKE knows the case of ASCII only
    for source, root in roots(db).items():
        if source_id in (None, source):
            folder = root.as_posix()
            ids |= {
                picture: None
                for picture, path, member in db.execute(query, [source])
                if not wanted or wanted in placed(f"{folder}/{os.fsdecode(path)}", member).casefold()
            }
    return list(ids)


def fetch(db: Database, ids: Iterable[int]) -> list[Picture]:
    """In the order given, leaving out those that no longer exist."""
    wanted = [int(picture) for picture in ids]
    places = _locations(db, wanted)
    query = f"SELECT id, md5, sha1, sha256, frame, format, width, height, truncated FROM pictures WHERE id {IN_LIST}"
    found = {
        number: Picture(number, md5.hex(), sha1.hex(), sha256.hex(), frame, kind, (w, h), bool(cut), (*places[number],))
        for number, md5, sha1, sha256, frame, kind, w, h, cut in db.execute(query, [json.dumps(wanted)])
    }
    return [found[number] for number in wanted if number in found]


def find(db: Database, sha256: str, frame: int) -> Picture | None:
    """The picture with this content, if some file of the case holds it."""
    number = id_of(db, sha256, frame)
    return next((picture for picture in fetch(db, [number] if number else []) if picture.locations), None)


def codes(db: Database, number: int) -> PictureCodes:
    query = (
        "SELECT width, height, thumbnail, points, likeness FROM pictures JOIN codes ON picture_id = id"
        " WHERE id = ? AND NOT outdated"
    )
    for width, height, *blobs in db.execute(query, [number]).fetchall():
        return PictureCodes((width, height), *blobs)
    raise CaseError("That picture is no longer in the case, or is waiting to be indexed again.")


def thumbnail(db: Database, number: int) -> bytes:
    for (jpeg,) in db.execute("SELECT thumbnail FROM codes WHERE picture_id = ?", [number]).fetchall():
        return bytes(jpeg)
    raise CaseError("That picture is no longer in the case.")


def table_codes(db: Database, ids: Sequence[int]) -> list[tuple[int, bytes, PictureCodes]]:
    """The id, hash and codes of each picture, without the thumbnail, which search tables do not need."""
    rows = db.execute(
        "SELECT id, sha256, width, height, points, likeness FROM pictures JOIN codes ON picture_id = id"
        f" WHERE id {IN_LIST} ORDER BY sha256, frame",
        [json.dumps(ids)],
    )
    return [(number, sha256, PictureCodes((w, h), b"", *blobs)) for number, sha256, w, h, *blobs in rows]


def _locations(db: Database, ids: Sequence[int]) -> dict[int, list[Location]]:
    folders = roots(db)
    places = defaultdict(list)
    for picture, source, path, member, n_bytes, modified_ns, sha256 in db.execute(
        "SELECT picture_id, source_id, files.path, member, n_bytes, modified_ns, sha256 FROM parts"
        " CROSS JOIN contents ON contents.id = parts.content_id CROSS JOIN files USING (content_id)"
        f" CROSS JOIN sources ON sources.id = source_id WHERE picture_id {IN_LIST}"
        " ORDER BY sources.path, files.path, number",
        [json.dumps(ids)],
    ):
        where = folders[source] / os.fsdecode(path)
        places[picture].append(Location(source, where, member, n_bytes, modified_ns, sha256.hex()))
    return places
