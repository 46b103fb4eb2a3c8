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

    from tiepoint.app.gui.base.jobs import explain
    from tiepoint.app.gui.base.lifetimes import cycles_collected_here
    from tiepoint.app.gui.launcher import Launcher
    from tiepoint.engine.errors import TiepointError

    prepare_interpreter()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl+C; a case survives being killed
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Tiepoint")  # or the taskbar shows Python's icon
    app = QApplication(["tiepoint"])
    app.setApplicationName("Tiepoint")
    app.setDesktopFileName("tiepoint")
    with cycles_collected_here():
        try:
            launcher = Launcher(paths, case_folder, demo=demo)
        except TiepointError:  # the user has read it in a dialog, and chosen to quit
            return 1
        # Qt only prints what a slot raises, and a window may have no console.
        sys.excepthook = lambda _, error, __: launcher.window.notice.say(explain(error))
        status = app.exec()
        launcher.finish()
    return status


def prepare_interpreter() -> None:
    """Keep the interface thread responsive beside busy ones."""
    sys.setswitchinterval(_SWITCH_SECONDS)
