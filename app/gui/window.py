"""The window of one case."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QWidget

from tiepoint.app.gui.base.theme import logo
from tiepoint.app.gui.base.widgets import STRETCH, ElidedLabel, button, column, row, stack, tool
from tiepoint.app.gui.commands import Commands
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.dialogs.prompts import choose_files, choose_folder
from tiepoint.app.gui.drops import DropSheet, Parcel
from tiepoint.app.gui.panels.notice import Notice
from tiepoint.app.gui.panels.status import StatusBar
from tiepoint.app.gui.paperwork import Paperwork
from tiepoint.app.gui.preferences import Preferences
from tiepoint.app.gui.state.activity import Activity
from tiepoint.app.gui.state.evidence import Evidence
from tiepoint.app.gui.state.reviews import Reviews
from tiepoint.app.gui.state.searches import Searches
from tiepoint.app.gui.state.session import Session
from tiepoint.app.gui.state.thumbnails import Thumbnails
from tiepoint.app.gui.welcome import welcome
from tiepoint.app.gui.workspace import Workspace
from tiepoint.engine.case import Case, default_folder, is_case
from tiepoint.engine.results import Details
from tiepoint.engine.text import plain

_FIRST_SIZE = QSize(1440, 900)
_NO_PICTURE = "There is no picture in that, and links are never fetched. Save or copy the picture itself."
_READ_ONLY = "This case is open elsewhere, so it is read-only here. To change it, close it there and open it again."


class Window(QMainWindow):
    case_wanted = Signal(object)  # a folder

    def __init__(self, case: Case, preferences: Preferences) -> None:
        super().__init__()
        self.setWindowIcon(logo())
        self.setAcceptDrops(True)
        self._preferences = preferences
        self.commands, self.session = Commands(self), Session(case, self)
        self.evidence, self.reviews = Evidence(self.session), Reviews(self.session)
        # Connected before the searches are, so that the first of them queues behind the warming up.
        self.evidence.changed.connect(self._begin, Qt.ConnectionType.SingleShotConnection)
        self.searches = Searches(self.session, self.evidence, preferences.tuning())
        context = Context(self.commands, self.session, self.evidence, Thumbnails(self.session), self.reviews)
        self.workspace = Workspace(context, self.searches, preferences)
        for folder in preferences.recent_cases():
            if folder != case.folder:
                self.commands.add_recent(folder, partial(self.case_wanted.emit, folder))
        self.welcome = welcome(self.commands)
        self.notice = Notice(button("Dismiss", lambda: self.notice.say("")), margins=(8, 6, 8, 6))
        self.case_title = ElidedLabel("title")
        self._body = stack(QWidget(), self.welcome, self.workspace)
        self.setCentralWidget(column(self._top_bar(), self.notice, self._body, spacing=0, grow=self._body))
        self._warming = Activity(self.session, self.session.searching)
        self.setStatusBar(StatusBar(context, self._warming, self.workspace.activities))
        self._sheet = DropSheet(self)
        self.paperwork = Paperwork(self, context, self.workspace)
        self._connect(context)
        if not self.restoreGeometry(preferences.layout("window")):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize()))
        self._load()

    def take(self, paths: Sequence[Path]) -> None:
        """Folders as evidence, and files as queries."""
        folders, files = [path for path in paths if path.is_dir()], [path for path in paths if not path.is_dir()]
        if cases := list(filter(is_case, folders)):
            self.case_wanted.emit(cases[0])
        elif folders:
            self.add_evidence(folders, then_search=files)
        else:
            self.search_for(files)

    def add_evidence(self, folders: Sequence[Path], then_search: Sequence[Path] = ()) -> None:
        self.evidence.add(folders)
        if then_search:
            self.searches.add_once_indexed(then_search)
        searching = then_search or self.searches.holding
        self.workspace.turn_to(self.workspace.search if searching else self.workspace.evidence)

    def search_for(self, queries: Sequence[Path | bytes], name: str = "") -> None:
        if queries:
            self.searches.add(queries, name)
            self.workspace.turn_to(self.workspace.search)

    def remember(self) -> None:
        self._preferences.keep_layout("window", self.saveGeometry())
        self._preferences.keep_tuning(self.searches.tuning)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        if data.hasUrls() or data.hasImage() or any(kind.startswith("image/") for kind in data.formats()):
            self._sheet.cover(data, has_evidence=bool(self.evidence.sources))
            self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self._sheet.aim(event.position())
        _accept_as_copy(event)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._sheet.hide()

    def dropEvent(self, event: QDropEvent) -> None:
        self._sheet.hide()
        _accept_as_copy(event)
        self._unpack(event.mimeData(), "Dropped picture", as_queries=self._sheet.aim(event.position()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.workspace.inspector.review.keep_note()
        self.searches.settle()
        self.remember()
        self.session.close()

    def _top_bar(self) -> QWidget:
        commands = self.commands
        pages = [tool(action, "page", text=True) for action in commands.pages.values()]
        buttons = (tool(commands.blur, text=True), tool(commands.export, "raised", text=True))
        sides = (row(self.case_title), row(STRETCH, *buttons))
        equal = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # which centres the pages
        equal.setHorizontalStretch(1)
        for side in sides:
            side.setSizePolicy(equal)
        return row(sides[0], *pages, sides[1], margins=(12, 0, 8, 6), spacing=4, role="topbar")

    def _connect(self, context: Context) -> None:
        commands, history = self.commands, self.reviews.history
        commands.add_folder.triggered.connect(self._choose_evidence)
        commands.add_queries.triggered.connect(lambda: self.search_for(choose_files(self, "Search for Pictures")))
        commands.add_query_folder.triggered.connect(self._choose_query_folder)
        commands.paste.triggered.connect(self._paste)
        commands.quit.triggered.connect(self.close)
        commands.blur.toggled.connect(context.thumbnails.set_blur)
        commands.hide_known.toggled.connect(self.evidence.hide_known)
        for action, step, possible in (
            (commands.undo, history.undo, history.canUndoChanged),
            (commands.redo, history.redo, history.canRedoChanged),
        ):
            action.setEnabled(False)
            action.triggered.connect(step)
            possible.connect(action.setEnabled)
        self.workspace.turning.connect(lambda: self._body.setCurrentWidget(self.workspace))
        self.session.failed.connect(self.notice.say)
        self.paperwork.details_read.connect(self._show_details)
        switches = (commands.blur, commands.table, commands.hide_known, *commands.overlays.values())
        self._preferences.remember_switches(switches)

    def _load(self) -> None:
        self.evidence.refresh()
        self.evidence.refresh_flags()
        self.searches.restore()
        self.paperwork.read_details()
        if self.session.case.read_only:
            self.notice.say(_READ_ONLY)

    def _begin(self) -> None:
        self._warming.run("Getting ready", lambda _: self.session.case.warm_up(self._warming.report))
        if self._body.currentWidget() is self.workspace:
            return
        if self.evidence.sources:
            self.workspace.turn_to(self.workspace.search)
        else:
            self._body.setCurrentWidget(self.welcome)
            self.commands.pages["search"].setChecked(False)

    def _show_details(self, details: Details) -> None:
        folder = self.session.case.folder
        unnamed = "Default case" if folder == default_folder() else folder.name
        name = plain("  ·  ".join(filter(None, (details.number, details.title))) or unnamed)
        self.case_title.setText(name)
        self.setWindowTitle(f"{name} – Tiepoint")

    def _choose_evidence(self) -> None:
        if folder := choose_folder(self, "Add a Folder of Evidence"):
            self.take([folder])

    def _choose_query_folder(self) -> None:
        if folder := choose_folder(self, "Search for a Folder of Pictures"):
            self.search_for([folder])

    def _paste(self) -> None:
        self._unpack(QGuiApplication.clipboard().mimeData(), "Pasted picture", as_queries=True)

    def _unpack(self, data: QMimeData | None, name: str, *, as_queries: bool) -> None:
        self.notice.say("")
        parcel = Parcel.of(data) if data else Parcel()
        if parcel.picture:
            self.search_for([parcel.picture], name)
        elif not parcel.paths:
            self.notice.say(_NO_PICTURE)
        elif as_queries:
            self.search_for(parcel.paths)
        else:
            self.take(parcel.paths)


def _accept_as_copy(event: QDropEvent) -> None:
    """Never as a move, after which a file manager would delete the evidence."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.setAccepted(event.dropAction() == Qt.DropAction.CopyAction)
