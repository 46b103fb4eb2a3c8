"""The commands that add evidence to a case and account for it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiepoint.app.cli.jobs import resumable
from tiepoint.app.cli.options import CaseOption, JobsOption, JsonOption, open_case
from tiepoint.app.cli.terminal import emit, say, show, table
from tiepoint.engine.text import placed
from tiepoint.engine.tuning import Pooling, Profile

if TYPE_CHECKING:
    from tiepoint.engine import Case
    from tiepoint.engine.results import Status, UnreadFile

sources = typer.Typer(help="List, rename, relocate or remove the folders of evidence.")
SourceArgument = Annotated[int, typer.Argument(metavar="NUMBER", help="As `tiepoint sources` lists it.")]


def index(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FOLDER", exists=True, file_okay=False, help="With none, every source is rescanned."),
    ] = None,
    case: CaseOption = None,
    jobs: JobsOption = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Extract on this Dask cluster.")] = None,
    as_json: JsonOption = False,
    colour: Annotated[bool | None, typer.Option(help="New case: keep a colour histogram.", show_default="on")] = None,
    daisy: Annotated[bool | None, typer.Option(help="New case: keep DAISY codes too.", show_default="off")] = None,
    dimensions: Annotated[
        int | None,
        typer.Option(metavar="128|64|32", help="New case: the PCA size.", show_default=str(Profile.dimensions)),
    ] = None,
    pooling: Annotated[
        Pooling | None, typer.Option(help="New case: how sparse codes are pooled.", show_default=Profile.pooling)
    ] = None,
) -> None:
    """Add or rescan folders of evidence. Only new and changed files are read."""
    from tiepoint.engine.case import Case, default_folder
    from tiepoint.engine.folders import evidence_folder

    for folder in folders or ():
        evidence_folder(folder, case or default_folder())  # opening would already make the case, in the evidence
    settings = {"colour": colour, "daisy": daisy, "dimensions": dimensions, "pooling": pooling}
    chosen = {name: value for name, value in settings.items() if value is not None}
    profile = Profile.from_json(chosen) if chosen else None
    if profile and not folders:
        raise typer.BadParameter("These settings are for a new case, which needs a folder of evidence.")
    with Case(case, profile=profile) if folders else open_case(case) as opened:
        with resumable("Indexing") as (progress, stop):
            account = opened.index(*folders or (), jobs=jobs, scheduler=scheduler, progress=progress, stop=stop)
        say(_summary(account))
        if account.unread or account.unread_parts:
            say("`tiepoint status` lists what was not read, and why.", "yellow")
        for source in opened.sources():
            if not source.available:
                say(f"{source.path} is not there now. What was indexed from it is kept.", "yellow")
        if as_json:
            emit(_status_json(opened))


def status(case: CaseOption = None, as_json: JsonOption = False) -> None:
    """Show what was read, and what was not and why."""
    with open_case(case, read_only=True) as opened:
        if as_json:
            emit(_status_json(opened))
            return
        show(opened.folder, bold=True)
        show(_summary(opened.status()))
        _show_unread("Files not read", opened.unread())
        _show_unread("Parts of files not read", opened.unread_parts())


@sources.callback(invoke_without_command=True)
def list_sources(context: typer.Context, case: CaseOption = None, as_json: JsonOption = False) -> None:
    if context.invoked_subcommand:
        if case:
            raise typer.BadParameter(f"Put --case after `{context.invoked_subcommand}`.")
        return
    with open_case(case, read_only=True) as opened:
        rows = [
            {
                "number": source.id,
                "name": source.name,
                "files": source.files,
                "indexed": source.indexed,
                "pictures": source.pictures,
                "state": "available" if source.available else "unplugged",
                "path": str(source.path),
            }
            for source in opened.sources()
        ]
    if as_json:
        for row in rows:
            emit(row)
    elif rows:
        table([key.title() for key in rows[0]], [list(row.values()) for row in rows])
    else:
        say("This case has no sources.")


@sources.command()
def rename(source: SourceArgument, name: str, case: CaseOption = None) -> None:
    """Give a source the name that the window and reports show."""
    with open_case(case) as opened:
        opened.rename_source(source, name)


@sources.command()
def relocate(
    source: SourceArgument,
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)],
    case: CaseOption = None,
) -> None:
    """Point a source at its new place, as when a drive comes back under another path."""
    with open_case(case) as opened:
        opened.relocate_source(source, folder)


@sources.command()
def remove(source: SourceArgument, case: CaseOption = None) -> None:
    """Take a source out of the case. Its files are not touched."""
    with open_case(case) as opened:
        opened.remove_source(source)


def _summary(account: "Status") -> str:
    from tiepoint.engine.wording import counted

    return (
        f"{counted(account.files, 'file')}: {account.indexed:,} indexed, {account.unread:,} not read. "
        f"{counted(account.pictures, 'distinct picture')}."
    )


def _status_json(case: "Case") -> dict[str, object]:
    from tiepoint.engine.json_forms import unread_json

    account = case.status()
    return {
        "files": account.files,
        "indexed": account.indexed,
        "pictures": account.pictures,
        "unread": [unread_json(file) for file in case.unread()],
        "unread_parts": [unread_json(part) for part in case.unread_parts()],
    }


def _show_unread(title: str, files: Iterable["UnreadFile"]) -> None:
    for number, file in enumerate(files):
        if number == 0:
            show()
            show(title, bold=True)
        show(f"  {placed(file.path, file.member)}: {file.reason}")
