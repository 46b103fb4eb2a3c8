"""Gives each search a fixed view of the case, whatever indexing is doing meanwhile."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sqlite_utils import Database

from tiepoint.engine.arrays import Array
from tiepoint.engine.codes import PictureCodes, Segment, Tables
from tiepoint.engine.errors import CaseError
from tiepoint.engine.results import Coverage
from tiepoint.engine.store import pictures, renewal, segment_files, segments, sources
from tiepoint.engine.store.catalog import Catalog
from tiepoint.engine.store.segment_files import SegmentFile
from tiepoint.engine.store.segments import IDS, ORDER, SegmentRecord, Shelver

MOST_LOOSE_SEGMENTS = 4  # built in memory, one for each search made while indexing; more are built again as one
ALWAYS_SUMMED_PICTURES = 4096  # a case this small has its checksums tested at every opening, in about 20 ms


@dataclass(frozen=True, eq=False)
class ShelfAddress:
    """What another process needs to lay out the same shelf."""

    folder: Path
    generation: int
    segments: list[tuple[SegmentFile, Array]]  # each with its dead slots

    def open(self) -> "CaseShelf | None":
        """None if a segment has since been merged away."""
        laid_out = []
        for file, dead in self.segments:
            if not (loaded := segment_files.load(self.folder, file, thorough=False)):
                return None
            laid_out.append(_all_live(loaded[0]))
            laid_out[-1].live[dead] = False
        return CaseShelf(Catalog(self.folder, None, read_only=True), laid_out, self.generation, (0, 0))


class CaseShelf:
    """The `Shelf` of a case at one moment."""

    def __init__(self, catalog: Catalog, laid_out: Sequence[Segment], generation: int, files: tuple[int, int]) -> None:
        self._catalog = catalog
        self.address: ShelfAddress | None = None  # None while some segments are only in memory
        self.segments, self.generation = laid_out, generation
        self.ids: Array = np.concatenate([np.empty(0, np.int64), *(segment.pictures for segment in laid_out)])
        self.live: Array = np.concatenate([np.empty(0, bool), *(segment.live for segment in laid_out)])
        self.order: Array = np.concatenate([np.empty(0, np.uint64), *(segment.tables[ORDER] for segment in laid_out)])
        self.coverage = Coverage(int(self.live.sum()), *files)

    def codes(self, slot: int) -> PictureCodes:
        return pictures.codes(self._catalog.read(), int(self.ids[slot]))

    def slot_of(self, sha256: str, frame: int) -> int | None:
        picture = pictures.id_of(self._catalog.read(), sha256, frame)
        slots = np.flatnonzero((self.ids == picture) & self.live).tolist() if picture else []
        return slots[0] if slots else None


class Shelves:
    """Maps the saved segments, and builds in memory what they lack."""

    def __init__(self, catalog: Catalog, shelver: Shelver, indexing: threading.Lock) -> None:
        self._catalog, self._shelver, self._indexing = catalog, shelver, indexing
        self._lock = threading.Lock()
        self._latest: CaseShelf | None = None
        self._mapped: dict[int, Tables] = {}
        self._loose: list[Tables] = []

    def current(self) -> CaseShelf:
        with self._lock:
            if self._latest is None or self._latest.generation != pictures.generation(self._catalog.read()):
                renewal.require_none_due(self._catalog)
                if not (self._catalog.read_only or self._indexing.locked()):
                    with suppress(CaseError):  # on a full disk, what cannot be saved is still searched from memory
                        self._repair()
                with self._catalog.snapshot() as db:
                    self._latest = self._lay_out(db)
            return self._latest

    def release(self) -> None:
        """Unmap the files."""
        with self._lock:
            self._latest, self._mapped, self._loose = None, {}, []

    def _repair(self) -> None:
        """Build again the segments that are damaged, and those that an indexer was killed before writing."""
        with self._shelver.lock:
            saved = segments.records(self._catalog.read())
            stamps = self._map(saved)
            for record in saved:
                if record.id not in self._mapped:
                    self._shelver.discard([record.id])
                elif (stamp := stamps.get(record.id, record.file.stamp)) != record.file.stamp:
                    self._shelver.restamp(record.id, stamp)
            self._shelver.shelve()

    def _map(self, saved: Sequence[SegmentRecord]) -> dict[int, str]:
        """Have exactly the sound ones of these mapped. Returns the stamps of those that were not before."""
        thorough = sum(record.n_slots for record in saved) <= ALWAYS_SUMMED_PICTURES
        self._mapped = {record.id: self._mapped[record.id] for record in saved if record.id in self._mapped}
        stamps = {}
        for record in saved:
            if record.id not in self._mapped and (
                loaded := segment_files.load(self._catalog.folder, record.file, thorough=thorough)
            ):
                self._mapped[record.id], stamps[record.id] = loaded
        return stamps

    def _lay_out(self, db: Database) -> CaseShelf:
        saved = segments.records(db)
        self._map(saved)
        laid_out, lacking = [], segments.members(db, None)
        for record in saved:
            if (tables := self._mapped.get(record.id)) is None:
                lacking += segments.members(db, record.id)
            elif record.n_live == record.n_slots:
                laid_out.append(_all_live(tables))
            else:
                laid_out.append(Segment(tables[IDS], np.isin(tables[IDS], segments.members(db, record.id)), tables))
        laid_out += map(_all_live, self._in_memory(set(lacking)))
        shelf = CaseShelf(self._catalog, laid_out, pictures.generation(db), sources.count_files(db))
        if not lacking:
            files = (record.file for record in saved if record.id in self._mapped)
            mapped = [(file, np.flatnonzero(~segment.live)) for file, segment in zip(files, laid_out, strict=True)]
            shelf.address = ShelfAddress(self._catalog.folder, shelf.generation, mapped)
        return shelf

    def _in_memory(self, ids: set[int]) -> list[Tables]:
        kept = [tables for tables in self._loose if ids.issuperset(tables[IDS].tolist())]
        if len(kept) >= MOST_LOOSE_SEGMENTS + len(ids) // segments.SEGMENT_PICTURES:
            kept = []
        new = sorted(ids.difference(*(tables[IDS].tolist() for tables in kept)))
        self._loose = kept + [segments.build(self._catalog, piece) for piece in segments.in_pieces(new)]
        return self._loose


def _all_live(tables: Tables) -> Segment:
    return Segment(tables[IDS], np.ones(len(tables[IDS]), bool), tables)
