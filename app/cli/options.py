"""The options that several commands share, and the case that they name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiepoint.engine.errors import CaseError

if TYPE_CHECKING:
    from tiepoint.engine import Case

CaseOption = Annotated[
    Path | None,
    typer.Option("--case", metavar="DIR", file_okay=False, help="The case's folder.", show_default="your default case"),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Write JSON Lines to standard output.")]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", min=1, help="How many cores to use.", show_default="all"),
]


def open_case(folder: Path | None, *, read_only: bool = False) -> "Case":
    """Open a case that exists. A mistyped folder must not become an empty case in which nothing is ever found."""
    from tiepoint.engine.case import Case, default_folder, is_case

    folder = folder or default_folder()
    if not is_case(folder):
        raise CaseError(
            f"There is no case in {folder}. Make one with `tiepoint index FOLDER`, or name one with --case."
        )
    return Case(folder, read_only=read_only)
