"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

CaseOption = Annotated[
    Path | None,
    typer.Option("--case", metavar="DIR", file_okay=False, help="The case's folder.", show_default="your default case"),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Write JSON Lines to standard output.")]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", min=1, help="How many cores to use.", show_default="all"),
]
