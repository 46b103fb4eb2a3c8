"""Write a case's report in the format that the file's name asks for."""

from collections.abc import Iterable
from pathlib import Path

from tiepoint.engine.case import Case
from tiepoint.engine.errors import SettingError
from tiepoint.engine.progress import OnCount
from tiepoint.engine.reports.blocks import Block
from tiepoint.engine.reports.data import write_json
from tiepoint.engine.reports.model import Report
from tiepoint.engine.reports.narrative import document
from tiepoint.engine.reports.options import ReportOptions
from tiepoint.engine.reports.output import logged_export
from tiepoint.engine.reports.spreadsheet import write_csv


def write_report(
    case: Case, out: str | Path, options: ReportOptions | None = None, progress: OnCount | None = None
) -> Path:
    out, options = Path(out), options or ReportOptions()
    suffix = checked_suffix(out, ".html", ".pdf", ".csv", ".json")
    with logged_export(case, out, what="report", scope=options.scope, pictures=options.pictures) as draft:
        report = Report(case, options, progress)
        if suffix == ".csv":
            write_csv(report, draft)
        elif suffix == ".json":
            write_json(report, draft)
        else:
            write_document(document(report), draft, suffix)
    return out


def checked_suffix(out: Path, *allowed: str) -> str:
    suffix = out.suffix.lower()
    if suffix not in allowed:
        raise SettingError(f"The name must end in {', '.join(allowed[:-1])} or {allowed[-1]}, unlike {out.name!r}.")
    return suffix


def write_document(blocks: Iterable[Block], out: Path, suffix: str) -> None:
    # Each of the two is slow to import, and a run needs only one.
    if suffix == ".pdf":
        from tiepoint.engine.reports.pdf import write_pdf

        write_pdf(blocks, out)
    else:
        from tiepoint.engine.reports.html import write_html

        write_html(blocks, out)
