"""Puts pictures into segments, and keeps the segments few."""

import json
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sqlite_utils import Database

from tiepoint.engine.codes import Tables
from tiepoint.engine.store import pictures, renewal, segment_files
from tiepoint.engine.store.catalog import Catalog
from tiepoint.engine.store.pictures import IN_LIST
from tiepoint.engine.store.segment_files import SegmentFile

SEGMENT_PICTURES = 16_384  # a segment is built in memory, at about 40 kB a picture
TIER_RATIO = 2  # a segment is merged into newcomers that it outnumbers by no more than this
TOLERATED_WASTE = 0.25  # the share of dead slots at which a segment is built again
IDS, ORDER = "catalog_ids", "catalog_order"  # the store's own arrays, beside the search tables


@dataclass(frozen=True)
class SegmentRecord:
    id: int
    n_slots: int
    n_live: int
    file: SegmentFile


def records(db: Database) -> list[SegmentRecord]:
    live = dict(db.execute("SELECT segment_id, count(*) FROM pictures WHERE present GROUP BY segment_id"))
    return [
        SegmentRecord(number, n_slots, live.get(number, 0), SegmentFile(name, json.loads(layout), crc32, stamp))
        for number, name, n_slots, layout, crc32, stamp in db.execute("SELECT * FROM segments ORDER BY id")
    ]


def members(db: Database, segment_id: int | None) -> list[int]:
    """The pictures of a segment, or with None those that are in none yet."""
    query = "SELECT id FROM pictures WHERE present AND segment_id IS ? AND NOT outdated ORDER BY id"
    return [number for (number,) in db.execute(query, [segment_id])]


def in_pieces(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + SEGMENT_PICTURES] for start in range(0, len(ids), SEGMENT_PICTURES))


def build(catalog: Catalog, ids: Sequence[int]) -> Tables:
    from tiepoint.engine.search.tables import build_tables

    numbers, hashes, codes = zip(*pictures.table_codes(catalog.read(), ids), strict=True)
    order = np.frombuffer(b"".join(sha256[:8] for sha256 in hashes), ">u8").astype(np.uint64)
    tables = build_tables(codes, catalog.profile) | {IDS: np.array(numbers, np.int64), ORDER: order}
    tables = {name: np.ascontiguousarray(array) for name, array in tables.items()}
    for array in tables.values():
        array.flags.writeable = False  # like a mapped one, so that a kernel is compiled only once
    return tables


class Shelver:
    """Writes a case's segments. `lock` is held by whatever changes them, or removes pictures."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.lock = threading.RLock()

    def shelve(self, tolerated_waste: float = TOLERATED_WASTE) -> None:
        """Put every picture that has no segment into one, together with the segments that are small or wasteful."""
        with self.lock, self._catalog.explaining_errors():
            with self._catalog.snapshot() as db:
                ids, merged = members(db, None), []
                for record in sorted(records(db), key=lambda record: record.n_live):
                    wasteful = record.n_slots - record.n_live > tolerated_waste * record.n_slots
                    if wasteful or (record.n_live < SEGMENT_PICTURES and record.n_live <= TIER_RATIO * len(ids)):
                        ids += members(db, record.id)
                        merged.append(record.id)
            if not renewal.is_due(self._catalog):  # today's tables cannot be built from the codes of other codebooks
                for piece in in_pieces(ids):
                    self._write(piece)
            if merged:
                self.discard(merged)
            names = {name for (name,) in self._catalog.read().execute("SELECT name FROM segments")}
            segment_files.sweep(self._catalog.folder, names)

    def discard(self, segment_ids: Sequence[int]) -> None:
        with self.lock, self._catalog.write() as db:
            listed = [json.dumps(segment_ids)]
            db.execute(f"UPDATE pictures SET segment_id = NULL WHERE present AND segment_id {IN_LIST}", listed)
            db.execute(f"DELETE FROM segments WHERE id {IN_LIST}", listed)
            pictures.next_generation(db)

    def restamp(self, segment_id: int, stamp: str) -> None:
        """A case that was copied has sound files with new times."""
        with self._catalog.write() as db:
            db.execute("UPDATE segments SET stamp = ? WHERE id = ?", [stamp, segment_id])

    def _write(self, ids: Sequence[int]) -> None:
        file = segment_files.save(self._catalog.folder, build(self._catalog, ids))
        with self._catalog.write() as db:
            row = [file.name, len(ids), json.dumps(file.layout), file.crc32, file.stamp]
            number = db.execute("INSERT INTO segments VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            db.execute(f"UPDATE pictures SET segment_id = ? WHERE id {IN_LIST}", [number, json.dumps(ids)])
            pictures.next_generation(db)
