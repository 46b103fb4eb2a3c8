"""The command that learns codebooks."""

from pathlib import Path
from typing import Annotated

import typer

from tiepoint.app.cli.terminal import say


def train(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Some hundreds of varied photographs.")],
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Where to write.")] = Path("codebooks"),
    seed: Annotated[int, typer.Option(min=0, help="The same pictures and seed give the same codebooks.")] = 0,
) -> None:
    """Learn new codebooks. Tiepoint comes with trained ones, so this is seldom needed."""
    from tiepoint.engine.coding import training

    training.train(folder, out, seed)
    say(f"Wrote the codebooks to {out}")
