"""The checks that a second examiner would make: verify, repeat, read the log, and self-test."""

import json
import re
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.dialogs.export import written
from tiepoint.app.gui.dialogs.prompts import choose_file, choose_target
from tiepoint.app.gui.dialogs.task import Result, TaskDialog
from tiepoint.app.gui.state.session import Session
from tiepoint.engine.progress import OnCount
from tiepoint.engine.store.audit import LogEntry
from tiepoint.engine.text import plain
from tiepoint.engine.wording import counted

_HASH = re.compile("[0-9a-f]{64}")


def verify(parent: QWidget, session: Session) -> None:
    def work(advance: OnCount) -> Result:
        found = session.case.verify(progress=advance)
        rows = [(problem.subject, problem.explanation) for problem in found.problems]
        title = "The case is intact" if found.intact else "The case did not pass the check"
        return Result(found.intact, title, found.summary, {"What": 380, "Finding": 380}, rows)

    TaskDialog(parent, session, "Verifying the case", work).open()


def repeat(parent: QWidget, session: Session) -> None:
    report = choose_file(parent, "Repeat a Report's Searches", "JSON reports (*.json)")
    if report is None:
        return

    def work(advance: OnCount) -> Result:
        found = session.case.repeat(report, advance)
        rows = [(difference.query, difference.explanation) for difference in found.differences]
        title = "The results are the same" if found.same else "The results differ"
        return Result(
            found.same,
            title,
            "\n".join(map(plain, [found.summary, *found.causes])),
            {"Query": 260, "Difference": 500},
            rows,
        )

    TaskDialog(parent, session, "Repeating the searches", work).open()


def show_log(parent: QWidget, session: Session) -> None:
    def work(_: OnCount) -> Result:
        entries = session.case.log()
        rows = [_log_row(entry) for entry in reversed(entries)]
        columns = {"No.": 56, "Time (UTC)": 150, "Examiner": 110, "Action": 130, "Details": 480}
        text = f"Each entry is sealed with the hash of the one before. The latest hash is\n{entries[-1].hash}"
        return Result(None, counted(len(entries), "entry", "entries") + " in the audit log", text, columns, rows)

    TaskDialog(parent, session, "Audit log", work).open()


def _log_row(entry: LogEntry) -> tuple[object, ...]:
    """What a person reads comes first in the details; hashes and settings follow."""
    facts = sorted(entry.facts.items(), key=lambda fact: isinstance(fact[1], dict) or bool(_HASH.match(str(fact[1]))))
    details = "; ".join(
        f"{name.replace('_', ' ')}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in facts
        if value not in (None, "")
    )
    time = f"{datetime.fromisoformat(entry.time):%Y-%m-%d %H:%M:%S}"
    return entry.number, time, entry.examiner, entry.action.replace("_", " ").capitalize(), details


def selftest(parent: QWidget, session: Session) -> None:
    def work(advance: OnCount) -> Result:
        from tiepoint.engine.selftest import run_selftest, write_validation  # slow to import

        def save() -> None:
            def write(out: Path, _: OnCount) -> Result:
                session.case.check_export(out)
                write_validation(validation, out)
                return written("The validation record is written", out)

            if out := choose_target(dialog, "Save the Validation Record", "validation.pdf"):
                TaskDialog(dialog, session, "Writing the record", partial(write, out)).open()

        validation = run_selftest(advance)
        rows = [
            ("Passed" if check.passed else "FAILED", check.name, check.expected, check.found)
            for check in sorted(validation.checks, key=lambda check: check.passed)
        ]
        passed = (
            f"{sum(check.passed for check in validation.checks)} of {counted(len(rows), 'known-answer check')} passed."
        )
        columns = {"Result": 70, "Check": 290, "Expected": 240, "Found": 240}
        title = "The self-test passed" if validation.passed else "The self-test failed"
        return Result(validation.passed, title, passed, columns, rows, {"Save the Record…": save})

    dialog = TaskDialog(parent, session, "Running the self-test", work)
    dialog.open()
