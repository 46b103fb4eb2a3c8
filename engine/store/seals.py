"""Digests of parts of the catalog. Written into the audit log, they let `verify` notice later edits to those parts."""

import hashlib

from sqlite_utils import Database


def inventory(db: Database, source_id: int) -> str:
    """Covers the path, size, time and hashes of each file of a source."""
    return _digest(
        db,
        "SELECT printf('%s %d %d %s %s %s', hex(path), n_bytes, modified_ns, hex(md5), hex(sha1), hex(sha256))"
        " FROM files LEFT JOIN contents ON contents.id = content_id WHERE source_id = ? ORDER BY path",
        source_id,
    )


def results(db: Database, search_id: int) -> str:
    """Covers what a stored search asked, and each match with its hashes, relation and geometry."""
    return _digest(
        db,
        "SELECT json_array(query, region, tuning, top, created, coverage, outcome, n_verified, hex(file_sha256)),"
        " -1 AS rank FROM searches WHERE id = ?1 UNION ALL"
        " SELECT json_array(hex(md5), hex(sha1), hex(sha256), frame, relation, regions), rank"
        " FROM matches LEFT JOIN pictures ON id = picture_id WHERE search_id = ?1 ORDER BY rank",
        search_id,
    )


def _digest(db: Database, query: str, subject: int) -> str:
    digest = hashlib.sha256()
    for row in db.execute(query, [subject]):
        digest.update(f"{row[0]}\n".encode())
    return digest.hexdigest()
