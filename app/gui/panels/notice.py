"""A sentence that needs attention, with the button that deals with it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.widgets import Glyph, Margins, fill, label, row
from tiepoint.app.gui.panels.badges import WARNING, Badge


class Notice(QWidget):
    def __init__(self, *buttons: QWidget, margins: Margins = (12, 0, 8, 8)) -> None:
        super().__init__()
        self._glyph, self.text = Glyph(20), label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        card = row(self._glyph, self.text, *buttons, margins=(10, 6, 6, 6), spacing=8, grow=self.text, role="notice")
        fill(self, row(card, margins=margins))
        self.hide()

    def say(self, text: str, badge: Badge = WARNING) -> None:
        """With no text it is hidden."""
        self._glyph.show_icon(badge.icon)
        self.text.setText(text)
        self.setVisible(bool(text))
