"""Holds a source's folder against the catalog, to find the files that are new, changed or gone."""

import os
from collections.abc import Callable
from itertools import islice

from tiepoint.engine.errors import CaseError
from tiepoint.engine.evidence.walk import Entry, walk
from tiepoint.engine.progress import Meter
from tiepoint.engine.results import OnProgress
from tiepoint.engine.store import files, sources
from tiepoint.engine.store.catalog import Catalog, storable
from tiepoint.engine.store.files import Listed

STRIDE = 2000  # files between a look at the stop signal, a word of progress and a write
LATEST_NS = 2**63 - 1  # what SQLite can hold, 292 years either side of 1970


def scan(catalog: Catalog, source_id: int, progress: OnProgress | None, stopped: Callable[[], bool]) -> None:
    """Mark the new and changed files as waiting. Only a walk that reaches its end forgets files."""
    if stopped():
        return
    root = sources.root(catalog.read(), source_id)
    unseen, entries = files.listing(catalog.read(), source_id), map(_listed, walk(root))
    meter = Meter(progress, "Listing files", None)
    unopened: set[bytes] = set()
    while stride := list(islice(entries, STRIDE)):
        if changed := [file for file in stride if unseen.pop(file[0], None) != file]:
            with catalog.write() as db:
                files.enlist(db, source_id, changed)
        unopened.update(file[0] for file in stride if file[3])
        meter.advance(len(stride))
        if stopped():
            return
    require_available(catalog, source_id)
    if gone := [path for path in unseen if not _lies_below(path, unopened)]:
        with catalog.write() as db:
            files.forget(db, source_id, gone)


def require_available(catalog: Catalog, source_id: int) -> None:
    if not sources.is_available(catalog.read(), source_id):
        raise CaseError(
            f"{sources.root(catalog.read(), source_id)} is missing, empty or cannot be listed. The case has kept "
            "all that it knew. Plug the drive in, point the source at its new place, or remove the source."
        )


def _listed(entry: Entry) -> Listed:
    _, relative, n_bytes, modified_ns, reason = entry
    if not -LATEST_NS <= modified_ns <= LATEST_NS:
        modified_ns = LATEST_NS if modified_ns > 0 else -LATEST_NS
    return os.fsencode(relative), n_bytes, modified_ns, reason and storable(reason)


def _lies_below(path: bytes, folders: set[bytes]) -> bool:
    """A folder that cannot be listed today says nothing about the files that it held."""
    while path and folders:
        path = path.rpartition(b"/")[0]
        if path in folders:
            return True
    return False
