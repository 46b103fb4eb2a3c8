"""Runs searches on a case, stores them, and keeps what was measured at hand for the sliders."""

import threading
from collections import OrderedDict
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import chain, islice

from tiepoint.engine import analysis, queries
from tiepoint.engine.arrays import Box, Pixels, Size
from tiepoint.engine.codes import QUERY_DECODE_PIXELS
from tiepoint.engine.errors import SettingError
from tiepoint.engine.jobs import in_order, one_thread_each
from tiepoint.engine.originals import Originals, Query
from tiepoint.engine.proof import Proof, Relation
from tiepoint.engine.queries import OpenQuery
from tiepoint.engine.results import (
    Match,
    Outcome,
    Picture,
    QueryFile,
    QueryPicture,
    Search,
    SearchSummary,
    Subject,
    UnreadQuery,
)
from tiepoint.engine.search import finder
from tiepoint.engine.search.ranking import rank
from tiepoint.engine.shelf_workers import ShelfWorkers
from tiepoint.engine.store import pictures, renewal, reviews, seals, searches
from tiepoint.engine.store.audit import Action
from tiepoint.engine.store.catalog import Catalog
from tiepoint.engine.store.shelves import CaseShelf, Shelves
from tiepoint.engine.tuning import Method, Profile, Tuning

REMEMBERED_SEARCHES = 6  # each holds about 30 bytes for every picture of the case
SEARCHES_A_DECODER = 3  # decoding a query takes at most a third of the time that searching for it does
MANY_QUERIES = 32  # repay the second that it takes to start workers
LIKENESS_ONLY = Proof(Relation.SIMILAR)


@dataclass(frozen=True, eq=False)
class _Measured:
    """All of a search that no tuning changes."""

    picture: QueryPicture
    file: QueryFile
    region: Box | None
    thumbnail: bytes
    query: analysis.Query | None  # None if it stayed in a worker
    shelf: CaseShelf
    findings: finder.Findings
    created: datetime


def outcome(method: Method, n_verified: int, *, testable: bool) -> Outcome:
    if method is not Method.COMBINED:
        return Outcome.LIKENESS_ONLY
    if n_verified:
        return Outcome.FOUND
    return Outcome.NO_COPY if testable else Outcome.TOO_LITTLE_DETAIL


