"""Choosing and writing a report."""

from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QRadioButton, QWidget

from tiepoint.app.gui.base.widgets import STRETCH, column, fill, label, row, ticked
from tiepoint.app.gui.dialogs.prompts import Dialog, choose_target
from tiepoint.app.gui.dialogs.task import Result, TaskDialog
from tiepoint.app.gui.state.session import Session
from tiepoint.engine.progress import OnCount
from tiepoint.engine.reports.options import Pictures, ReportOptions, Scope
from tiepoint.engine.text import plain

T = TypeVar("T")

_FORMATS = {
    ".pdf": "PDF, to print or file",
    ".html": "HTML, in one file",
    ".csv": "CSV, for a spreadsheet",
    ".json": "JSON, to repeat it",
}
_SCOPES = {
    Scope.VERIFIED: "Verified matches",
    Scope.CONFIRMED: "Those you confirmed",
    Scope.SELECTION: "The selection",
    Scope.ALL: "All, with similar ones",
}
_ABOUT = "A report covers every query, the groups and clones, the unread files, the settings and the method."
_PICTURES = {Pictures.INCLUDE: "Include", Pictures.BLUR: "Blur", Pictures.OMIT: "Leave out"}


class Radios(QWidget, Generic[T]):
    def __init__(self, name: str, options: Mapping[T, str], chosen: T) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.buttons = {value: ticked(QRadioButton(text), value == chosen) for value, text in options.items()}
        fill(self, column(label(name, "strong"), *self.buttons.values(), STRETCH, spacing=8))

    @property
    def value(self) -> T:
        return next(value for value, button in self.buttons.items() if button.isChecked())


class ExportDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, selection: Collection[tuple[int, int]], *, blur: bool
    ) -> None:
        super().__init__(parent, "Export Report", width=560)
        self._owner, self._session, self._selection = parent, session, selection
        self.format = Radios("Format", _FORMATS, ".pdf")
        self.scope = Radios(
            "Matches", _SCOPES | {Scope.SELECTION: f"The selection ({len(selection):,})"}, Scope.VERIFIED
        )
        self.scope.buttons[Scope.SELECTION].setEnabled(bool(selection))
        self.pictures = Radios("Pictures", _PICTURES, Pictures.BLUR if blur else Pictures.INCLUDE)
        self.lay_out(row(self.format, self.scope, self.pictures, spacing=24), label(_ABOUT, "muted", wrap=True))
        self.add_button("Export…", self._export, primary=True)
        for button in self.format.buttons.values():
            button.toggled.connect(lambda: self.pictures.setEnabled(self.format.value in (".pdf", ".html")))

    def _export(self) -> None:
        out = choose_target(self, "Export Report", f"report{self.format.value}")
        if out is None:
            return
        case, options = self._session.case, ReportOptions(self.scope.value, self.pictures.value, self._selection)

        def write(advance: OnCount) -> Result:
            return written("The report is written", case.report(out, options, advance))

        self.accept()
        TaskDialog(self._owner, self._session, "Writing the report", write).open()


def written(title: str, file: Path) -> Result:
    places = {"Open": file, "Show Folder": file.parent}
    buttons = {text: partial(QDesktopServices.openUrl, QUrl.fromLocalFile(place)) for text, place in places.items()}
    return Result(True, title, plain(file), buttons=buttons)
