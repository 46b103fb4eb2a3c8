"""Bring hash lists into a case, and flag the files that they name."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from tiepoint.engine.errors import SettingError, UnreadableError
from tiepoint.engine.evidence.reasons import system_reason
from tiepoint.engine.hashlists.entries import Entry, Kind
from tiepoint.engine.hashlists.reading import read_list
from tiepoint.engine.reports.output import OnCount, Steps, file_sha256
from tiepoint.engine.results import Picture
from tiepoint.engine.store import hash_lists as store
from tiepoint.engine.store.audit import Action
from tiepoint.engine.store.hash_lists import Flag, FlaggedFile, HashList, Hit
from tiepoint.engine.text import plain

if TYPE_CHECKING:
    from tiepoint.engine.case import Case

NSRL = "NSRL RDS v3"
_SQLITE_MARK = b"SQLite format 3\0"
_BATCH = 50_000  # hashes looked up at once; a database with no index on them is read through once for each batch


def import_list(
    case: "Case", path: str | Path, flag: Flag, name: str | None = None, progress: OnCount | None = None
) -> HashList:
    """Add a list in any known format and flag what it names. A list with one bad line is not added at all."""
    path, flag = Path(path).resolve(), Flag(flag)
    name = plain(name or path.name)
    with case.catalog.write() as db:
        if store.find_list(db, name):
            raise SettingError(f"The case already has a list called {name!r}. Remove it, or give this one a name.")
        try:
            list_id = _add(case, path, flag, name, progress)
            _compare(case, list_id, store.lists(db)[list_id], progress)
        except (OSError, UnreadableError) as error:
            reason = f"{system_reason(error).capitalize()}." if isinstance(error, OSError) else error
            raise UnreadableError(f"Cannot import {path}. {reason}") from error
        added = store.lists(db)[list_id]
        case.catalog.log(Action.LIST_IMPORTED, **vars(added))
    return added


def remove_list(case: "Case", name: str) -> None:
    with case.catalog.write() as db:
        if not (list_id := store.find_list(db, name)):
            raise SettingError(f"The case has no list called {name!r}.")
        store.remove_list(db, list_id)
        case.catalog.log(Action.LIST_REMOVED, name=name)


def refresh(case: "Case") -> None:
    """Compare what is new in the case with every list. One that is out of reach waits, and counts as `behind`."""
    for list_id, hash_list in store.lists(case.catalog.read()).items():
        with suppress(UnreadableError):
            _compare(case, list_id, hash_list, None)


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
    with case.catalog.write() as db, path.open("rb") as file:
        if file.peek().startswith(_SQLITE_MARK):
            store.nsrl_labels(path, [])  # refuses any other database, even while the case is empty
            return store.add_list(db, name, flag, NSRL, path, None)
        format, entries = read_list(file)
        list_id = store.add_list(db, name, flag, format, path, file_sha256(path))
        count = 0

        def rows() -> Iterator[tuple[bool, bytes, str]]:
            nonlocal count
            for entry in _metered(entries, file, progress):
                count += 1
                yield from ((kind is Kind.PDQ, entry.digests[kind], entry.label) for kind in _kinds_used(entry, flag))

        store.add_entries(db, list_id, rows())
        store.set_entry_count(db, list_id, count)
        return list_id


def _metered(entries: Iterable[Entry], file: BinaryIO, progress: OnCount | None) -> Iterator[Entry]:
    size = os.fstat(file.fileno()).st_size
    for number, entry in enumerate(entries):
        if progress and number % 10_000 == 0:
            progress(file.tell() // 1024, size // 1024 + 1)
        yield entry


def _kinds_used(entry: Entry, flag: Flag) -> list[Kind]:
    """Known files get hidden, so a forged MD5 must not make one when the list gives a stronger hash."""
    kinds = [kind for kind in Kind if kind in entry.digests]
    return kinds[:1] if flag is Flag.KNOWN else kinds


def _compare(case: "Case", list_id: int, hash_list: HashList, progress: OnCount | None) -> None:
    sha256s = store.unchecked(case.catalog.read(), list_id)
    if not sha256s:
        return
    steps = Steps(len(sha256s), progress)
    look_up = _looker(case, list_id, hash_list, steps)
    for start in range(0, len(sha256s), _BATCH):
        batch = sha256s[start : start + _BATCH]
        labels = look_up(batch)
        with case.catalog.write() as db:
            store.record_checks(db, list_id, batch, labels)


def _looker(
    case: "Case", list_id: int, hash_list: HashList, steps: Steps
) -> Callable[[Sequence[bytes]], dict[bytes, str]]:
    """A function from hashes of the case to the labels of those that the list names."""
    if hash_list.format == NSRL:
        return lambda batch: store.nsrl_labels(hash_list.path, list(steps.each(batch)))
    db, perceptual = case.catalog.read(), None
    if pdq_entries := store.pdq_entries(db, list_id):
        from tiepoint.engine.hashlists.pdq import PdqList

        perceptual = PdqList(pdq_entries)

    def label_of(sha256: bytes) -> str | None:
        label = store.exact_label(db, list_id, sha256)
        return perceptual.label_of(store.thumbnails(db, sha256)) if label is None and perceptual else label

    return lambda batch: {sha256: label for sha256 in steps.each(batch) if (label := label_of(sha256)) is not None}
