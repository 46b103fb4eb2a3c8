"""A job that the user waits for: its progress, then its result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from tiepoint.app.gui.base.tables import text_table
from tiepoint.app.gui.base.theme import Tone
from tiepoint.app.gui.base.widgets import Glyph, column, fill, label, named, progress_bar, row, show_progress
from tiepoint.app.gui.dialogs.prompts import Dialog
from tiepoint.app.gui.panels.badges import Badge
from tiepoint.app.gui.state.session import Session
from tiepoint.engine.errors import TiepointError
from tiepoint.engine.progress import OnCount

_MOST_LINES, _OTHER_LINES = 12, 13  # the rows of a table that are seen at once, and the height of all else
_PROSE_WIDTH = 200  # of a column; narrower ones hold a word or a number
_BADGES = {True: Badge("check-circle", Tone.GOOD), False: Badge("alert", Tone.BAD), None: Badge("history")}


@dataclass(frozen=True)
class Result:
    good: bool | None  # None for what is only information
    title: str
    text: str = ""
    columns: Mapping[str, int] = field(default_factory=dict)  # heading and width
    rows: Sequence[Sequence[object]] = ()
    buttons: Mapping[str, Callable[[], object]] = field(default_factory=dict)


class TaskDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, doing: str, work: Callable[[OnCount], Result]) -> None:
        super().__init__(parent, doing, width=480)
        self.outcome: Result | None = None
        self._glyph, self.title, self.text = Glyph(28), label(f"{doing}…", "title"), label(role="muted", wrap=True)
        self._glyph.show_icon(Badge("timer-sand").icon)
        self._bar, self._body = progress_bar(doing), QWidget()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.hide()
        self._body.hide()
        self.lay_out(
            row(self._glyph, self.title, spacing=10, grow=self.title), self.text, self._bar, self._body, grow=self._body
        )
        self._session, self._stop = session, session.stop_signal()
        self._thousandths = -1
        # Behind the marks and tunings that are still being stored, which the job must see.
        session.records.run(lambda: None, lambda _: self._start(work), topic=self)

    def done(self, code: int) -> None:
        self._stop.set()
        self._session.records.drop(self)
        self._session.tasks.drop(self)
        super().done(code)

    def _start(self, work: Callable[[OnCount], Result]) -> None:
        def failed(message: str) -> None:
            self._show(Result(False, "That did not work", message))

        self._session.tasks.run(lambda: work(self._advance), self._show, failed, topic=self)

    def _advance(self, done: int, total: int) -> None:
        """Called by the job, which the exception unwinds."""
        if self._stop.is_set():
            raise TiepointError("Cancelled.")
        if total and (thousandths := 1000 * done // total) != self._thousandths:
            self._thousandths = thousandths
            self._session.tasks.post(lambda: self._show_progress(done, total))

    def _show_progress(self, done: int, total: int) -> None:
        if not self._stop.is_set():
            show_progress(self._bar, done, total)

    def _show(self, result: Result) -> None:
        self.outcome = result
        self._glyph.show_icon(_BADGES[result.good].icon)
        self.title.setText(result.title)
        self.text.setText(result.text)
        self.text.setVisible(bool(result.text))
        self._bar.hide()
        self.dismiss.setText("Close")
        for text, clicked in result.buttons.items():
            self.add_button(text, clicked)
        centre = self.geometry().center()
        if result.rows:
            self._body.show()
            fill(self._body, _readable_table(result))
            lines = min(len(result.rows), _MOST_LINES) + _OTHER_LINES
            self.resize(sum(result.columns.values()) + 60, lines * (self.fontMetrics().height() + 6))
        else:
            self.adjustSize()
        self.move(self.pos() + centre - self.geometry().center())


def _readable_table(result: Result) -> QWidget:
    """The table, above the selected row in full: its cells are often too long to be read."""
    table = text_table(result.title, result.columns, result.rows)
    whole = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The selected row in full")
    whole.setFixedHeight(4 * whole.fontMetrics().height() + 12)

    def show(index: QModelIndex) -> None:
        cells = [(heading, index.siblingAtColumn(place).data()) for place, heading in enumerate(result.columns)]
        whole.setPlainText("\n".join(f"{name}: {text}" for name, text in cells if result.columns[name] >= _PROSE_WIDTH))

    table.selectionModel().currentRowChanged.connect(show)
    table.selectRow(0)
    table.setTextElideMode(Qt.TextElideMode.ElideRight)
    return column(table, whole, grow=table)
