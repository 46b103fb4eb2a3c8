"""How evidence and queries come in: by a drop, a paste, a dialog or the command line."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.context import Context
from tiepoint.app.gui.dialogs.prompts import choose_files, choose_folder
from tiepoint.app.gui.drops import DropSheet, Parcel, is_worth_dropping
from tiepoint.app.gui.workspace import Workspace
from tiepoint.engine.case import is_case

_NO_PICTURE = "There is no picture in that, and links are never fetched. Save or copy the picture itself."


class Intake(QObject):
    case_wanted = Signal(object)  # a folder
    answered = Signal(str)  # why a drop or paste was refused; empty if it was taken

    def __init__(self, window: QWidget, context: Context, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._evidence, self._searches = context.evidence, workspace.search.searches
        self._sheet = DropSheet(window)
        window.setAcceptDrops(True)
        window.installEventFilter(self)
        commands = context.commands
        commands.add_folder.triggered.connect(self._choose_evidence)
        commands.add_queries.triggered.connect(lambda: self._search_for(choose_files(window, "Search for Pictures")))
        commands.add_query_folder.triggered.connect(self._choose_query_folder)
        commands.paste.triggered.connect(self._paste)

    def take(self, paths: Sequence[Path]) -> None:
        """Folders as evidence, and files as queries."""
        folders, files = [path for path in paths if path.is_dir()], [path for path in paths if not path.is_dir()]
        if cases := list(filter(is_case, folders)):
            self.case_wanted.emit(cases[0])
        elif folders:
            self.add_evidence(folders, then_search=files)
        else:
            self._search_for(files)

    def add_evidence(self, folders: Sequence[Path], then_search: Sequence[Path] = ()) -> None:
        self._evidence.add(folders)
        if then_search:
            self._searches.add_once_indexed(then_search)
        searching = then_search or self._searches.holding
        self._workspace.turn_to(self._workspace.search if searching else self._workspace.evidence)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        match event:  # in this order, since entering is a kind of move, and a move a kind of drop
            case QDragEnterEvent():
                if is_worth_dropping(event.mimeData()):
                    self._sheet.cover(event.mimeData(), has_evidence=bool(self._evidence.sources))
                    self._aim(event)
            case QDragMoveEvent():
                self._aim(event)
            case QDropEvent():
                self._sheet.hide()
                self._unpack(event.mimeData(), "Dropped picture", as_queries=self._aim(event))
            case QDragLeaveEvent():
                self._sheet.hide()
            case _:
                return False
        return True

    def _aim(self, event: QDropEvent) -> bool:
        """Accept as a copy and never as a move, after which a file manager would delete the evidence."""
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(event.dropAction() == Qt.DropAction.CopyAction)
        return self._sheet.aim(event.position())

    def _search_for(self, queries: Sequence[Path | bytes], name: str = "") -> None:
        if queries:
            self._searches.add(queries, name)
            self._workspace.turn_to(self._workspace.search)

    def _choose_evidence(self) -> None:
        if folder := choose_folder(self._window, "Add a Folder of Evidence"):
            self.take([folder])

    def _choose_query_folder(self) -> None:
        if folder := choose_folder(self._window, "Search for a Folder of Pictures"):
            self._search_for([folder])

    def _paste(self) -> None:
        self._unpack(QGuiApplication.clipboard().mimeData(), "Pasted picture", as_queries=True)

    def _unpack(self, data: QMimeData | None, name: str, *, as_queries: bool) -> None:
        parcel = Parcel.of(data) if data else Parcel()
        self.answered.emit("" if parcel.picture or parcel.paths else _NO_PICTURE)
        if parcel.picture:
            self._search_for([parcel.picture], parcel.name or name)
        elif as_queries:
            self._search_for(parcel.paths)
        else:
            self.take(parcel.paths)
