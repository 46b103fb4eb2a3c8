"""The commands that lead to the window."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from tiepoint.app.cli.jobs import resumable
from tiepoint.app.cli.options import CaseOption
from tiepoint.app.cli.terminal import say
from tiepoint.engine.errors import TiepointError

DEMO_REPORT = Path("tiepoint-demo.html")


def open_window(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", exists=True, help="A case, folders to index, or pictures to look for."),
    ] = None,
    case: CaseOption = None,
) -> None:
    """Open the window. The word `open` may be left out."""
    if not _has_display():
        raise TiepointError("There is no display to open the window on. `tiepoint --help` lists what works without.")
    from tiepoint.app import gui

    raise typer.Exit(gui.run(paths or [], case_folder=case))


def demo(
    case: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Keep the sample's case in this folder.")
    ] = None,
) -> None:
    """Index and search the bundled sample. With no display, print the matches and write a report."""
    with ExitStack() as stack:
        folder = case or Path(stack.enter_context(TemporaryDirectory(prefix="tiepoint-")), "Sample")
        if _has_display():
            from tiepoint.app import gui

            raise typer.Exit(gui.run([], case_folder=folder, demo=True))
        _demo_in_the_terminal(folder)


def desktop_entry() -> None:
    """Add Tiepoint to the applications menu of a Linux desktop."""
    import platformdirs

    from tiepoint import resources

    if sys.platform != "linux":
        raise TiepointError("Desktop entries are for Linux. Elsewhere, make a shortcut to `tiepoint-window`.")
    folder = Path(resources.__file__).resolve().parent
    template = (folder / "tiepoint.desktop").read_text("utf-8")
    program = Path(sys.executable).with_name("tiepoint-window")
    entry = platformdirs.user_data_path("applications", ensure_exists=True) / "tiepoint.desktop"
    entry.write_text(template.format(program=program, icon=folder / "icons" / "tiepoint.svg"), "utf-8")
    say(f"Wrote {entry}")


def _has_display() -> bool:
    """Qt aborts the process when there is none, so it cannot be asked."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _demo_in_the_terminal(folder: Path) -> None:
    from tiepoint.app.cli.listing import show_search
    from tiepoint.engine import Case, sample

    say("There is no display, so the demo runs here. Its first run compiles the kernels, which takes a while.")
    with Case(folder) as case:
        with resumable("Indexing") as (progress, stop):
            case.index(*sample.FOLDERS, progress=progress, stop=stop)
        for query in sample.QUERIES:
            show_search(case.search(query, top=0))
        case.report(DEMO_REPORT)
    say(f"The report, with the tie points of each match, is in {DEMO_REPORT.resolve()}")
