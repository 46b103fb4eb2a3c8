"""Stored searches, with their queries' bytes and their matches."""

import json
from collections.abc import Sequence
from dataclasses import asdict, astuple
from datetime import datetime
from typing import Any

from sqlite_utils import Database

from tiepoint.engine.errors import CaseError
from tiepoint.engine.proof import Proof, Relation
from tiepoint.engine.results import Coverage, Match, Outcome, QueryFile, QueryPicture, Search, SearchSummary
from tiepoint.engine.store import pictures, regions, reviews
from tiepoint.engine.tuning import Tuning

_SUMMARY = "SELECT id, query, region, tuning, top, created, coverage, outcome, n_verified FROM searches"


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
    insert = f"INSERT OR REPLACE INTO searches ({', '.join(row)}) VALUES (:{', :'.join(row)})"
    search_id = int(db.execute(insert, row).lastrowid or 0)
    db.execute("DELETE FROM matches WHERE search_id = ?", [search_id])
    db.conn.executemany(
        "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        ((search_id, rank, *_match_row(match)) for rank, match in enumerate(search.matches)),
    )
    return search_id


def summaries(db: Database) -> list[SearchSummary]:
    return [SearchSummary(*_summary_fields(*row)) for row in db.execute(f"{_SUMMARY} ORDER BY id")]


def first_for(db: Database, identity: str) -> SearchSummary | None:
    rows = db.execute(f"{_SUMMARY} WHERE identity = ? ORDER BY id LIMIT 1", [identity]).fetchall()
    return SearchSummary(*_summary_fields(*rows[0])) if rows else None


def load(db: Database, search_id: int) -> Search:
    summary = SearchSummary(*_summary_fields(*_one(db, _SUMMARY, search_id)))
    query = "SELECT picture_id, score, cues, relation, strength, regions FROM matches WHERE search_id = ? ORDER BY rank"
    rows = db.execute(query, [search_id]).fetchall()
    found = {picture.id: picture for picture in pictures.fetch(db, (row[0] for row in rows))}
    opinions = reviews.of(db, summary.identity, found.values())
    matches = tuple(
        Match(
            found[number],
            Proof(Relation(kind), strength, regions.from_text(geometry)),
            score,
            json.loads(cues),
            opinions[number],
        )
        for number, score, cues, kind, strength, geometry in rows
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


def _one(db: Database, query: str, search_id: int) -> Sequence[Any]:
    for row in db.execute(f"{query} WHERE id = ?", [search_id]).fetchall():
        return tuple(row)
    raise CaseError(f"The case has no search number {search_id}.")


def _summary_fields(
    search_id: int, query: str, region: str, tuning: str, top: int, created: str, coverage: str, outcome: str, n: int
) -> tuple[Any, ...]:
    box = json.loads(region)
    asked = query_picture(query), box and tuple(box), Tuning.from_json(json.loads(tuning)), top
    return search_id, *asked, datetime.fromisoformat(created), Coverage(*json.loads(coverage)), Outcome(outcome), n


def query_picture(text: str) -> QueryPicture:
    fields = json.loads(text)
    return QueryPicture(**fields | {"size": tuple(fields["size"])})


def _match_row(match: Match) -> tuple[object, ...]:
    evidence = match.relation.value, float(match.proof.strength), regions.to_text(match.proof.regions)
    return match.picture.id, match.score, json.dumps(dict(match.cues)), *evidence
