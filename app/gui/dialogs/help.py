"""The list of shortcuts, and what this program is."""

from importlib.metadata import version

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from tiepoint.app.gui.base.tables import text_table
from tiepoint.app.gui.base.theme import logo
from tiepoint.app.gui.base.widgets import Glyph, caption, column, label, row
from tiepoint.app.gui.dialogs.prompts import Dialog

TAGLINE = "Finds every copy of a picture, or of any part of it, and shows the proof."
_GESTURES = (
    ("Thumbnails", "Enlarge the pictures", "Double click"),
    ("Pictures", "Zoom both", "Wheel, or double click"),
    ("Pictures", "Pan both", "Drag, once zoomed"),
    ("Pictures", "Search for a region", "Drag a box; with Shift once zoomed"),
)


def show_shortcuts(menus: QMenuBar) -> None:
    rows = [
        (
            caption(menu.menuAction()),
            caption(action),
            action.shortcut().toString(QKeySequence.SequenceFormat.NativeText),
        )
        for menu in menus.findChildren(QMenu)
        for action in menu.actions()
        if not action.shortcut().isEmpty()
    ]
    dialog = Dialog(menus, "Keyboard Shortcuts")
    dialog.lay_out(
        text_table("Shortcuts", {"Where": 100, "Action": 270, "Keys": 230}, [*_GESTURES, *rows]), dismiss="Close"
    )
    dialog.resize(660, 560)
    dialog.open()


def show_about(parent: QWidget) -> None:
    glyph = Glyph(72)
    glyph.show_icon(logo())
    words = column(
        label(f"Tiepoint {version('tiepoint')}", "display"),
        label(TAGLINE, wrap=True),
        label(
            "It works offline and never writes to the evidence. Built with Qt for Python, under the LGPL.",
            "muted",
            wrap=True,
        ),
    )
    dialog = Dialog(parent, "About Tiepoint", width=480)
    dialog.lay_out(row(glyph, words, spacing=18), dismiss="Close")
    dialog.open()
