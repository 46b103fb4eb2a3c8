"""What needs no case: comparing two pictures, finding the clones in one, and compiling the kernels."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from tiepoint.engine import analysis, queries
from tiepoint.engine.arrays import Array, Pixels
from tiepoint.engine.codes import DECODE_PIXELS, QUERY_DECODE_PIXELS, PictureCodes, Segment
from tiepoint.engine.jobs import count_jobs, in_order, one_thread_each
from tiepoint.engine.proof import Relation
from tiepoint.engine.queries import OpenQuery
from tiepoint.engine.results import Clones, Coverage, Location, Match, Picture, QueryPicture, Search, UnreadQuery
from tiepoint.engine.search import finder
from tiepoint.engine.search.ranking import rank
from tiepoint.engine.search.tables import build_tables
from tiepoint.engine.searching import outcome
from tiepoint.engine.tuning import Method, Profile, Tuning
from tiepoint.engine.workers import Workers

REHEARSED_STAGES = 5


@dataclass(frozen=True, eq=False)
class _LoneShelf:
    """A shelf of one picture."""

    picture: PictureCodes
    segments: Sequence[Segment]
    order: Array

    @classmethod
    def of(cls, picture: PictureCodes, profile: Profile) -> "_LoneShelf":
        tables = build_tables([picture], profile)
        for array in tables.values():
            array.flags.writeable = False  # like those of a case, so that a kernel is compiled only once
        return cls(picture, [Segment(np.zeros(1, np.int64), np.ones(1, bool), tables)], np.zeros(1, np.uint64))

    def codes(self, slot: int) -> PictureCodes:
        return self.picture


def compare(query: str | Path, other: str | Path) -> Search:
    """A search whose one match is `other`, with whatever geometry there is."""
    with Workers() as workers:
        first = queries.open_first(workers, query, "", QUERY_DECODE_PIXELS)
        second = queries.open_first(workers, other, "", DECODE_PIXELS)
    with one_thread_each:
        return _compare(first, second, Profile())


def clones(paths: Iterable[str | Path], *, jobs: int | None = None) -> Iterator[Clones | UnreadQuery]:
    """The repeated regions of every picture in these files and folders."""

    def examine(opened: OpenQuery | UnreadQuery) -> Clones | UnreadQuery:
        return clones_of(opened.picture, opened.rgb) if isinstance(opened, OpenQuery) else opened

    with Workers() as workers, one_thread_each:
        yield from in_order(examine, queries.open_files(workers, paths, "", QUERY_DECODE_PIXELS), count_jobs(jobs))


def clones_of(picture: QueryPicture, rgb: Pixels) -> Clones:
    from tiepoint.engine.search.clones import find_clones

    return Clones(picture, tuple(find_clones(rgb, picture.size)))


def rehearse(opened: OpenQuery, profile: Profile) -> Iterator[None]:
    """Run every kernel of indexing and searching once, which compiles it or loads it. Yields after each stage."""
    rgb, size = opened.rgb, opened.picture.size
    with one_thread_each:
        analysis.catalog_features(rgb)
        yield
        shelf = _LoneShelf.of(analysis.describe(rgb, size, profile), profile)
        yield
        query = analysis.describe_query(rgb, size, profile)
        yield
        proof = finder.prove(query, shelf.picture)
        yield
        rank({0: proof}, finder.find(query, shelf, profile).distances, shelf.order, Tuning(), 1)
        yield


def _compare(first: OpenQuery, second: OpenQuery, profile: Profile) -> Search:
    other = second.picture
    query = analysis.describe_query(first.rgb, first.picture.size, profile)
    shelf = _LoneShelf.of(analysis.describe(second.rgb, other.size, profile), profile)
    findings, proof = finder.find(query, shelf, profile), finder.prove(query, shelf.picture)
    if first.picture.identity == other.identity:
        proof = replace(proof, relation=Relation.IDENTICAL)
    [ranked] = rank({0: proof}, findings.distances, shelf.order, Tuning(), 1)

    status = os.stat(other.name)  # noqa: PTH116
    place = Location(0, Path(other.name), other.member, status.st_size, status.st_mtime_ns, second.file.sha256)
    picture = Picture(
        0, other.md5, other.sha1, other.sha256, other.frame, other.format, other.size, other.truncated, (place,)
    )
    match = Match(picture, proof, ranked.score, ranked.cues)
    answer = outcome(Method.COMBINED, int(match.verified), testable=findings.testable)
    created, coverage = datetime.now(UTC), Coverage(pictures=1, files=1, waiting=0)
    return Search(0, first.picture, None, Tuning(), 1, created, coverage, answer, int(match.verified), (match,))
