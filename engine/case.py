"""The one door to a case."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import platformdirs

from tiepoint.engine import folders, grouping, queries, sample
from tiepoint.engine.arrays import Box, Pixels
from tiepoint.engine.codes import QUERY_DECODE_PIXELS
from tiepoint.engine.errors import SettingError, UnreadableError
from tiepoint.engine.indexing.indexer import Indexer
from tiepoint.engine.jobs import count_jobs
from tiepoint.engine.originals import Originals, Query
from tiepoint.engine.progress import Meter, OnCount
from tiepoint.engine.proof import Proof
from tiepoint.engine.reports.options import ReportOptions
from tiepoint.engine.results import (
    Clones,
    Details,
    EvidenceFile,
    Group,
    Mark,
    OnProgress,
    Picture,
    Review,
    Search,
    SearchSummary,
    Source,
    Status,
    Subject,
    UnreadFile,
    UnreadQuery,
)
from tiepoint.engine.running import RunningJobs
from tiepoint.engine.store import audit, clones, files, pictures, renewal, reviews, searches, sources
from tiepoint.engine.store.audit import Action
from tiepoint.engine.store.catalog import Catalog, storable
from tiepoint.engine.store.lookups import CATALOG_NAME
from tiepoint.engine.store.segments import Shelver
from tiepoint.engine.store.shelves import Shelves
from tiepoint.engine.tuning import Profile, Tuning
from tiepoint.engine.workers import Workers

if TYPE_CHECKING:
    from tiepoint.engine.reports.repeat import Repetition
    from tiepoint.engine.searching import Searcher
    from tiepoint.engine.verification import Verification

DEFAULT_TOP = 20
METADATA_PIXELS = 1  # metadata comes with a decode, so ask for the cheapest


def default_folder() -> Path:
    """Where the case lies that needs no set-up."""
    return platformdirs.user_data_path("tiepoint") / "default-case"


def is_case(folder: Path) -> bool:
    return (folder / CATALOG_NAME).is_file()


class Case:
    """A folder that holds an index of evidence and the work done on it. Any thread may call any method.

    Opening makes the case if there is none. One process may write to a case, and others get `CaseBusyError`;
    any number may open it `read_only` meanwhile, and their searches are not stored.
    """

    def __init__(
        self, folder: str | Path | None = None, *, profile: Profile | None = None, read_only: bool = False
    ) -> None:
        self.folder = (default_folder() if folder is None else Path(folder)).absolute()
        self.read_only = read_only
        self.catalog = Catalog(self.folder, profile, read_only=read_only)
        self._jobs = RunningJobs()
        self._workers = Workers()
        self._indexing = threading.Lock()
        self._shelver = Shelver(self.catalog)
        self._shelves = Shelves(self.catalog, self._shelver, self._indexing)
        self._originals = Originals(self.catalog, self._workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop whatever is running, and let go of the case."""
        self._workers.close()
        self._jobs.stop_all()
        vars(self).pop("_searcher", None)
        self._shelves.release()
        self.catalog.close()

    def details(self) -> Details:
        return self.catalog.details()

    def set_details(self, *, number: str | None = None, title: str | None = None, examiner: str | None = None) -> None:
        self.catalog.set_details(number=number, title=title, examiner=examiner)

    # Evidence

    def add_source(self, folder: str | Path) -> Source:
        """Record a folder, unread. One inside a source gives that source; one around sources absorbs them."""
        path = folders.evidence_folder(folder, self.folder)
        source_id = folders.add(self.catalog, path, lambda: folders.between_scans(self._indexing))
        return next(source for source in self.sources() if source.id == source_id)

    def index(
        self,
        *evidence: str | Path,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: OnProgress | None = None,
        stop: threading.Event | None = None,
    ) -> Status:
        """Add or rescan these folders, or every available source. After a stop, the next call resumes.

        A case that was indexed with other codebooks has all its available sources analysed again.
        """
        from tiepoint.engine.hashlists import flagging

        paths, n_jobs = [folders.evidence_folder(folder, self.folder) for folder in evidence], count_jobs(jobs)
        with self._jobs.running(stop) as stopped, self._indexing:
            asked = [folders.add(self.catalog, path) for path in paths]
            db, renewing = self.catalog.read(), renewal.is_due(self.catalog)
            source_ids = [
                source
                for source in sources.roots(db)
                if source in asked or ((renewing or not paths) and sources.is_available(db, source))
            ]
            if renewing and source_ids:
                renewal.begin(self.catalog)
            Indexer(self.catalog, self._shelver, n_jobs, scheduler, progress, stopped).run(source_ids)
            flagging.refresh(self, progress, stopped)
            return self.status()

    def sources(self) -> list[Source]:
        with self.catalog.snapshot() as db:
            return sources.describe(db)

    def rename_source(self, source_id: int, name: str) -> None:
        folders.rename(self.catalog, source_id, name)

    def relocate_source(self, source_id: int, folder: str | Path) -> None:
        """Point a source at the place where its drive has come back. Nothing is analysed again."""
        with folders.between_scans(self._indexing):
            folders.relocate(self.catalog, source_id, folders.evidence_folder(folder, self.folder))

    def remove_source(self, source_id: int) -> None:
        """Erase its pictures from the case, but for those that a stored search shows."""
        with self._jobs.running(), folders.between_scans(self._indexing), self._shelver.lock:
            folders.remove(self.catalog, source_id)
            self._shelver.shelve(tolerated_waste=0)
            self.catalog.shrink()

    def status(self) -> Status:
        with self.catalog.snapshot() as db:
            return sources.status(db)

    def unread(self, source_id: int | None = None) -> Iterator[UnreadFile]:
        """Every file that gave no picture, by path: `status().unread` of them."""
        return files.unread(self.catalog, source_id)

    def unread_parts(self, source_id: int | None = None) -> Iterator[UnreadFile]:
        """What could not be read inside the files that are indexed."""
        return files.unread_parts(self.catalog, source_id)

    def files(self, source_id: int | None = None) -> Iterator[EvidenceFile]:
        return files.everything(self.catalog, source_id)

    def check_export(self, path: str | Path) -> None:
        """Raise `CaseError` if writing there would write to evidence."""
        folders.check_export(self.catalog, Path(path))

    # Pictures

    def picture_ids(self, source_id: int | None = None, containing: str = "") -> list[int]:
        """By path, those with a path or member that holds the text in any case. Hand a page of them to `pictures`."""
        with self.catalog.snapshot() as db:
            return pictures.ids_by_path(db, source_id, containing)

    def pictures(self, ids: Iterable[int]) -> list[Picture]:
        with self.catalog.snapshot() as db:
            return pictures.fetch(db, ids)

    def thumbnail(self, subject: Subject | int) -> bytes:
        """A JPEG, which needs no evidence."""
        return self._originals.thumbnail(subject)

    def pixels(self, subject: Subject, at_least: int | None = None) -> Pixels | None:
        """Upright RGB, at full size or reduced to about `at_least` pixels. None if the file is unplugged or changed."""
        loaded = self._originals.load(subject, at_least)
        return loaded.rgb if loaded else None

    def metadata(self, subject: Subject) -> dict[str, str] | None:
        """EXIF as text. None if the file is unplugged or changed."""
        loaded = self._originals.load(subject, METADATA_PIXELS)
        return loaded.exif if loaded else None

    # Searches

    def warm_up(self, progress: OnProgress | None = None) -> None:
        """Compile or load the kernels and start a decoder, so that the first search is quick."""
        from tiepoint.engine.standalone import REHEARSED_STAGES, rehearse

        with self._jobs.running():
            meter = Meter(progress, "Preparing the search", REHEARSED_STAGES + 1)
            opened = queries.open_first(self._workers, sample.QUERIES[0], "", QUERY_DECODE_PIXELS)
            for _ in self._workers.stream(rehearse, opened, self.catalog.profile):  # compiling here would hold the GIL
                meter.advance(1)
            list(rehearse(opened, self.catalog.profile))
            if not renewal.is_due(self.catalog):
                self._shelves.current()
            meter.advance(1)

    def search(
        self,
        query: Query,
        *,
        name: str = "",
        region: Box | None = None,
        tuning: Tuning | None = None,
        top: int = DEFAULT_TOP,
        keep: bool = True,
    ) -> Search:
        """Search for one picture: a file's first, one of the case, or the query of an earlier search.

        Every verified match is listed, and `top` others. Repeating a stored search with its own region replaces it.
        """
        with self._jobs.running():
            return self._searcher.search(query, name, region, tuning or Tuning(), _checked(top), keep=keep)

    def search_all(
        self,
        queries: Iterable[Query],
        *,
        name: str = "",
        region: Box | None = None,
        tuning: Tuning | None = None,
        top: int = DEFAULT_TOP,
        jobs: int | None = None,
        stop: threading.Event | None = None,
    ) -> Iterator[Search | UnreadQuery]:
        """Search for every picture in these files, folders and containers, on every core, yielding in order."""
        given = [queries] if isinstance(queries, str | Path | bytes) else queries
        results = self._searcher.search_all(given, name, region, tuning or Tuning(), _checked(top), count_jobs(jobs))
        return self._jobs.stepping(results, stop)

    def rerank(self, search: SearchSummary, tuning: Tuning, *, top: int | None = None, keep: bool = False) -> Search:
        """Reorder from what the search measured. With `keep`, the stored search takes the new tuning and matches."""
        with self._jobs.running():
            return self._searcher.rerank(search, tuning, search.top if top is None else _checked(top), keep=keep)

    def prove(self, subject: Subject, picture: Picture) -> Proof:
        """The geometry of one pair: a likeness result that was selected, or two members of a group."""
        with self._jobs.running():
            return self._searcher.prove(subject, picture)

    def searches(self) -> list[SearchSummary]:
        """Oldest first."""
        return searches.summaries(self.catalog.read())

    def stored_search(self, search_id: int) -> Search:
        """With the matches that it found at the time, and today's locations and reviews."""
        with self.catalog.snapshot() as db:
            return searches.load(db, search_id)

    def remove_search(self, search_id: int) -> None:
        with self.catalog.write() as db:
            searches.remove(db, search_id)
            self.catalog.log(Action.SEARCH_REMOVED, search=search_id)

    def review(self, subject: Subject, picture: Picture) -> Review:
        return reviews.of(self.catalog.read(), subject.identity, [picture])[picture.id]

    def set_review(self, subject: Subject, picture: Picture, mark: Mark | None, note: str = "") -> None:
        """Kept by the content of the pair, either way round, so it outlives rescans and repeated searches."""
        (first, second), review = reviews.pair(subject.identity, picture), Review(mark and Mark(mark), storable(note))
        with self.catalog.write() as db:
            reviews.save(db, first, second, review)
            self.catalog.log(Action.REVIEWED, first=first, second=second, mark=review.mark, note=review.note)

    # Without a query

    def find_groups(
        self,
        *,
        between: tuple[Path, Path] | None = None,
        jobs: int | None = None,
        progress: OnProgress | None = None,
        stop: threading.Event | None = None,
    ) -> list[Group]:
        """Test the pictures that are new since the last time, then give `groups`."""
        with self._jobs.running(stop) as stopped:
            wanted = grouping.spanning(self.catalog, between)
            grouping.link_new_pictures(self.catalog, self._shelves.current(), count_jobs(jobs), progress, stopped)
            return list(filter(wanted, grouping.groups(self.catalog)))

    def groups(self, *, between: tuple[Path, Path] | None = None) -> list[Group]:
        """The families of copies among the pictures tested so far, largest first. A rejected pair ties nothing."""
        return list(filter(grouping.spanning(self.catalog, between), grouping.groups(self.catalog)))

    def find_clones(self, subject: Subject) -> Clones:
        """The regions that a picture repeats. The answer is stored, even if it is "none"."""
        from tiepoint.engine.standalone import clones_of

        with self._jobs.running():
            picture = subject.query if isinstance(subject, SearchSummary) else queries.as_query(subject)
            if (rgb := self.pixels(subject, QUERY_DECODE_PIXELS)) is None:
                raise UnreadableError(f"{picture.name} is unplugged or has changed. Clones need the file itself.")
            found = replace(clones_of(picture, rgb), subject=subject)
            if not self.read_only:
                with self.catalog.write() as db:
                    clones.save(db, found)
                    self.catalog.log(Action.CLONES_SOUGHT, picture=subject.identity, found=len(found.regions))
            return found

    def stored_clones(self) -> list[Clones]:
        with self.catalog.snapshot() as db:
            return clones.load(db)

    # The record

    def report(self, out: str | Path, options: ReportOptions | None = None, progress: OnCount | None = None) -> Path:
        """Write the searches, groups and clones as HTML, PDF, CSV or JSON, according to the suffix."""
        from tiepoint.engine.reports.export import write_report

        return write_report(self, out, options, progress)

    def verify(self, report: str | Path | None = None, progress: OnCount | None = None) -> "Verification":
        """Hash the evidence again and check the log, and with `report` that the file is one this case exported."""
        from tiepoint.engine.verification import verify

        return verify(self, report, progress)

    def repeat(
        self, report: str | Path, progress: OnCount | None = None, *, queries: Path | None = None
    ) -> "Repetition":
        """Run the searches of a JSON report again, and say what differs."""
        from tiepoint.engine.reports.repeat import repeat

        return repeat(self, report, progress, queries=queries)

    def log(self) -> list[audit.LogEntry]:
        """Every action on the case, oldest first."""
        return list(audit.entries(self.catalog.read()))

    @cached_property
    def _searcher(self) -> "Searcher":
        from tiepoint.engine.searching import Searcher  # numba and OpenCV load only when something is searched for

        return Searcher(self.catalog, self._shelves, self._originals)


def _checked(top: int) -> int:
    if top < 0:
        raise SettingError(f"The number of unverified matches must be 0 or more, not {top}.")
    return top
