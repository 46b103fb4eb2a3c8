"""Stored searches, with their queries' bytes and their matches, and the clones that were found."""

import base64
import json
from collections.abc import Sequence
from dataclasses import asdict, astuple
from datetime import datetime
from typing import Any

import numpy as np
from sqlite_utils import Database

from tiepoint.engine.errors import CaseError
from tiepoint.engine.proof import Proof, Region, Relation
from tiepoint.engine.queries import QueryFile
from tiepoint.engine.results import Clones, Coverage, Match, Outcome, QueryPicture, Search, SearchSummary
from tiepoint.engine.store import pictures, reviews
from tiepoint.engine.tuning import Tuning

_SUMMARY = "SELECT id, query, region, tuning, top, created, coverage, outcome, n_verified FROM searches"
_ARRAYS = {  # of a region: the type and the columns of each
    "homography": ("<f8", 3),
    "query_points": ("<f4", 4),
    "match_points": ("<f4", 4),
    "query_outline": ("<f4", 2),
    "match_outline": ("<f4", 2),
}


def save(db: Database, search: Search, file: QueryFile, thumbnail: bytes) -> int:
    """Add a search whose id is 0, or replace the one with its id. Returns the id."""
    if search.id:
        _one(db, "SELECT id FROM searches", search.id)  # one that was removed meanwhile must not come back
    sha256 = bytes.fromhex(file.sha256)
    if not db.execute("SELECT 1 FROM query_files WHERE sha256 = ?", [sha256]).fetchall():
        db.execute("INSERT INTO query_files VALUES (?, ?)", [sha256, file.data])
    row = {
        "id": search.id or None,
        "query": json.dumps(asdict(search.query)),
        "identity": search.identity,
        "region": json.dumps(search.region),
        "tuning": json.dumps(search.tuning.to_json()),
        "top": search.top,
        "created": search.created.isoformat(),
        "coverage": json.dumps(astuple(search.coverage)),
        "outcome": search.outcome.value,
        "n_verified": search.n_verified,
        "file_sha256": sha256,
        "file_member": file.member,
        "file_frame": file.frame,
        "thumbnail": thumbnail,
    }
    insert = f"INSERT OR REPLACE INTO searches ({', '.join(row)}) VALUES (:{', :'.join(row)}) RETURNING id"
    [(search_id,)] = db.execute(insert, row)
    db.execute("DELETE FROM matches WHERE search_id = ?", [search_id])
    db.conn.executemany(
        "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        ((search_id, rank, *_match_row(match)) for rank, match in enumerate(search.matches)),
    )
    return int(search_id)


def summaries(db: Database) -> list[SearchSummary]:
    return [SearchSummary(*_summary_fields(*row)) for row in db.execute(f"{_SUMMARY} ORDER BY id")]


def load(db: Database, search_id: int) -> Search:
    summary = SearchSummary(*_summary_fields(*_one(db, _SUMMARY, search_id)))
    query = "SELECT picture_id, score, cues, relation, strength, regions FROM matches WHERE search_id = ? ORDER BY rank"
    rows = db.execute(query, [search_id]).fetchall()
    found = {picture.id: picture for picture in pictures.fetch(db, (row[0] for row in rows))}
    opinions = reviews.of(db, summary.identity, found.values())
    matches = tuple(
        Match(
            found[number], Proof(Relation(kind), strength, _regions(regions)), score, json.loads(cues), opinions[number]
        )
        for number, score, cues, kind, strength, regions in rows
        if number in found
    )
    return Search(**vars(summary), matches=matches)


def query_file(db: Database, search_id: int) -> QueryFile:
    query = "SELECT bytes, sha256, file_member, file_frame FROM searches JOIN query_files ON sha256 = file_sha256"
    data, sha256, member, frame = _one(db, query, search_id)
    return QueryFile(data, sha256.hex(), member, frame)


def thumbnail(db: Database, search_id: int) -> bytes:
    return bytes(_one(db, "SELECT thumbnail FROM searches", search_id)[0])


def remove(db: Database, search_id: int) -> None:
    [sha256] = _one(db, "SELECT file_sha256 FROM searches", search_id)
    db.execute("DELETE FROM searches WHERE id = ?", [search_id])
    db.execute("DELETE FROM matches WHERE search_id = ?", [search_id])
    db.execute(
        "DELETE FROM query_files WHERE sha256 = ? AND sha256 NOT IN (SELECT file_sha256 FROM searches)", [sha256]
    )


def save_clones(db: Database, clones: Clones) -> None:
    row = [clones.picture.identity, json.dumps(asdict(clones.picture)), _regions_text(clones.regions)]
    db.execute("INSERT OR REPLACE INTO clones VALUES (?, ?, ?)", row)


def load_clones(db: Database) -> list[Clones]:
    """Of the pictures and queries that are still in the case."""
    found = []
    for identity, text, regions in db.execute("SELECT * FROM clones ORDER BY rowid").fetchall():
        picture = _query_picture(text)
        rows = db.execute(f"{_SUMMARY} WHERE identity = ?", [identity]).fetchall()
        searches = (SearchSummary(*_summary_fields(*row)) for row in rows)
        if subject := pictures.find(db, picture.sha256, picture.frame) or next(searches, None):
            found.append(Clones(picture, _regions(regions), subject))
    return found


def _one(db: Database, query: str, search_id: int) -> Sequence[Any]:
    for row in db.execute(f"{query} WHERE id = ?", [search_id]).fetchall():
        return tuple(row)
    raise CaseError(f"The case has no search number {search_id}.")


def _summary_fields(
    search_id: int, query: str, region: str, tuning: str, top: int, created: str, coverage: str, outcome: str, n: int
) -> tuple[Any, ...]:
    box = json.loads(region)
    asked = _query_picture(query), box and tuple(box), Tuning.from_json(json.loads(tuning)), top
    return search_id, *asked, datetime.fromisoformat(created), Coverage(*json.loads(coverage)), Outcome(outcome), n


def _query_picture(text: str) -> QueryPicture:
    fields = json.loads(text)
    return QueryPicture(**fields | {"size": tuple(fields["size"])})


def _match_row(match: Match) -> tuple[object, ...]:
    evidence = match.relation.value, float(match.proof.strength), _regions_text(match.proof.regions)
    return match.picture.id, match.score, json.dumps(dict(match.cues)), *evidence


def _regions_text(regions: Sequence[Region]) -> str:
    return json.dumps(
        [
            {"agreement": float(region.agreement), "mirrored": bool(region.mirrored), "negative": bool(region.negative)}
            | {
                name: base64.b64encode(np.asarray(getattr(region, name), kind).tobytes()).decode()
                for name, (kind, _) in _ARRAYS.items()
            }
            for region in regions
        ]
    )


def _regions(text: str) -> tuple[Region, ...]:
    return tuple(
        Region(
            **fields
            | {
                name: np.frombuffer(base64.b64decode(fields[name]), kind).reshape(-1, columns)
                for name, (kind, columns) in _ARRAYS.items()
            }
        )
        for fields in json.loads(text)
    )
