"""The one door to a case. Every action that changes a case is logged here."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from threading import Event
from typing import Self

import platformdirs

from tiepoint.engine.arrays import Box, Pixels
from tiepoint.engine.proof import Proof
from tiepoint.engine.results import (
    Clones,
    Details,
    EvidenceFile,
    Group,
    Mark,
    OnProgress,
    Picture,
    QueryPicture,
    Review,
    Search,
    SearchSummary,
    Source,
    Status,
    UnreadFile,
    UnreadQuery,
)
from tiepoint.engine.tuning import Profile, Tuning

DEFAULT_TOP = 20
Query = str | Path | bytes | Picture | SearchSummary
Subject = Picture | SearchSummary  # a picture of the case, or the query of a search


def default_folder() -> Path:
    """Where the case lies that needs no set-up."""
    return platformdirs.user_data_path("tiepoint") / "default-case"


def is_case(folder: Path) -> bool:
    return (folder / "catalog.sqlite").is_file()


class Case:
    """A folder that holds an index of evidence and the work done on it. Any thread may call any method."""

    folder: Path
    read_only: bool

    def __init__(
        self, folder: str | Path | None = None, *, profile: Profile | None = None, read_only: bool = False
    ) -> None:
        """Open a case, making it if there is none (not when `read_only`). Raises `CaseBusyError` beside another writer."""
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop whatever is running, and let go of the case."""

    def details(self) -> Details: ...
    def set_details(
        self, *, number: str | None = None, title: str | None = None, examiner: str | None = None
    ) -> None: ...

    def add_source(self, folder: str | Path) -> Source:
        """Record a folder without reading it. One inside a source gives that source; one around sources absorbs them."""

    def index(
        self,
        *folders: str | Path,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: OnProgress | None = None,
        stop: Event | None = None,
    ) -> Status:
        """Add or rescan these folders, or every available source. After a stop, the next call resumes."""

    def sources(self) -> list[Source]: ...
    def rename_source(self, source_id: int, name: str) -> None: ...
    def relocate_source(self, source_id: int, folder: str | Path) -> None: ...
    def remove_source(self, source_id: int) -> None: ...
    def status(self) -> Status: ...
    def unread(self, source_id: int | None = None) -> Iterator[UnreadFile]:
        """Every file that gave no picture, by path: `status().unread` of them."""

    def unread_parts(self, source_id: int | None = None) -> Iterator[UnreadFile]:
        """What could not be read inside the files that are indexed."""

    def files(self, source_id: int | None = None) -> Iterator[EvidenceFile]: ...

    def picture_ids(self, source_id: int | None = None) -> Sequence[int]:
        """In the order of their paths. Hand a page of them to `pictures`."""

    def pictures(self, ids: Iterable[int]) -> list[Picture]: ...
    def thumbnail(self, subject: Subject | int) -> bytes:
        """A JPEG, which needs no evidence."""

    def pixels(self, subject: Subject, at_least: int | None = None) -> Pixels | None:
        """Upright RGB, at full size or reduced to about `at_least` pixels. None when the file is unplugged or changed."""

    def metadata(self, subject: Subject) -> dict[str, str] | None:
        """EXIF as text. None when the file is unplugged or changed."""

    def warm_up(self, progress: OnProgress | None = None) -> None:
        """Compile or load the kernels and start the decoder, so that the first search is quick."""

    def search(
        self,
        query: Query,
        *,
        name: str = "",
        region: Box | None = None,
        tuning: Tuning | None = None,
        top: int = DEFAULT_TOP,
    ) -> Search:
        """Search for one picture (the first, if the file holds several). Raises `UnreadableError`."""

    def search_all(
        self,
        queries: Iterable[Query],
        *,
        name: str = "",
        region: Box | None = None,
        tuning: Tuning | None = None,
        top: int = DEFAULT_TOP,
        jobs: int | None = None,
        stop: Event | None = None,
    ) -> Iterator[Search | UnreadQuery]:
        """Search for every picture in these files, folders and containers, on every core, yielding in order."""

    def rerank(self, search: SearchSummary, tuning: Tuning, *, top: int | None = None, keep: bool = False) -> Search:
        """Reorder with no extraction. With `keep`, the stored search takes the new tuning and matches."""

    def prove(self, subject: Subject, picture: Picture) -> Proof:
        """The geometry of one pair: a likeness result that was selected, or two members of a group."""

    def searches(self) -> list[SearchSummary]:
        """Oldest first."""

    def stored_search(self, search_id: int) -> Search:
        """With the matches that it found at the time, and today's locations and reviews."""

    def remove_search(self, search_id: int) -> None: ...

    def review(self, subject: Subject, picture: Picture) -> Review: ...
    def set_review(self, subject: Subject, picture: Picture, mark: Mark | None, note: str = "") -> None:
        """Kept by the content of the pair, so it outlives rescans and repeated searches."""

    def find_groups(
        self,
        *,
        between: tuple[Path, Path] | None = None,
        jobs: int | None = None,
        progress: OnProgress | None = None,
        stop: Event | None = None,
    ) -> list[Group]:
        """Test the pictures that are new since the last time, then give `groups`."""

    def groups(self, *, between: tuple[Path, Path] | None = None) -> list[Group]:
        """The families of copies among the pictures tested so far, largest first."""

    def find_clones(self, subject: Subject) -> Clones: ...
    def stored_clones(self) -> list[Clones]: ...
