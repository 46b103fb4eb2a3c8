"""Gets back the pixels of a case's pictures and queries, from the evidence or from what the case has kept."""

import weakref
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import cast

from tiepoint.engine import queries
from tiepoint.engine.evidence import items
from tiepoint.engine.queries import OpenQuery
from tiepoint.engine.results import Picture, QueryFile, SearchSummary, Subject, UnreadQuery
from tiepoint.engine.store import pictures, searches
from tiepoint.engine.store.catalog import Catalog
from tiepoint.engine.workers import Workers

Query = str | Path | bytes | Subject


class Originals:
    def __init__(self, catalog: Catalog, workers: Workers) -> None:
        self._catalog, self._workers = catalog, workers
        self._unstored: weakref.WeakKeyDictionary[SearchSummary, tuple[QueryFile, bytes]] = weakref.WeakKeyDictionary()

    def hold(self, search: SearchSummary, file: QueryFile, thumbnail: bytes) -> None:
        """Keep the query of a search that is not stored, for as long as anyone has that search."""
        self._unstored[search] = file, thumbnail

    def thumbnail(self, subject: Subject | int) -> bytes:
        if isinstance(subject, SearchSummary):
            return searches.thumbnail(self._catalog.read(), subject.id) if subject.id else self._unstored[subject][1]
        return pictures.thumbnail(self._catalog.read(), subject.id if isinstance(subject, Picture) else int(subject))

    def query_file(self, search: SearchSummary) -> QueryFile:
        return searches.query_file(self._catalog.read(), search.id) if search.id else self._unstored[search][0]

    def load(self, subject: Subject, pixels: int | None) -> items.Picture | None:
        """None if no file that holds the picture is there and unchanged."""
        if isinstance(subject, SearchSummary):
            return queries.from_case(self._workers, self.query_file(subject), pixels)
        return queries.from_evidence(self._workers, self._as_it_lies(subject), pixels)

    def open(self, query: Query, name: str, pixels: int | None) -> OpenQuery:
        if isinstance(query, SearchSummary):
            picture, file = query.query, self.query_file(query)
        elif isinstance(query, Picture):
            picture, file = queries.keep_picture(self._workers, self._as_it_lies(query), self.thumbnail(query))
        else:
            return queries.open_first(self._workers, query, name, pixels)
        return OpenQuery(picture, file, queries.from_case(self._workers, file, pixels).rgb)

    def open_all(
        self, given: Iterable[Query], name: str, pixels: int | None, jobs: int
    ) -> Iterator[OpenQuery | UnreadQuery]:
        for in_case, run in groupby(given, lambda query: isinstance(query, Subject)):
            if in_case:
                yield from (self.open(query, name, pixels) for query in run)
            else:
                yield from queries.open_files(
                    self._workers, cast(Iterable[str | Path | bytes], run), name, pixels, jobs
                )

    def _as_it_lies(self, picture: Picture) -> Picture:
        """With today's locations, as its source may have moved."""
        return pictures.find(self._catalog.read(), picture.sha256, picture.frame) or picture
