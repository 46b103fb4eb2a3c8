"""The checks that a second examiner would make: verify, repeat, read the log, and self-test."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.dialogs.export import written
from tiepoint.app.gui.dialogs.prompts import choose_file, choose_target
from tiepoint.app.gui.dialogs.task import Advance, Result, TaskDialog
from tiepoint.app.gui.state.session import Session
from tiepoint.engine.store.audit import LogEntry
from tiepoint.engine.wording import counted


def verify(parent: QWidget, session: Session) -> None:
    def work(advance: Advance) -> Result:
        found = session.case.verify(progress=advance)
        rows = [(problem.subject, problem.explanation) for problem in found.problems]
        title = "The case is intact" if found.intact else "The case has changed"
        return Result(found.intact, title, found.summary, {"What": 380, "Finding": 380}, rows)

    TaskDialog(parent, session, "Verifying the case", work).open()


def repeat(parent: QWidget, session: Session) -> None:
    report = choose_file(parent, "Repeat a Report's Searches", "JSON reports (*.json)")
    if report is None:
        return

    def work(advance: Advance) -> Result:
        found = session.case.repeat(report, advance)
        rows = [(difference.query, difference.explanation) for difference in found.differences]
        title = "The results are the same" if found.same else "The results differ"
        return Result(
            found.same, title, "\n".join([found.summary, *found.causes]), {"Query": 260, "Difference": 500}, rows
        )

    TaskDialog(parent, session, "Repeating the searches", work).open()


def show_log(parent: QWidget, session: Session) -> None:
    def work(_: Advance) -> Result:
        entries = session.case.log()
        rows = [
            (entry.number, entry.time, entry.examiner, entry.action.replace("_", " ").capitalize(), _in_words(entry))
            for entry in reversed(entries)
        ]
        columns = {"No.": 56, "Time (UTC)": 150, "Examiner": 110, "Action": 130, "Details": 480}
        text = f"Each entry is sealed with the hash of the one before. The latest hash is\n{entries[-1].hash}"
        return Result(None, counted(len(entries), "entry", "entries") + " in the audit log", text, columns, rows)

    TaskDialog(parent, session, "Audit log", work).open()


def _in_words(entry: LogEntry) -> str:
    return "; ".join(f"{name}: {value}" for name, value in entry.facts.items() if value not in (None, ""))


def selftest(parent: QWidget, session: Session) -> None:
    def work(advance: Advance) -> Result:
        from tiepoint.engine.selftest import run_selftest, write_validation  # slow to import

        def save() -> None:
            def write(out: Path, _: Advance) -> Result:
                session.case.check_export(out)
                write_validation(validation, out)
                return written("The validation record is written", out)

            if out := choose_target(dialog, "Save the Validation Record", "validation.pdf"):
                TaskDialog(dialog, session, "Writing the record", partial(write, out)).open()

        validation = run_selftest(advance)
        rows = [
            ("Passed" if check.passed else "FAILED", check.name, check.expected, check.found)
            for check in validation.checks
        ]
        passed = (
            f"{sum(check.passed for check in validation.checks)} of {counted(len(rows), 'known-answer check')} passed."
        )
        columns = {"Result": 70, "Check": 290, "Expected": 240, "Found": 240}
        title = "The self-test passed" if validation.passed else "The self-test failed"
        return Result(validation.passed, title, passed, columns, rows, {"Save the Record…": save})

    dialog = TaskDialog(parent, session, "Running the self-test", work)
    dialog.open()
