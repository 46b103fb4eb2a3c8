"""Opens cases, each in a window that takes the place of the one before."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from tiepoint.app.gui.base.theme import Theme, apply_theme, logo
from tiepoint.app.gui.dialogs.case import NewCaseDialog, ask_for_another_case
from tiepoint.app.gui.dialogs.prompts import choose_folder
from tiepoint.app.gui.preferences import Preferences
from tiepoint.app.gui.state.session import open_case, open_existing
from tiepoint.app.gui.window import Window
from tiepoint.engine import sample
from tiepoint.engine.case import Case, default_folder, is_case
from tiepoint.engine.errors import TiepointError


class Launcher(QObject):
    window: Window

    def __init__(self, paths: Sequence[Path] = (), case_folder: Path | None = None, *, demo: bool = False) -> None:
        super().__init__()
        self._preferences = Preferences()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        QGuiApplication.setWindowIcon(logo())
        self._show(self._first_case(case_folder or next(filter(is_case, paths), None)), demo=demo)
        self.window.intake.take([path for path in paths if not is_case(path)])

    def finish(self) -> None:
        """Close the window if it is still open, and wait until its case is free."""
        self.window.close()
        self.window.session.wait()

    def _first_case(self, folder: Path | None) -> Case:
        opening: Callable[[], Case] = partial(open_case, folder)
        while True:
            try:
                return opening()
            except TiepointError as error:
                self._apply_theme()
                if not (another := ask_for_another_case(str(error))):
                    raise
                opening = another

    def _apply_theme(self) -> None:
        apply_theme(self._preferences.theme())

    def _choose_theme(self, theme: Theme) -> None:
        self._preferences.keep_theme(theme)
        self._apply_theme()

    def _show(self, case: Case, *, demo: bool) -> None:
        self.window = window = Window(case, self._preferences)
        commands = window.commands
        commands.new_case.triggered.connect(self._new)
        commands.open_case.triggered.connect(lambda: self._open(choose_folder(window, "Open a Case")))
        commands.sample.triggered.connect(self._open_sample)
        commands.themes[self._preferences.theme()].setChecked(True)
        for theme, action in commands.themes.items():
            action.triggered.connect(partial(self._choose_theme, theme))
        window.case_wanted.connect(self._open)
        self._apply_theme()  # only now: under a style sheet, building the window takes three times as long
        window.show()
        if demo:
            self._fill_with_sample()
        else:
            self._preferences.keep_recent(case.folder)

    def _fill_with_sample(self) -> None:
        window, case = self.window, self.window.session.case

        def prepare() -> bool:
            """True if the sample is yet to be searched."""
            if not case.details().title:
                case.set_details(title="Sample case")
            return not case.searches()

        window.session.records.run(
            prepare, lambda fresh: window.intake.add_evidence(sample.FOLDERS, sample.QUERIES) if fresh else None
        )
        window.paperwork.read_details()

    def _new(self) -> None:
        dialog = NewCaseDialog(self.window)
        dialog.accepted.connect(lambda: self._switch(dialog.maker()))
        dialog.open()

    def _open(self, folder: Path | None) -> None:
        if folder and not self._is_open(folder):
            self._switch(partial(open_existing, folder))

    def _open_sample(self) -> None:
        if not self._is_open(folder := default_folder().with_name("sample-case")):
            self._switch(partial(open_case, folder), demo=True)

    def _is_open(self, folder: Path) -> bool:
        return folder.resolve() == self.window.session.case.folder.resolve()

    def _switch(self, opening: Callable[[], Case], *, demo: bool = False) -> None:
        def opened(case: Case) -> None:
            old = self.window
            old.remember()
            self._show(case, demo=demo)
            old.close()
            old.deleteLater()

        self.window.session.tasks.run(opening, opened)
