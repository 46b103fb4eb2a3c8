"""The commands that keep, hand over and check the record of a case."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tiepoint.app.cli.options import CaseOption, JsonOption, open_case
from tiepoint.app.cli.terminal import emit, progress, say, show
from tiepoint.engine.errors import CaseError
from tiepoint.engine.reports.options import Pictures, ReportOptions, Scope

if TYPE_CHECKING:
    from tiepoint.engine import Case


def details(
    case: CaseOption = None,
    number: Annotated[str | None, typer.Option(help="The case number.")] = None,
    title: Annotated[str | None, typer.Option(help="The title of its reports.")] = None,
    examiner: Annotated[str | None, typer.Option(help="The name on reports, and on log entries from now on.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show or set the case's number, title and examiner."""
    from tiepoint.engine import Case

    changing = (number, title, examiner) != (None, None, None)
    # A new case may be named before any evidence is read, so that every log entry has its examiner.
    with Case(case) if changing else open_case(case, read_only=True) as opened:
        if changing:
            opened.set_details(number=number, title=title, examiner=examiner)
        now = opened.details()
    values = {"number": now.number, "title": now.title, "examiner": now.examiner}
    if as_json:
        emit(values)
        return
    for name, value in values.items():
        show(f"{name.title():<10}{value or '(not given)'}")


def report(
    out: Annotated[Path, typer.Argument(metavar="OUT", dir_okay=False, help="Ends in .html, .pdf, .csv or .json.")],
    case: CaseOption = None,
    matches: Annotated[Literal["all", "verified", "confirmed"], typer.Option(help="Which to report.")] = "verified",
    pictures: Annotated[Pictures, typer.Option(help="How to show them.")] = Pictures.INCLUDE,
) -> None:
    """Write the case's searches, groups and clones as a report."""
    with open_case(case) as opened, progress("Writing") as advance:
        opened.report(out, ReportOptions(Scope(matches), pictures), advance)
    say(f"Wrote {out}.")


def verify(
    case: CaseOption = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, dir_okay=False, help="Also check this report against the log."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Rehash the evidence and check the audit log. Exits with 1 on any change."""
    with _open_to_check(case) as opened, progress("Verifying") as advance:
        result = opened.verify(report, advance)
    if as_json:
        emit({"intact": result.intact, **asdict(result)})
    else:
        for problem in result.problems:
            show(f"{problem.kind:<11}{problem.subject}: {problem.explanation}")
    _conclude(result.summary, good=result.intact, as_json=as_json)


def repeat(
    report: Annotated[Path, typer.Argument(metavar="REPORT.json", exists=True, dir_okay=False)],
    case: CaseOption = None,
    queries: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", exists=True, file_okay=False, help="Queries that the case has no copy of."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a report's searches again. Exits with 1 if the matches differ."""
    with _open_to_check(case) as opened, progress("Searching") as advance:
        result = opened.repeat(report, advance, queries=queries)
    if as_json:
        emit({"same": result.same, **asdict(result)})
    else:
        for difference in result.differences:
            show(f"{difference.query}: {difference.explanation}")
        for cause in result.causes:
            show(cause, "yellow")
    _conclude(result.summary, good=result.same, as_json=as_json)


def log(case: CaseOption = None, as_json: JsonOption = False) -> None:
    """Show the audit log, oldest entry first."""
    with open_case(case, read_only=True) as opened:
        for entry in opened.log():
            if as_json:
                emit(asdict(entry))
                continue
            show(f"{entry.number}  {entry.time}  {entry.action}  {entry.examiner}".rstrip(), bold=True)
            for name, value in (entry.facts | {"entry's hash": entry.hash}).items():
                show(f"    {name}: {value}")


def selftest(
    out: Annotated[
        Path, typer.Argument(metavar="OUT", dir_okay=False, help="The validation record: .html, .pdf or .json.")
    ] = Path("tiepoint-selftest.html"),
    as_json: JsonOption = False,
) -> None:
    """Run known-answer checks on the bundled pictures. Exits with 1 if one fails."""
    from tiepoint.engine.reports.export import checked_suffix
    from tiepoint.engine.selftest import FORMATS, run_selftest, validation_json, write_validation

    checked_suffix(out, *FORMATS)
    with progress("Testing") as advance:
        validation = run_selftest(advance)
    if as_json:
        emit(validation_json(validation))
    else:
        for check in validation.checks:
            failure = f"FAIL  {check.name}: expected {check.expected}; found {check.found}"
            show(f"pass  {check.name}" if check.passed else failure, None if check.passed else "red")
    write_validation(validation, out)
    _conclude(f"{validation.summary} The record is in {out}.", good=validation.passed, as_json=as_json)


def _open_to_check(folder: Path | None) -> "Case":
    """A check is logged where it can be, and still runs on read-only media or beside an open window."""
    try:
        return open_case(folder)
    except CaseError:
        return open_case(folder, read_only=True)


def _conclude(summary: str, *, good: bool, as_json: bool) -> None:
    (say if as_json else show)(summary, "green" if good else "red")
    if not good:
        raise typer.Exit(1)
