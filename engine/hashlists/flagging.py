"""Bring hash lists into a case, and flag the files that they name."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from tiepoint.engine.errors import SettingError, StoppedError, UnreadableError
from tiepoint.engine.evidence.reasons import system_reason
from tiepoint.engine.hashlists.entries import Entry, Kind
from tiepoint.engine.hashlists.reading import read_list
from tiepoint.engine.jobs import count_jobs, in_order
from tiepoint.engine.progress import OnCount, Steps
from tiepoint.engine.reports.output import file_sha256
from tiepoint.engine.results import OnProgress, Picture, Progress
from tiepoint.engine.store import hash_lists as store
from tiepoint.engine.store import nsrl
from tiepoint.engine.store.audit import Action, now
from tiepoint.engine.store.hash_lists import Flag, FlaggedFile, HashList, Hit, Labels
from tiepoint.engine.text import plain

if TYPE_CHECKING:
    from tiepoint.engine.case import Case

_STRONGEST_FIRST = tuple(Kind)
_BATCH = 50_000  # hashes looked up at once; a database with no index on them is read through once for each batch


def import_list(
    case: "Case", path: str | Path, flag: Flag, name: str | None = None, progress: OnCount | None = None
) -> HashList:
    """Add a list in any known format and flag what it names. A list with one bad line is not added at all."""
    path, flag = Path(path).resolve(), Flag(flag)
    name = plain(name or path.name)
    try:
        list_id = _add(case, path, flag, name, progress)
        try:
            _compare(case, list_id, progress)  # outside the transaction, as PDQ can take hours
        except BaseException:
            remove_list(case, name)
            raise
    except UnreadableError as error:
        raise UnreadableError(f"Cannot import {path}. {error}") from error
    return store.lists(case.catalog.read())[list_id]


def remove_list(case: "Case", name: str) -> None:
    with case.catalog.write() as db:
        if not (list_id := store.find_list(db, name)):
            raise SettingError(f"The case has no list called {name!r}.")
        store.remove_list(db, list_id)
        case.catalog.log(Action.LIST_REMOVED, name=name)


def refresh(case: "Case", progress: OnProgress | None = None, stopped: Callable[[], bool] = lambda: False) -> None:
    """Compare what is new in the case with every list. What is out of reach waits, and counts as `behind`."""

    def on_count(done: int, total: int) -> None:
        if stopped():
            raise StoppedError
        if progress:
            progress(Progress("Comparing with hash lists", done, total))

    for list_id in store.lists(case.catalog.read()):
        with suppress(UnreadableError, StoppedError):
            _compare(case, list_id, on_count)


def lists(case: "Case") -> list[HashList]:
    return list(store.lists(case.catalog.read()).values())


def behind(case: "Case") -> dict[str, int]:
    """The lists that have yet to be compared with some of the case, and with how many hashes."""
    db = case.catalog.read()
    counts = {each.name: len(store.unchecked(db, list_id)) for list_id, each in store.lists(db).items()}
    return {name: count for name, count in counts.items() if count}


def flagged_files(case: "Case", flag: Flag | None = None) -> Iterator[FlaggedFile]:
    return store.flagged_files(case.catalog.read(), flag)


def picture_flags(case: "Case") -> dict[int, Flag]:
    """By picture id, for the flagged pictures only."""
    return store.picture_flags(case.catalog.read())


def hits_of(case: "Case", picture: Picture) -> list[Hit]:
    """The hits on a picture, and on the containers that hold it."""
    sha256s = dict.fromkeys([picture.sha256, *(location.file_sha256 for location in picture.locations)])
    return [hit for sha256 in sha256s for hit in store.hits(case.catalog.read(), sha256)]


def _add(case: "Case", path: Path, flag: Flag, name: str, progress: OnCount | None) -> int:
    with case.catalog.write() as db:
        if store.find_list(db, name):
            raise SettingError(f"The case already has a list called {name!r}. Remove it, or give this one a name.")
        list_id = store.next_list_id(db)
        try:
            with path.open("rb") as file:
                if file.peek().startswith(nsrl.MARK):
                    nsrl.labels(path, [])  # refuses any other database, even while the case is empty
                    format, sha256, count = nsrl.FORMAT, None, None
                else:
                    format, entries = read_list(file)
                    rows = _rows(_metered(entries, file, progress), flag)
                    sha256, count = file_sha256(path), store.add_entries(db, list_id, rows)
        except OSError as error:
            raise UnreadableError(f"{system_reason(error).capitalize()}.") from error
        case.catalog.log(
            Action.LIST_IMPORTED, name=name, flag=flag, format=format, entries=count, path=path, sha256=sha256
        )
        store.add_list(db, list_id, HashList(name, flag, format, count, path, sha256, now(), hits=0))
        return list_id


def _metered(entries: Iterable[Entry], file: BinaryIO, progress: OnCount | None) -> Iterator[Entry]:
    size = os.fstat(file.fileno()).st_size
    for number, entry in enumerate(entries):
        if progress and number % 10_000 == 0:
            progress(file.tell() // 1024, size // 1024 + 1)
        yield entry


def _rows(entries: Iterable[Entry], flag: Flag) -> Iterator[tuple[int, bool, bytes, str]]:
    for number, entry in enumerate(entries, 1):
        kinds = [kind for kind in _STRONGEST_FIRST if kind in entry.digests]
        # Known files get hidden, so a forged MD5 must not make one when the list gives a stronger hash.
        for kind in kinds[:1] if flag is Flag.KNOWN else kinds:
            yield number, kind is Kind.PDQ, entry.digests[kind], entry.label


def _compare(case: "Case", list_id: int, progress: OnCount | None) -> None:
    db = case.catalog.read()
    if not (sha256s := store.unchecked(db, list_id)):
        return
    hash_list, steps = store.lists(db)[list_id], Steps(len(sha256s), progress)
    for start in range(0, len(sha256s), _BATCH):
        batch = sha256s[start : start + _BATCH]
        if hash_list.format == nsrl.FORMAT:
            labels = nsrl.labels(hash_list.path, batch)
        else:
            labels = {sha256: store.exact_label(db, list_id, sha256) for sha256 in batch}
        if pdq_entries := store.pdq_entries(db, list_id):
            labels = _with_lookalikes(case, labels, pdq_entries, steps)
        else:
            steps.advance(len(batch))
        with case.catalog.write() as writer:
            store.record_checks(writer, list_id, labels)


def _with_lookalikes(case: "Case", exact: Labels, entries: Sequence[tuple[bytes, str]], steps: Steps) -> Labels:
    """A picture whose drive is unplugged is left out, and so stays to be checked."""
    from tiepoint.engine.hashlists.pdq import PIXELS, PdqList

    listed = PdqList(entries)

    def look_at(sha256: bytes) -> Labels:
        if exact[sha256] is not None:
            return {sha256: exact[sha256]}
        for picture in case.pictures(store.frames(case.catalog.read(), sha256)):
            if (rgb := case.pixels(picture, PIXELS)) is None:
                return {}
            if label := listed.label_of(rgb):
                return {sha256: label}
        return {sha256: None}

    return dict(item for found in steps.each(in_order(look_at, exact, count_jobs(None))) for item in found.items())
