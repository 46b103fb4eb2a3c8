"""Making a case, and the details that its reports carry."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDir
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from tiepoint.app.gui.base.widgets import Choice, button, column, label, named, row, ticked
from tiepoint.app.gui.dialogs.prompts import Dialog, choose_folder, documents, form
from tiepoint.app.gui.state.session import open_existing
from tiepoint.engine import Case
from tiepoint.engine.results import Details
from tiepoint.engine.text import plain
from tiepoint.engine.tuning import PCA_SIZES, Pooling, Profile


class _CaseForm(Dialog):
    def __init__(self, parent: QWidget | None, title: str) -> None:
        super().__init__(parent, title, width=500)
        self.title, self.number, self.examiner = QLineEdit(), QLineEdit(), QLineEdit()
        self._fields: dict[str, QWidget] = {"Title": self.title, "Case number": self.number, "Examiner": self.examiner}

    def typed(self) -> dict[str, str]:
        fields = {"title": self.title, "number": self.number, "examiner": self.examiner}
        return {name: field.text().strip() for name, field in fields.items()}


class DetailsDialog(_CaseForm):
    def __init__(self, parent: QWidget, folder: Path, details: Details) -> None:
        super().__init__(parent, "Case Details")
        self.title.setText(details.title)
        self.number.setText(details.number)
        self.examiner.setText(details.examiner)
        profile = details.profile
        cues = ["SIFT", "LSSD", "GIST"] + ["colour"] * profile.colour + ["DAISY"] * profile.daisy
        fixed = {
            "Folder": plain(folder),
            "Created": f"{details.created:%Y-%m-%d %H:%M} UTC",
            "Likeness": f"{', '.join(cues)}; {profile.dimensions} dimensions; {profile.pooling} pooling",
        }
        self.lay_out(form(self._fields | {name: QLineEdit(text, readOnly=True) for name, text in fixed.items()}))
        self.add_button("Save", self.accept, primary=True)


class NewCaseDialog(_CaseForm):
    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent, "New Case")
        self.folder = named(QLineEdit(), "Folder of the case")
        self.colour = ticked(QCheckBox("Colour histogram"), Profile.colour)
        self.daisy = ticked(QCheckBox("DAISY (slows indexing)"), Profile.daisy)
        self.dimensions = Choice("PCA size", {size: f"{size} dimensions" for size in PCA_SIZES})
        self.pooling = Choice("Pooling", {pooling: f"{pooling.capitalize()} pooling" for pooling in Pooling})
        self.dimensions.choose(Profile.dimensions)
        self.pooling.choose(Profile.pooling)
        self.problem = label(role="error", wrap=True)
        self._fields["Folder"] = row(self.folder, button("Browse…", self._browse))
        likeness = column(
            label("Likeness", "strong"),
            label(
                "How similar pictures are ranked. It is fixed once the case is made; the defaults suit most work.",
                "muted",
                wrap=True,
            ),
            row(self.colour, self.daisy),
            row(self.dimensions, self.pooling),
            margins=(0, 12, 0, 0),
            role="ruled",
        )
        self.lay_out(form(self._fields), likeness, self.problem)
        self._create = self.add_button("Create", self.accept, primary=True)
        self._parent_folder = documents()
        self.title.textChanged.connect(self._suggest_folder)
        self.folder.textChanged.connect(self._check_folder)
        self._suggest_folder()

    def maker(self) -> Callable[[], Case]:
        """What makes the case, on any thread."""
        folder, details = self._path(), self.typed()
        profile = Profile(self.colour.isChecked(), self.daisy.isChecked(), self.dimensions.value, self.pooling.value)

        def make() -> Case:
            case = Case(folder, profile=profile)
            case.set_details(**details)
            return case

        return make

    def _path(self) -> Path:
        return self._parent_folder / re.sub(r"^~(?=$|[/\\])", lambda _: QDir.homePath(), self.folder.text().strip())

    def _browse(self) -> None:
        if parent := choose_folder(self, "Keep the Case In"):
            self._parent_folder = parent
            self.folder.setModified(False)
            self._suggest_folder()

    def _suggest_folder(self) -> None:
        if not self.folder.isModified():
            name = " ".join(re.findall(r"[\w-]+", self.title.text())) or "New case"
            self.folder.setText(str(self._parent_folder / name))

    def _check_folder(self) -> None:
        taken = not QDir(self._path()).isEmpty()
        self.problem.setText("That folder is not empty. Choose another name." if taken else "")
        self.problem.setVisible(taken)
        self._create.setEnabled(not taken)


def ask_for_another_case(problem: str) -> Callable[[], Case] | None:
    """For a case that cannot be opened at the launch, when there is no window yet. None means quit."""
    chosen: list[Callable[[], Case]] = []
    dialog = Dialog(None, "Tiepoint", width=500)

    def make() -> None:
        new = NewCaseDialog(dialog)
        new.accepted.connect(lambda: chosen.append(new.maker()))
        new.accepted.connect(dialog.accept)
        new.open()

    def choose() -> None:
        if folder := choose_folder(dialog, "Open a Case"):
            chosen.append(partial(open_existing, folder))
            dialog.accept()

    dialog.lay_out(label("The case cannot be opened", "title"), label(plain(problem), wrap=True), dismiss="Quit")
    dialog.add_button("New Case…", make)
    dialog.add_button("Open Another…", choose)
    dialog.exec()
    return chosen[0] if chosen else None
