"""Check that the evidence, the audit log, the catalog and a report are as they were recorded."""

import mmap
import os
import stat
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

from tiepoint.engine.case import Case
from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence.items import Hashes
from tiepoint.engine.evidence.reasons import system_reason
from tiepoint.engine.evidence.walk import walk
from tiepoint.engine.jobs import count_jobs, in_order
from tiepoint.engine.progress import OnCount, Steps
from tiepoint.engine.reports.output import file_sha256
from tiepoint.engine.results import EvidenceFile, Source
from tiepoint.engine.store import audit, consistency
from tiepoint.engine.wording import counted

_CHUNK_BYTES = 1 << 20


class Trouble(StrEnum):
    """The kinds of problem."""

    CHANGED = "changed"
    MISSING = "missing"
    ADDED = "added"
    UNREADABLE = "unreadable"
    LOG = "log"
    CATALOG = "catalog"
    REPORT = "report"


@dataclass(frozen=True)
class Problem:
    kind: Trouble
    subject: str
    explanation: str


@dataclass(frozen=True)
class Verification:
    n_hashed: int
    n_unhashed: int  # files that are no pictures or containers; only their size and time were recorded
    n_entries: int
    problems: list[Problem]

    @property
    def intact(self) -> bool:
        return not self.problems

    @property
    def summary(self) -> str:
        kinds = Counter(problem.kind for problem in self.problems)
        listed = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
        verdict = "Nothing has changed." if self.intact else f"{counted(kinds.total(), 'problem')} found: {listed}."
        others = f" {counted(self.n_unhashed, 'other')} by size and time," if self.n_unhashed else ""
        entries = counted(self.n_entries, "log entry", "log entries")
        return f"{verdict} Checked {counted(self.n_hashed, 'file')} by hash,{others} and {entries}."


def verify(case: Case, report: str | Path | None = None, progress: OnCount | None = None) -> Verification:
    """With `report`, also check that the file is one that this case exported, and that the log still leads to it."""
    with case.catalog.snapshot() as db:
        n_entries, broken = db["audit"].count, audit.first_break(db)
        if broken:
            problems = [Problem(Trouble.LOG, "The audit log", broken)]
        else:
            problems = [Problem(Trouble.CATALOG, *found) for found in consistency.contradictions(db)]
            problems += _report_problems(case, Path(report)) if report else []

    sources, n_checked = case.sources(), Counter[bool]()
    steps = Steps(sum(source.files for source in sources if source.available), progress)
    for source in sources:
        if not source.available:
            explanation = f"The folder is unplugged or empty, so its {counted(source.files, 'file')} went unchecked."
            problems.append(Problem(Trouble.MISSING, str(source.path), explanation))
            continue
        checks = in_order(lambda file: (file, _file_problem(file)), case.files(source.id), count_jobs(None))
        for file, problem in steps.each(checks):
            n_checked[file.sha256 is not None] += 1
            problems += [problem] if problem else []
        problems += _added_files(case, source)

    result = Verification(n_checked[True], n_checked[False], n_entries, problems)
    if not case.read_only and not broken:
        case.catalog.log(audit.Action.VERIFIED, intact=result.intact, summary=result.summary)
    return result


def _file_problem(file: EvidenceFile) -> Problem | None:
    problem = partial(Problem, subject=str(file.path))
    try:
        status = file.path.lstat()
        if not stat.S_ISREG(status.st_mode):  # a link or a pipe was listed with no size, and is never opened
            return problem(Trouble.CHANGED, explanation="It is no longer an ordinary file.") if file.n_bytes else None
        if status.st_size != file.n_bytes:
            return problem(Trouble.CHANGED, explanation=f"It had {file.n_bytes:,} bytes and has {status.st_size:,}.")
        if file.sha256 is None:
            same = status.st_mtime_ns == file.modified_ns
            return None if same else problem(Trouble.CHANGED, explanation="Its time of last change is different.")
        with file.path.open("rb") as stream:
            now = Hashes.of(iter(partial(stream.read, _CHUNK_BYTES), b""))
    except (FileNotFoundError, NotADirectoryError):
        return problem(Trouble.MISSING, explanation="It is no longer there.")
    except OSError as error:
        return problem(Trouble.UNREADABLE, explanation=f"It cannot be read: {system_reason(error)}.")
    for name in ("sha256", "sha1", "md5"):
        if (before := getattr(file, name)) != (after := getattr(now, name)):
            return problem(Trouble.CHANGED, explanation=f"Its {name.upper()} was {before} and is {after}.")
    return None


def _added_files(case: Case, source: Source) -> Iterator[Problem]:
    db = case.catalog.read()
    for entry in walk(source.path):
        if not consistency.has_file(db, source.id, os.fsencode(entry.relative)):
            yield Problem(Trouble.ADDED, entry.path, "The last scan did not list it.")


def _report_problems(case: Case, report: Path) -> Iterator[Problem]:
    """A forged log can name a real report, but cannot reproduce the hash that is printed inside it."""
    try:
        sha256 = file_sha256(report)
    except OSError as error:
        raise UnreadableError(f"Cannot read {report}: {system_reason(error)}.") from error
    hashes, exported = {}, None
    for entry in audit.entries(case.catalog.read()):
        hashes[entry.number] = entry.hash
        if entry.action == audit.Action.EXPORTED and entry.facts["sha256"] == sha256:
            exported = entry.facts
    if exported is None:
        explanation = "The log records no export of this file. It was altered, is another case's, or the log was cut."
        yield Problem(Trouble.REPORT, str(report), explanation)
    elif exported["what"] == "report":
        with report.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content.find(hashes.get(exported["as_of"], audit.ORIGIN).encode()) < 0:
                yield Problem(Trouble.LOG, "The audit log", f"It was rewritten: {report} carries another hash for it.")
