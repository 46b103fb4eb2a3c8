"""The two programs that are installed. Each imports only its own half of the application."""

import atexit
import gc
import os
import sys
from pathlib import Path

from tiepoint.engine.workers import tune_memory


def main() -> None:
    """The `tiepoint` command."""
    _start_quickly()
    from tiepoint.app.cli.commands import run

    # Redirected on Windows, the output has a code page that lacks the letters of most names.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    run(sys.argv[1:])


def window() -> None:
    """`tiepoint-window`, for desktop launchers: on Windows it has no console to print to."""
    _start_quickly()
    from tiepoint.app import gui

    sys.exit(gui.run([Path(argument) for argument in sys.argv[1:]]))


def _start_quickly() -> None:
    # Tiepoint spreads its own work over the cores. OpenBLAS's threads would only spin while NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    tune_memory()
    atexit.register(gc.freeze)  # numba's lasting objects are not worth a last sweep
