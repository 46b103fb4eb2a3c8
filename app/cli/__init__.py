"""The two programs that are installed. Each imports only its own half of the application."""

import sys
from pathlib import Path


def main() -> None:
    """The `tiepoint` command."""
    from tiepoint.app.cli.commands import run

    run(sys.argv[1:])


def window() -> None:
    """`tiepoint-window`, for desktop launchers: on Windows it has no console to print to."""
    from tiepoint.app import gui

    sys.exit(gui.run([Path(argument) for argument in sys.argv[1:]]))
