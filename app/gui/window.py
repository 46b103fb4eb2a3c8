"""The window of one case."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QWidget

from tiepoint.app.gui.base.widgets import STRETCH, ElidedLabel, button, column, row, stack, tool
from tiepoint.app.gui.commands import Commands
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.intake import Intake
from tiepoint.app.gui.panels.notice import Notice
from tiepoint.app.gui.panels.status import StatusBar
from tiepoint.app.gui.paperwork import Paperwork
from tiepoint.app.gui.preferences import Preferences
from tiepoint.app.gui.state.evidence import Evidence
from tiepoint.app.gui.state.reviews import Reviews
from tiepoint.app.gui.state.searches import Searches
from tiepoint.app.gui.state.session import Session
from tiepoint.app.gui.state.thumbnails import Thumbnails
from tiepoint.app.gui.state.warm_up import WarmUp
from tiepoint.app.gui.welcome import welcome
from tiepoint.app.gui.workspace import Workspace
from tiepoint.engine.case import Case, default_folder
from tiepoint.engine.results import Details
from tiepoint.engine.text import plain

_FIRST_SIZE = QSize(1440, 900)
_READ_ONLY = "This case is open elsewhere, so it is read-only here. To change it, close it there and open it again."


class Window(QMainWindow):
    case_wanted = Signal(object)  # a folder

    def __init__(self, case: Case, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.commands, self.session = Commands(self), Session(case, self)
        self.evidence, self.reviews = Evidence(self.session), Reviews(self.session)
        self.searches = Searches(self.session, self.evidence, preferences.tuning())
        thumbnails = Thumbnails(self.session, preferences.tile_size())
        context = Context(self.commands, self.session, self.evidence, thumbnails, self.reviews)
        self.workspace = Workspace(context, self.searches, preferences)
        for folder in preferences.recent_cases():
            if folder != case.folder:
                self.commands.add_recent(folder, partial(self.case_wanted.emit, folder))
        self.welcome = welcome(self.commands)
        self.notice = Notice(button("Dismiss", lambda: self.notice.say("")), margins=(8, 6, 8, 6))
        self.case_title = ElidedLabel("title")
        self._body = stack(QWidget(), self.welcome, self.workspace)
        self.setCentralWidget(column(self._top_bar(), self.notice, self._body, spacing=0, grow=self._body))
        self._warming = WarmUp(self.session)
        self.setStatusBar(StatusBar(context, self._warming, self.workspace.activities))
        self.intake = Intake(self, context, self.workspace)
        self.paperwork = Paperwork(self, context, self.workspace)
        self._connect(thumbnails)
        if not self.restoreGeometry(preferences.layout("window")):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize()))
        self.setFocus()  # or the first button would take it
        self._load()

    def remember(self) -> None:
        self._preferences.keep_layout("window", self.saveGeometry())
        self._preferences.keep_tuning(self.searches.tuning)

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

    def _connect(self, thumbnails: Thumbnails) -> None:
        commands, history = self.commands, self.reviews.history
        commands.quit.triggered.connect(self.close)
        commands.blur.toggled.connect(thumbnails.set_blur)
        commands.larger_tiles.triggered.connect(lambda: thumbnails.grow(1))
        commands.smaller_tiles.triggered.connect(lambda: thumbnails.grow(-1))
        thumbnails.resized.connect(self._preferences.keep_tile_size)
        commands.hide_known.toggled.connect(self.evidence.hide_known)
        for action, step, possible in (
            (commands.undo, history.undo, history.canUndoChanged),
            (commands.redo, history.redo, history.canRedoChanged),
        ):
            action.setEnabled(False)
            action.triggered.connect(step)
            possible.connect(action.setEnabled)
        self.workspace.turning.connect(lambda: self._body.setCurrentWidget(self.workspace))
        self.evidence.changed.connect(self._begin, Qt.ConnectionType.SingleShotConnection)
        self.session.failed.connect(self.notice.say)
        self.intake.answered.connect(self.notice.say)
        self.intake.case_wanted.connect(self.case_wanted)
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
