"""The list of commands, and the one place where a failure becomes a message and an exit status."""

import os
import sys
from typing import Annotated

import typer

from tiepoint.app.cli import evidence, finding, hashes, launch, record, training
from tiepoint.app.cli.terminal import say, show
from tiepoint.engine.errors import SettingError, TiepointError

FAILED, WRONG_USAGE = 1, 2

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's boxes would break the paths in error messages across lines
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
app.command("open")(launch.open_window)
for command in (
    launch.demo,
    evidence.index,
    evidence.status,
    finding.search,
    finding.compare,
    finding.groups,
    finding.clones,
    record.report,
    record.details,
    record.verify,
    record.repeat,
    record.log,
    record.selftest,
    training.train,
    launch.desktop_entry,
):
    app.command()(command)
app.add_typer(evidence.sources, name="sources")
app.add_typer(hashes.hashes, name="hashes")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show(f"tiepoint {version('tiepoint')}")
        raise typer.Exit


@app.callback()
def tiepoint(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find every copy of a picture, or of any part of it, and show the proof.

    With no command, or with only paths, the window opens.
    """


def run(arguments: list[str]) -> None:
    try:
        app(["open", *arguments] if _means_the_window(arguments) else arguments, prog_name="tiepoint")
    except (TiepointError, OSError) as error:
        say(f"Error: {error}", "red")
        sys.exit(WRONG_USAGE if isinstance(error, SettingError) else FAILED)


def _means_the_window(arguments: list[str]) -> bool:
    """A word that is neither a command nor a path is left to Typer, which suggests the command that was meant."""
    if not arguments:
        return True
    first = arguments[0]
    if first.startswith("--case") or os.sep in first:
        return True
    return os.path.lexists(first) and first not in typer.main.get_group(app).commands