class Searcher:
    """Any thread may use it."""

    def __init__(self, catalog: Catalog, shelves: Shelves, originals: Originals) -> None:
        self._catalog, self._shelves, self._originals = catalog, shelves, originals
        self._lock = threading.Lock()
        self._recent: OrderedDict[object, _Measured] = OrderedDict()

    def search(self, query: Query, name: str, region: Box | None, tuning: Tuning, top: int, *, keep: bool) -> Search:
        measured = self._measure(self._originals.open(query, name, _pixels_for(region)), region)
        again = query.id if isinstance(query, SearchSummary) and query.region == measured.region and keep else 0
        return self._conclude(measured, self._rank(measured, tuning, top, again), Action.SEARCHED if keep else None)

    def search_all(
        self,
        given: Iterable[Query],
        name: str,
        region: Box | None,
        tuning: Tuning,
        top: int,
        jobs: int,
    ) -> Generator[Search | UnreadQuery, None, None]:
        def run(opened: OpenQuery | UnreadQuery) -> tuple[_Measured, Search] | UnreadQuery:
            if isinstance(opened, UnreadQuery):
                return opened
            try:
                measured = self._measure(opened, region, workers if many else None)
            except SettingError as error:  # the region may fit some of the pictures and miss others
                return UnreadQuery(opened.picture.name, opened.picture.member, str(error))
            return measured, self._rank(measured, tuning, top, 0)

        opened = self._originals.open_all(given, name, _pixels_for(region), -(-jobs // SEARCHES_A_DECODER))
        first = list(islice(opened, 0 if region or jobs == 1 else MANY_QUERIES))  # a region's picture may be huge
        many, opened = len(first) == MANY_QUERIES, chain(first, opened)
        with ShelfWorkers(jobs) as workers, closing(in_order(run, opened, jobs)) as results:
            for result in results:
                yield result if isinstance(result, UnreadQuery) else self._conclude(*result, Action.SEARCHED)

    def rerank(self, search: SearchSummary, tuning: Tuning, top: int, *, keep: bool) -> Search:
        measured = self._remembered(search) or self._measure(
            self._originals.open(search, "", _pixels_for(search.region)), search.region
        )
        reranked = self._rank(measured, tuning, top, search.id)
        return self._conclude(measured, reranked, Action.SEARCH_TUNED if keep and search.id else None)

    def prove(self, subject: Subject, picture: Picture) -> Proof:
        renewal.require_none_due(self._catalog)
        region = subject.region if isinstance(subject, SearchSummary) else None
        measured = self._remembered(subject) if isinstance(subject, SearchSummary) else None
        with one_thread_each:
            if not (query := measured and measured.query):
                opened = self._originals.open(subject, "", _pixels_for(region))
                query = analysis.describe_query(opened.rgb, opened.picture.size, self._catalog.profile, region)
            proof = finder.prove(query, pictures.codes(self._catalog.read(), picture.id))
        identical = subject.identity == picture.identity and region is None
        return replace(proof, relation=Relation.IDENTICAL) if identical else proof

    def _measure(self, opened: OpenQuery, region: Box | None, workers: ShelfWorkers | None = None) -> _Measured:
        picture, shelf = opened.picture, self._shelves.current()
        region = region and queries.fitted(region, picture.size)
        if workers:
            query, findings = None, workers.call(_findings, shelf, opened.rgb, picture.size, self._catalog.profile)
        else:
            with one_thread_each:
                query = analysis.describe_query(opened.rgb, picture.size, self._catalog.profile, region)
                findings = finder.find(query, shelf, self._catalog.profile)
        if region is None and (slot := shelf.slot_of(picture.sha256, picture.frame)) is not None:
            proof = replace(findings.proofs.get(slot, Proof(Relation.IDENTICAL)), relation=Relation.IDENTICAL)
            findings = replace(findings, proofs=findings.proofs | {slot: proof})
        now = datetime.now(UTC).replace(microsecond=0)
        return _Measured(picture, opened.file, region, analysis.thumbnail(opened.rgb), query, shelf, findings, now)

    def _remembered(self, search: SearchSummary) -> _Measured | None:
        with self._lock:
            return self._recent.get(_key(search))

    def _rank(self, measured: _Measured, tuning: Tuning, top: int, search_id: int) -> Search:
        findings, shelf = measured.findings, measured.shelf
        ranked = rank(findings.proofs, findings.distances, shelf.order, tuning, top)
        by_id = {int(shelf.ids[each.slot]): each for each in ranked}
        with self._catalog.snapshot() as db:
            found = {picture.id: picture for picture in pictures.fetch(db, by_id) if picture.locations}
            opinions = reviews.of(db, measured.picture.identity, found.values())
        matches = tuple(
            Match(found[number], findings.proofs.get(each.slot, LIKENESS_ONLY), each.score, each.cues, opinions[number])
            for number, each in by_id.items()
            if number in found
        )
        n_verified = sum(match.verified for match in matches)
        answer = outcome(tuning.method, n_verified, testable=findings.testable)
        asked = measured.picture, measured.region, tuning, top
        return Search(search_id, *asked, measured.created, shelf.coverage, answer, n_verified, matches)

    def _conclude(self, measured: _Measured, search: Search, action: Action | None) -> Search:
        """Remember a search, and store it if there is an action to log it as."""
        if action and not self._catalog.read_only:
            with self._catalog.write() as db:
                search = replace(search, id=searches.save(db, search, measured.file, measured.thumbnail))
                self._catalog.log(
                    action,
                    search=search.id,
                    query=search.query.name,
                    member=search.query.member,
                    sha256=measured.file.sha256,
                    region=search.region,
                    top=search.top,
                    tuning=search.tuning.to_json(),
                    verified=search.n_verified,
                    results=seals.results(db, search.id),
                )
        if not search.id:
            self._originals.hold(search, measured.file, measured.thumbnail)
        with self._lock:
            self._recent[_key(search)] = measured
            self._recent.move_to_end(_key(search))
            if len(self._recent) > REMEMBERED_SEARCHES:
                self._recent.popitem(last=False)
        return search


def _findings(shelf: CaseShelf, rgb: Pixels, size: Size, profile: Profile) -> finder.Findings:
    return finder.find(analysis.describe_query(rgb, size, profile), shelf, profile)


def _key(search: SearchSummary) -> object:
    return search.id, search.query, search.region


def _pixels_for(region: Box | None) -> int | None:
    """A region's keypoints are taken at its own scale, so it needs every pixel."""
    return None if region else QUERY_DECODE_PIXELS
