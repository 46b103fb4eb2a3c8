"""The window. Qt is imported only once it is asked for."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

# Painting takes the interpreter back from busy threads hundreds of times a frame, each after up to this wait.
_SWITCH_SECONDS = 0.0002


def run(paths: Sequence[Path], *, case_folder: Path | None = None, demo: bool = False) -> int:
    """Show a case until its window is closed. `paths` are a case, folders of evidence, or files to search for."""
    from PySide6.QtWidgets import QApplication

    from tiepoint.app.gui.launcher import Launcher

    prepare_interpreter()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl+C; a case survives being killed
    app = QApplication(["tiepoint"])
    app.setApplicationName("Tiepoint")
    app.setDesktopFileName("tiepoint")
    launcher = Launcher(paths, case_folder, demo=demo)
    status = app.exec()
    launcher.finish()
    return status


def prepare_interpreter() -> None:
    """Keep the interface thread responsive beside busy ones."""
    sys.setswitchinterval(_SWITCH_SECONDS)
