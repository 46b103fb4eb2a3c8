"""The frame that every dialog shares, and the small questions."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QLineEdit, QPushButton, QWidget

from tiepoint.app.gui.base.widgets import column, fill, label

_LOOK_ONLY = QFileDialog.Option.ReadOnly  # Qt's own file dialog could otherwise rename and delete evidence


class Dialog(QDialog):
    """Opened with `open`, so that it never blocks the event loop."""

    def __init__(self, parent: QWidget | None, title: str, width: int = 440) -> None:
        super().__init__(parent.window() if parent else None)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox()
        self.buttons.rejected.connect(self.reject)

    def lay_out(self, *parts: QWidget, grow: QWidget | None = None, dismiss: str = "Cancel") -> None:
        self.dismiss = self.buttons.addButton(dismiss, QDialogButtonBox.ButtonRole.RejectRole)
        self.dismiss.setAutoDefault(False)
        fill(self, column(*parts, self.buttons, margins=(20, 18, 20, 16), spacing=14, grow=grow))

    def add_button(self, text: str, clicked: Callable[[], object], *, primary: bool = False) -> QPushButton:
        role = QDialogButtonBox.ButtonRole
        button = self.buttons.addButton(text, role.AcceptRole if primary else role.ActionRole)
        button.setAutoDefault(False)
        button.setDefault(primary)
        button.clicked.connect(lambda: clicked())
        return button


def form(fields: Mapping[str, QWidget]) -> QWidget:
    made = QWidget()
    layout = QFormLayout(made, horizontalSpacing=14, verticalSpacing=8)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in fields.items():
        field.setAccessibleName(field.accessibleName() or name)
        layout.addRow(label(name, "muted"), field)
    return made


def confirm(parent: QWidget, title: str, question: str, verb: str, agreed: Callable[[], object]) -> None:
    dialog = Dialog(parent, title)
    dialog.lay_out(label(question, wrap=True))
    dialog.add_button(verb, dialog.accept, primary=True)
    dialog.accepted.connect(agreed)
    dialog.open()


def ask_text(parent: QWidget, title: str, name: str, text: str, given: Callable[[str], object]) -> None:
    dialog, field = Dialog(parent, title), QLineEdit(text)
    dialog.lay_out(form({name: field}))
    save = dialog.add_button("Save", dialog.accept, primary=True)
    field.selectAll()
    field.textChanged.connect(lambda typed: save.setEnabled(bool(typed.strip())))
    dialog.accepted.connect(lambda: given(field.text().strip()))
    dialog.open()


def documents() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))


def choose_folder(parent: QWidget | None, title: str) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title, options=_LOOK_ONLY | QFileDialog.Option.ShowDirsOnly)
    return Path(chosen) if chosen else None


def choose_files(parent: QWidget, title: str) -> list[Path]:
    """Of any name, since files are read by their content."""
    return list(map(Path, QFileDialog.getOpenFileNames(parent, title, options=_LOOK_ONLY)[0]))


def choose_file(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    chosen, _ = QFileDialog.getOpenFileName(parent, title, filter=kinds, options=_LOOK_ONLY)
    return Path(chosen) if chosen else None


def choose_target(parent: QWidget, title: str, name: str) -> Path | None:
    """Where to save a file. A name with no suffix gets that of `name`, and the dialog asks before it replaces one."""
    suffix = Path(name).suffix
    dialog = QFileDialog(
        parent, title, filter=f"*{suffix}", defaultSuffix=suffix, acceptMode=QFileDialog.AcceptMode.AcceptSave
    )
    dialog.selectFile(name)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
