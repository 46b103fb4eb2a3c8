"""Every action of the window, with its menu entry and its shortcut."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from tiepoint.app.gui.base.theme import Theme, Tone, icon
from tiepoint.app.gui.panels.badges import MARKS
from tiepoint.app.gui.viewer.aligned_canvas import View
from tiepoint.app.gui.viewer.overlays import Overlay
from tiepoint.engine.results import Mark
from tiepoint.engine.text import plain


class Commands:
    """Only declares the actions. Whichever part of the window does the work connects to them."""

    _menu: QMenu  # the one being filled

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self._case_menu()
        self._evidence_menu()
        self._search_menu()
        self._review_menu()
        self._view_menu()
        self._record_menu()
        self._begin("&Help")
        self.sample = self._add("Open the &Sample", "Ctrl+Shift+O")
        self.shortcuts = self._add("&Keyboard Shortcuts", "F1")
        self.about = self._add("&About Tiepoint", "Shift+F1")

    def add_recent(self, folder: Path, chosen: Callable[[], object]) -> None:
        number = len(self.recent.actions()) + 1
        action = self.recent.addAction(icon("history"), plain(folder).replace("&", "&&"), f"Ctrl+K, {number}", chosen)
        action.setIconText(plain(folder.name).replace("&", "&&"))
        self.recent.setEnabled(True)

    def _case_menu(self) -> None:
        self._begin("&Case")
        self.new_case = self._add("&New Case…", "Ctrl+N", "briefcase-plus-outline")
        self.open_case = self._add("&Open Case…", "Ctrl+O", "briefcase-outline")
        self.recent = self._menu.addMenu("Open &Recent")
        self.recent.setEnabled(False)
        self.details = self._add("Case &Details…", "Ctrl+I", "card-text-outline")
        self._menu.addSeparator()
        self.export = self._add("&Export Report…", "Ctrl+E", "file-export-outline")
        self.export.setIconText("Export")
        self.save_view = self._add("&Save View as PNG…", "Ctrl+S", "camera-outline")
        self._menu.addSeparator()
        self.quit = self._add("&Quit", "Ctrl+Q")

    def _evidence_menu(self) -> None:
        self._begin("&Evidence")
        self.add_folder = self._add("&Add Folder…", "Ctrl+D", "folder-plus-outline")
        self.pause = self._add("&Pause Indexing", "Ctrl+P", "pause")
        self.resume = self._add("Resume &Indexing", "Ctrl+Shift+P", "play")
        self._menu.addSeparator()
        self.rescan = self._add("&Rescan", "F5", "refresh")
        self.rename = self._add("Re&name Source…", "F2", "pencil-outline")
        self.relocate = self._add("&Locate Source…", "Ctrl+Shift+L", "folder-search-outline")
        self.remove_source = self._add("Re&move Source…", "Ctrl+Shift+Del", "trash-can-outline")
        self._menu.addSeparator()
        self.filter_names = self._add("&Filter by Name", "/", "magnify")
        self.hash_lists = self._add("&Hash Lists…", "Ctrl+Shift+H", "pound")
        self.hide_known = self._add("Hide &Known Files", "H", "shield-off-outline", checkable=True)

    def _search_menu(self) -> None:
        self._begin("&Search")
        self.add_queries = self._add("Search for &Pictures…", "Ctrl+F", "image-plus")
        self.add_query_folder = self._add("Search for a &Folder of Pictures…", "Ctrl+Shift+F")
        self.paste = self._add("Search for the &Clipboard", "Ctrl+V", "content-paste")
        self.find_copies = self._add("Find Copies of &This Picture", "F", "image-search-outline")
        self.find_copies.setIconText("Find Copies")
        self.find_region = self._add("Find Copies of the &Zoomed Region", "Shift+F", "selection-search")
        self._menu.addSeparator()
        self.search_again = self._add("Search &Again", "Ctrl+R", "refresh")
        self.search_all_again = self._add("Search Again for A&ll", "Ctrl+Shift+R")
        self.more = self._add("Show &More Similar Pictures", "M", "playlist-plus")
        self.remove_query = self._add("&Remove Query", "Ctrl+Del", "trash-can-outline")
        self.reset_tuning = self._add("Reset T&uning", "Ctrl+T", "restore")
        self._menu.addSeparator()
        self.find_groups = self._add("Find &Groups", "Ctrl+G", "image-multiple-outline")
        self.make_reference = self._add("Compare the Group &with This Picture", "R", "pin-outline")
        self.find_clones = self._add("Find Cl&ones in This Picture", "L", "content-duplicate")
        self.find_clones.setIconText("Find Clones")
        self.find_all_clones = self._add("Find Clones in &Every Picture", "Shift+L")
        self.stop = self._add("&Stop", "Esc", "stop")

    def _review_menu(self) -> None:
        self._begin("&Review")
        keys = {Mark.CONFIRMED: ("&Confirm", "C"), Mark.REJECTED: ("&Reject", "X"), Mark.UNSURE: ("&Unsure", "U")}
        self.marks = {mark: self._add(*keys[mark], MARKS[mark].symbol, MARKS[mark].tone) for mark in Mark}
        self.unmark = self._add("C&lear Mark", "Backspace")
        self.note = self._add("Write a &Note", "N", "note-edit-outline")
        self.undo = self._add("Un&do", "Ctrl+Z", "undo")
        self.redo = self._add("Red&o", "Ctrl+Shift+Z", "redo")
        self._menu.addSeparator()
        self.next_picture = self._add("N&ext Picture", "J")
        self.previous_picture = self._add("&Previous Picture", "K")
        self.next_entry = self._add("Next &Query or Group", "Shift+J")
        self.previous_entry = self._add("Previous Query or &Group", "Shift+K")

    def _view_menu(self) -> None:
        self._begin("&View")
        self.pages = self._exclusive(
            evidence=self._add("&Evidence", "Ctrl+1", "folder-multiple-image"),
            search=self._add("&Search", "Ctrl+2", "image-search-outline"),
            groups=self._add("&Groups", "Ctrl+3", "image-multiple-outline"),
            clones=self._add("&Clones", "Ctrl+4", "content-duplicate"),
        )
        self.table = self._add("Results as a &Table", "T", "table", checkable=True)
        self.larger_tiles = self._add("La&rger Thumbnails", "Ctrl++; Ctrl+=")
        self.smaller_tiles = self._add("S&maller Thumbnails", "Ctrl+-")
        self.enlarge = self._add("Enlarge the &Pictures", "E", "arrow-expand", checkable=True)
        self.blur = self._add("&Blur Pictures", "B", "eye-off-outline", checkable=True)
        self.blur.setIconText("Blur")
        self._menu.addSeparator()
        views = self._exclusive(
            side_by_side=self._add("S&ide by Side", "1", "view-column-outline"),
            wipe=self._add("&Wipe", "2", "compare"),
            blink=self._add("Bli&nk", "3", "animation-outline"),
            difference=self._add("&Difference", "4", "vector-difference"),
        )
        self.views = {View(name): action for name, action in views.items()}
        self.overlays = {
            Overlay.OUTLINES: self._add("&Outlines", "O", "vector-square", checkable=True),
            Overlay.TIE_LINES: self._add("Tie &Lines", "I", "vector-line", checkable=True),
            Overlay.KEYPOINTS: self._add("&Keypoints", "P", "chart-bubble", checkable=True),
        }
        self.overlays[Overlay.OUTLINES].setChecked(True)
        self.overlays[Overlay.TIE_LINES].setChecked(True)
        self.views[View.SIDE_BY_SIDE].setChecked(True)
        self._menu.addSeparator()
        self.zoom_in = self._add("&Zoom In", "+; =")
        self.zoom_out = self._add("Zoom O&ut", "-")
        self.fit = self._add("&Fit", "0", "fit-to-screen-outline")
        self.actual_size = self._add("&Actual Pixels", "Z", "magnify-scan")
        self._menu = self._menu.addMenu("T&heme")
        themes = self._exclusive(
            system=self._add("Follow the &System", "Ctrl+K, S"),
            light=self._add("&Light", "Ctrl+K, L"),
            dark=self._add("&Dark", "Ctrl+K, D"),
        )
        self.themes = {Theme(name): action for name, action in themes.items()}

    def _record_menu(self) -> None:
        self._begin("Rec&ord")
        self.verify = self._add("&Verify the Case", "Ctrl+Shift+V", "shield-check-outline")
        self.repeat = self._add("&Repeat a Report…", "Ctrl+Shift+E", "repeat")
        self.audit_log = self._add("Audit &Log", "Ctrl+L", "history")
        self.selftest = self._add("&Self-Test", "Ctrl+Shift+T", "clipboard-check-outline")

    def _begin(self, title: str) -> None:
        self._menu = self._window.menuBar().addMenu(title)

    def _add(
        self, text: str, keys: str, symbol: str = "", tone: Tone = Tone.INK, *, checkable: bool = False
    ) -> QAction:
        action = QAction(text, self._window, checkable=checkable)
        action.setShortcuts(QKeySequence.listFromString(keys))
        if symbol:
            action.setIcon(icon(symbol, tone))
        self._menu.addAction(action)
        return action

    def _exclusive(self, **actions: QAction) -> dict[str, QAction]:
        group = QActionGroup(self._window)
        for action in actions.values():
            action.setCheckable(True)
            group.addAction(action)
        self._menu.addSeparator()
        return actions
