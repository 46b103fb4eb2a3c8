"""The rules for evidence folders: each file is in one source, and nothing is written among them."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from tiepoint.engine.errors import CaseError, SettingError
from tiepoint.engine.store import files, pictures, seals, sources
from tiepoint.engine.store.audit import Action
from tiepoint.engine.store.catalog import Catalog

RELOCATION_SAMPLE = 50  # files looked for at a source's new place; most of them must be there


def path_within(inner: Path, outer: Path) -> Path | None:
    """The way from `outer` down to `inner`, however the two are spelled, linked or mounted."""
    inner = Path(os.path.realpath(inner))
    for ancestor in (inner, *inner.parents):
        if ancestor == outer or (ancestor.exists() and outer.exists() and ancestor.samefile(outer)):
            return inner.relative_to(ancestor)
    return None


def evidence_folder(folder: str | Path, case_folder: Path) -> Path:
    """The folder's real path, if it can be evidence for that case. It may be asked before the case is made."""
    path = Path(os.path.realpath(folder))
    if not os.fspath(folder) or not os.path.isdir(path):  # noqa: PTH112 (pathlib's raises if a parent is shut)
        problem = "is a file; give the folder that holds it" if os.path.lexists(path) else "does not exist"
        raise CaseError(f"The evidence folder {folder} {problem}.")
    if path_within(case_folder, path) is not None:
        raise CaseError(
            f"The case in {case_folder} lies inside {path}, and Tiepoint never writes to evidence. "
            "Keep the case somewhere else."
        )
    return path


@contextmanager
def between_scans(indexing: threading.Lock) -> Iterator[None]:
    """For changes that would pull a source from under the indexer."""
    if not indexing.acquire(blocking=False):
        raise CaseError("The case is being indexed. Stop that or let it finish, then try again.")
    try:
        yield
    finally:
        indexing.release()


def add(catalog: Catalog, folder: Path, absorbing: Callable[[], AbstractContextManager[None]] = nullcontext) -> int:
    """A folder inside a source is that source. One around sources takes their place, within `absorbing`."""
    with catalog.write() as db:
        roots = sources.roots(db)
        for source_id, root in roots.items():
            if path_within(folder, root) is not None:
                return source_id
        added = sources.add(db, folder)
        absorbed = {source: way for source, root in roots.items() if (way := path_within(root, folder)) is not None}
        for source_id, way in absorbed.items():
            with absorbing():
                sources.absorb(db, added, source_id, way)
            catalog.log(Action.SOURCE_REMOVED, source=source_id, root=roots[source_id], absorbed_by=added)
        catalog.log(Action.SOURCE_ADDED, source=added, root=folder, inventory=seals.inventory(db, added))
        return added


def rename(catalog: Catalog, source_id: int, name: str) -> None:
    if not name.strip():
        raise SettingError("A source needs a name.")
    with catalog.write() as db:
        root = sources.root(db, source_id)
        sources.rename(db, source_id, name.strip())
        catalog.log(Action.SOURCE_CHANGED, source=source_id, root=root, name=name.strip())


def relocate(catalog: Catalog, source_id: int, folder: Path) -> None:
    with catalog.write() as db:
        before = sources.root(db, source_id)
        for other, root in sources.roots(db).items():
            if other != source_id and (path_within(folder, root) or path_within(root, folder)):
                raise CaseError(f"{folder} overlaps {root}, which is a source already. Remove that one first.")
        sample = files.sample(db, source_id, RELOCATION_SAMPLE)
        found = sum(_has_size(folder / os.fsdecode(path), n_bytes) for path, n_bytes in sample)
        if 2 * found < len(sample):
            raise CaseError(f"{folder} does not hold the files of {before}. Choose the folder that took its place.")
        sources.move(db, source_id, folder)
        catalog.log(Action.SOURCE_CHANGED, source=source_id, root=folder, moved_from=before)


def remove(catalog: Catalog, source_id: int) -> None:
    with catalog.write() as db:
        root = sources.root(db, source_id)
        sources.remove(db, source_id)
        pictures.prune(db)
        catalog.log(Action.SOURCE_REMOVED, source=source_id, root=root)


def check_export(catalog: Catalog, path: Path) -> None:
    for root in sources.roots(catalog.read()).values():
        if path_within(path, root) is not None:
            raise CaseError(f"{path} lies inside the evidence in {root}, which is never written to. Save it elsewhere.")


def _has_size(path: Path, n_bytes: int) -> bool:
    return path.is_file() and path.stat().st_size == n_bytes
