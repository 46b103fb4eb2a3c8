"""The commands that open a dialog: case details, exports, hash lists, the record and help."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMainWindow

from tiepoint.app.gui.context import Context
from tiepoint.app.gui.dialogs import record
from tiepoint.app.gui.dialogs.case import DetailsDialog
from tiepoint.app.gui.dialogs.export import ExportDialog
from tiepoint.app.gui.dialogs.hash_lists import HashListsDialog
from tiepoint.app.gui.dialogs.help import show_about, show_shortcuts
from tiepoint.app.gui.dialogs.prompts import choose_target
from tiepoint.app.gui.viewer.images import as_png
from tiepoint.app.gui.workspace import Workspace
from tiepoint.engine.reports.output import logged_export
from tiepoint.engine.results import Details
from tiepoint.engine.text import plain


class Paperwork(QObject):
    details_read = Signal(object)

    def __init__(self, window: QMainWindow, context: Context, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._context, self._workspace = window, context, workspace
        self._session, self._case = context.session, context.session.case
        commands, session = context.commands, context.session
        commands.details.triggered.connect(lambda: session.records.run(self._case.details, self._edit_details))
        commands.export.triggered.connect(self._export)
        commands.save_view.triggered.connect(self._save_view)
        commands.hash_lists.triggered.connect(lambda: HashListsDialog(window, context).open())
        commands.verify.triggered.connect(lambda: record.verify(window, session))
        commands.repeat.triggered.connect(lambda: record.repeat(window, session))
        commands.audit_log.triggered.connect(lambda: record.show_log(window, session))
        commands.selftest.triggered.connect(lambda: record.selftest(window, session))
        commands.shortcuts.triggered.connect(lambda: show_shortcuts(window.menuBar()))
        commands.about.triggered.connect(lambda: show_about(window))

    def read_details(self) -> None:
        self._session.records.run(self._case.details, self.details_read.emit)

    def _edit_details(self, details: Details) -> None:
        def save() -> None:
            self._session.records.run(partial(self._case.set_details, **dialog.typed()))
            self.read_details()

        dialog = DetailsDialog(self._window, self._case.folder, details)
        dialog.accepted.connect(save)
        dialog.open()

    def _export(self) -> None:
        self._workspace.inspector.review.keep_note()
        self._workspace.search.searches.settle()
        selection = self._workspace.search.selection if self._workspace.page is self._workspace.search else ()
        ExportDialog(self._window, self._session, selection, blur=self._context.commands.blur.isChecked()).open()

    def _save_view(self) -> None:
        view = self._workspace.inspector.snapshot().toImage()

        def save(out: Path) -> str:
            with logged_export(self._case, out, what="view") as draft:
                draft.write_bytes(as_png(view))
            return f"Saved {plain(out)}."

        if out := choose_target(self._window, "Save the View", "view.png"):
            self._session.tasks.run(partial(save, out), self._session.announced.emit)
