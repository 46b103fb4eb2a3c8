"""The examiner's mark and note on the pair on show."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QToolButton, QWidget

from tiepoint.app.gui.base.widgets import fill, named, row
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.state.comparison import Focus
from tiepoint.engine.results import Mark, Review


class ReviewBar(QWidget):
    noted = Signal()  # Return was pressed, so the keyboard can go back to the results

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._commands, self._reviews = context.commands, context.reviews
        self._focus: Focus | None = None
        self.buttons = {mark: self._button(mark) for mark in Mark}
        self.note = named(QLineEdit(placeholderText="Note  (N)"), "Note on this match")
        fill(self, row(*self.buttons.values(), self.note, margins=(12, 7, 12, 7), role="ruled"))

        self.note.editingFinished.connect(self.keep_note)
        self.note.returnPressed.connect(self.noted)
        self._commands.note.triggered.connect(lambda: self.note.setFocus())
        self._reviews.changed.connect(self._show)

    def show_focus(self, focus: Focus | None) -> None:
        self.keep_note()
        self._focus = focus
        paired = bool(focus and focus.match)
        for action in (*self._commands.marks.values(), self._commands.unmark, self._commands.note):
            action.setEnabled(paired)
        self.setVisible(paired)
        self._show()

    def keep_note(self) -> None:
        if self._focus and self._focus.match and self.note.isModified():
            self.note.setModified(False)
            self._reviews.change(self._focus.subject, [self._focus.match], note=self.note.text().strip())

    def _button(self, mark: Mark) -> QToolButton:
        action = self._commands.marks[mark]
        button = named(QToolButton(), action.iconText())
        button.setCheckable(True)
        button.setIcon(action.icon())
        button.setText(f" {action.iconText()}  ({action.shortcut().toString()})")
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setProperty("role", "raised")
        button.pressed.connect(self.keep_note)
        button.clicked.connect(lambda checked: (action if checked else self._commands.unmark).trigger())
        return button

    def _show(self) -> None:
        focus = self._focus
        review = self._reviews.of(focus.subject, focus.match) if focus and focus.match else Review()
        for mark, button in self.buttons.items():
            button.setChecked(mark is review.mark)
        if not self.note.isModified():
            self.note.setText(review.note)
