"""The commands for hash lists."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tiepoint.app.cli.options import CaseOption, JsonOption, open_case
from tiepoint.app.cli.terminal import emit, progress, say, table
from tiepoint.engine.reports.options import HashFormat
from tiepoint.engine.text import placed

hashes = typer.Typer(help="Flag files by hash lists, or export the evidence's hashes.", no_args_is_help=True)


@hashes.command("import")
def import_list(
    file: Annotated[Path, typer.Argument(metavar="LIST", exists=True, dir_okay=False)],
    flag: Annotated[
        Literal["notable", "known"], typer.Option("--as", help="Known files can be hidden; notable ones stand out.")
    ] = "notable",
    name: Annotated[str | None, typer.Option(help="Its name in the case.", show_default="the file's name")] = None,
    case: CaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a list: md5sum, sha1sum, sha256sum, hashdeep, CSV, Project VIC, PDQ, or an NSRL RDS v3 database."""
    from tiepoint.engine.hashlists import flagging
    from tiepoint.engine.reports.data import hash_list_json
    from tiepoint.engine.store.hash_lists import Flag
    from tiepoint.engine.wording import counted

    with open_case(case) as opened, progress("Importing") as advance:
        added = flagging.import_list(opened, file, Flag(flag), name, advance)
    size = "looked up in place" if added.entries is None else counted(added.entries, "entry", "entries")
    say(f"Added {added.name} ({added.format}, {size}). It flags {counted(added.hits, 'file')} as {added.flag}.")
    if as_json:
        emit(hash_list_json(added))


@hashes.command("list")
def list_lists(case: CaseOption = None, as_json: JsonOption = False) -> None:
    """Show the case's hash lists."""
    from tiepoint.engine.hashlists import flagging
    from tiepoint.engine.reports.data import hash_list_json

    with open_case(case, read_only=True) as opened:
        lists, behind = flagging.lists(opened), flagging.behind(opened)
    if as_json:
        for each in lists:
            emit(hash_list_json(each))
    elif lists:
        rows = ([each.flag, each.format, each.entries or "-", each.hits, each.name] for each in lists)
        table(["Flag", "Format", "Entries", "Hits", "Name"], rows)
    else:
        say("The case has no hash lists.")
    for name in behind:
        say(f"{name} has not been compared with all of the evidence. Make it available and index again.", "yellow")


@hashes.command()
def hits(case: CaseOption = None, as_json: JsonOption = False) -> None:
    """Show each file that a list flags."""
    from tiepoint.engine.hashlists import flagging
    from tiepoint.engine.reports.data import flagged_json

    with open_case(case, read_only=True) as opened:
        files = flagging.flagged_files(opened)
        if as_json:
            for file in files:
                emit(flagged_json(file))
        elif rows := [[at.hit.flag, at.hit.list_name, at.hit.label, placed(at.path, at.member)] for at in files]:
            table(["Flag", "List", "Entry", "File"], rows)
        else:
            say("No file is flagged.")


@hashes.command()
def remove(name: Annotated[str, typer.Argument(metavar="NAME")], case: CaseOption = None) -> None:
    """Take a list and its flags out of the case."""
    from tiepoint.engine.hashlists import flagging

    with open_case(case) as opened:
        flagging.remove_list(opened, name)
    say(f"Removed {name}.")


@hashes.command()
def export(
    out: Annotated[Path, typer.Argument(metavar="OUT", dir_okay=False)],
    format: Annotated[HashFormat, typer.Option(help="The format to write.")] = HashFormat.SHA256SUM,
    case: CaseOption = None,
) -> None:
    """Write the hashes of the evidence's pictures and containers."""
    from tiepoint.engine.hashlists.writing import export_hashes
    from tiepoint.engine.wording import counted

    with open_case(case) as opened, progress("Writing") as advance:
        count = export_hashes(opened, out, format, advance)
    say(f"Wrote {counted(count, 'line')} to {out}.")
