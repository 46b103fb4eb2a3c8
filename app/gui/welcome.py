"""What an empty case shows: the first thing to do."""

from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.theme import logo
from tiepoint.app.gui.base.widgets import STRETCH, Glyph, Placeholder, button, column, label, row, tool
from tiepoint.app.gui.commands import Commands
from tiepoint.app.gui.dialogs.help import TAGLINE


def welcome(commands: Commands) -> QWidget:
    glyph = Glyph(60)
    glyph.show_icon(logo())
    words = column(
        label("Tiepoint", "display"),
        label(TAGLINE, "muted"),
        spacing=0,
    )
    invitation = Placeholder(
        button("Add Folder…", commands.add_folder.trigger, primary=True),
        button("Open the Sample", commands.sample.trigger),
    )
    invitation.say(
        "folder-plus-outline",
        "Drop a folder of pictures here",
        "Then drop a picture to find its copies.\nThe folder is only read, and nothing leaves this computer.",
    )
    zone = column(invitation, margins=(0, 24, 0, 0), role="dropzone")
    zone.setFixedSize(620, 290)
    recent = [tool(action, text=True) for action in commands.recent.actions()[:3]]
    cases = row(STRETCH, tool(commands.new_case, text=True), tool(commands.open_case, text=True), *recent, STRETCH)
    return column(
        STRETCH,
        row(STRETCH, glyph, words, STRETCH, spacing=16),
        row(STRETCH, zone, STRETCH),
        cases,
        STRETCH,
        spacing=24,
    )
