"""Uses the window as a person does: by drops, keys and clicks."""

import time
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog
from shiboken6 import isValid

from tiepoint.app.gui.launcher import Launcher
from tiepoint.app.gui.state.subjects import title

PATIENCE = 300  # seconds, enough to compile every kernel on a slow machine
LEFT_BUTTON, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, case_folder, *paths, demo=False):
        self.launcher = Launcher(paths, case_folder, demo=demo)
        self.window.resize(1366, 768)
        self.wait()

    window = property(lambda self: self.launcher.window)
    case = property(lambda self: self.window.session.case)
    workspace = property(lambda self: self.window.workspace)
    page = property(lambda self: self.workspace.page)
    inspector = property(lambda self: self.workspace.inspector)
    canvas = property(lambda self: self.inspector.stage.canvas)
    notice = property(lambda self: self.window.notice.text.text())

    @property
    def dialog(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()][-1]

    def wait(self, until=None):
        """Until the window has nothing left to do, or the condition holds."""
        deadline = time.monotonic() + PATIENCE
        while True:
            QTest.qWait(0)
            if until() if until else not self.window.session.busy:
                return
            assert time.monotonic() < deadline, "The window never came to rest"
            time.sleep(0.003)

    def rest(self):
        """Painting asks for thumbnails and tallies, so it takes a second look to see them."""
        for _ in range(2):
            self.window.repaint()
            self.wait()

    def quit(self):
        if isValid(self.window):
            self.launcher.finish()
            self.window.deleteLater()
            QTest.qWait(0)

    def drop(self, *paths, data=None, at=(800, 400), wait=True):
        """Gives the action that the window told the source of the drag to take."""
        if data is None:
            data = QMimeData()
            data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            event = kind(QPointF(*at), actions, data, LEFT_BUTTON, Qt.KeyboardModifier.ShiftModifier)
            QApplication.sendEvent(self.window.windowHandle(), event)
        if wait:
            self.wait()
        return event.dropAction()

    def press(self, *shortcuts):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        for shortcut in shortcuts:
            QTest.keySequence(self.window.focusWidget() or self.window, QKeySequence(shortcut))
            self.wait()

    def type(self, text):
        QTest.keyClicks(self.window.focusWidget(), text)

    def click(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        button = [button for button in buttons if button.isVisible() and button.text().strip().startswith(text)][-1]
        QTest.mouseClick(button, LEFT_BUTTON, pos=QPoint(8, button.height() // 2))
        self.wait()

    def pick(self, choice, text):
        choice.setCurrentIndex(choice.findText(text))
        choice.activated.emit(choice.currentIndex())
        self.wait()

    def drag(self, widget, start, end):
        QTest.mousePress(widget, LEFT_BUTTON, pos=QPoint(*map(round, start)))
        QTest.mouseMove(widget, QPoint(*map(round, end)))
        QTest.mouseRelease(widget, LEFT_BUTTON, pos=QPoint(*map(round, end)))
        self.wait()

    def box(self, corners):
        """Drag between two points of the first picture, given in its pixels."""
        self.drag(self.canvas, *self.canvas.panes[0].to_screen(np.array(corners)))

    def choosing(self, path):
        """Answers whichever file dialog opens meanwhile."""
        return patch.multiple(
            QFileDialog,
            getExistingDirectory=lambda *_, **__: str(path),
            getOpenFileName=lambda *_, **__: (str(path), ""),
            getOpenFileNames=lambda *_, **__: ([str(path)], ""),
            exec=lambda _: True,
            selectedFiles=lambda _: [str(path)],
        )

    def entries(self):
        """The sidebar, as it reads."""
        self.rest()
        rows = self.page.entries.model()
        return [rows.index(row, 0).data() for row in range(rows.rowCount())]

    def open_entry(self, name):
        sidebar = self.page.entries
        row = next(row for row, text in enumerate(self.entries()) if text.startswith(name))
        self._click_row(sidebar, row)

    def matches(self, *, verified=False):
        return [title(match.picture) for match in self.page.results.matches.items if match.verified or not verified]

    def select(self, name):
        grid = self.page.gallery
        tiles = [grid.itemDelegate().tile_at(row) for row in range(grid.model().rowCount())]
        self._click_row(grid, next(row for row, tile in enumerate(tiles) if tile.title.startswith(name)))

    def _click_row(self, view, row):
        index = view.model().index(row, 0)
        view.scrollTo(index)
        QTest.mouseClick(view.viewport(), LEFT_BUTTON, pos=view.visualRect(index).center())
        self.wait()

    def export(self, out, *choices):
        self.press("Ctrl+E")
        for choice in (out.suffix[1:].upper(), *choices):
            self.click(choice, self.dialog)
        with self.choosing(out):
            self.click("Export…", self.dialog)
        return self.finish_task()

    def finish_task(self):
        """Read the result of a job, and close its dialog."""
        outcome = self.dialog.outcome
        self.click("Close", self.dialog)
        return outcome
