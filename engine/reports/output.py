"""What every export shares: progress, and a file that appears whole or not at all."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from tiepoint.engine.errors import TiepointError
from tiepoint.engine.evidence.reasons import system_reason
from tiepoint.engine.store import audit
from tiepoint.engine.store.lookups import CATALOG_NAME

if TYPE_CHECKING:
    from tiepoint.engine.case import Case


@contextmanager
def whole_file(out: Path) -> Iterator[Path]:
    """Give a draft, in a scratch folder beside `out`, that takes its place only if the block ends well."""
    try:
        with TemporaryDirectory(prefix=".tiepoint-", dir=out.parent) as scratch:
            draft = Path(scratch, "draft")
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(out)
    except OSError as error:
        raise TiepointError(f"Cannot write {out}: {system_reason(error)}.") from error


@contextmanager
def logged_export(case: "Case", out: Path, **facts: object) -> Iterator[Path]:
    """A `whole_file` outside the evidence, made from one state of the case, whose hash enters the audit log."""
    if case.read_only:
        raise TiepointError("This case is open read-only, so the export could not be recorded in its log.")
    case.check_export(out)
    if out.name.lower().startswith(CATALOG_NAME):
        raise TiepointError(f"A file called {out.name} is part of the case, so no export may take that name.")
    with whole_file(out) as draft:
        with (db := case.catalog.read()).atomic():
            as_of = audit.latest(db)
            yield draft
        facts |= {"path": str(out.resolve()), "sha256": file_sha256(draft), "as_of": as_of and as_of.number}
        case.catalog.log(audit.Action.EXPORTED, **facts)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
