"""Small widgets and layout shorthands. Labels made here never read their text as markup."""

import html
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QToolButton,
    QWidget,
)

from tiepoint.app.gui.base.theme import Tone, icon

T = TypeVar("T")
B = TypeVar("B", bound=QAbstractButton)
W = TypeVar("W", bound=QWidget)
Margins = tuple[int, int, int, int]  # left, top, right, bottom
STRETCH = None  # in a row or column, the space that grows


def tooltip(text: str) -> str:
    """Tooltips have no plain-text mode, so the text is escaped."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def named(widget: W, name: str) -> W:
    """Give it a name for screen readers."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


class ElidedLabel(QLabel):
    """One line that gives way when it does not fit."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.contentsRect().width())
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)


def box(
    direction: QBoxLayout.Direction,
    *parts: QWidget | None,
    margins: Margins = (0, 0, 0, 0),
    spacing: int = 6,
    grow: QWidget | None = None,
    role: str = "",
) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    layout = QBoxLayout(direction, frame)
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        else:
            layout.addWidget(part, int(part is grow))
    return frame


row = partial(box, QBoxLayout.Direction.LeftToRight)
column = partial(box, QBoxLayout.Direction.TopToBottom)


def fill(parent: QWidget, content: QWidget) -> None:
    layout = QBoxLayout(QBoxLayout.Direction.TopToBottom, parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(content)


def header(*parts: QWidget | None, grow: QWidget | None = None) -> QFrame:
    """The top line of a panel. One height, so that neighbouring panels line up."""
    line = row(*parts, margins=(12, 0, 8, 0), spacing=2, grow=grow)
    line.setFixedHeight(40)
    return line


def splitter(orientation: Qt.Orientation, sizes: Mapping[QWidget, int], grow: QWidget) -> QSplitter:
    made = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    for place, part in enumerate(sizes):
        made.addWidget(part)
        made.setStretchFactor(place, int(part is grow))
    made.setSizes(list(sizes.values()))
    return made


def caption(action: QAction) -> str:
    """The text of a menu entry, without its mnemonic and ellipsis."""
    return re.sub("&(.)", r"\1", action.text()).rstrip("…")


def tool(action: QAction, role: str = "", *, text: bool = False) -> QToolButton:
    """A button for an action, named for screen readers, with the shortcut in its tooltip."""
    made = named(QToolButton(), caption(action))
    made.setIconSize(QSize(18, 18))
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(tooltip(f"{caption(action)}  ({keys})"))
    made.setDefaultAction(action)
    if text:
        made.setIconSize(QSize(22, 18))  # the extra width parts the icon from the words
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def button(text: str, clicked: Callable[[], object], *, primary: bool = False) -> QPushButton:
    made = QPushButton(text, autoDefault=False, default=primary)
    made.clicked.connect(lambda: clicked())
    return made


def ticked(button: B, checked: bool) -> B:
    button.setChecked(checked)
    return button


def progress_bar(name: str) -> QProgressBar:
    return named(QProgressBar(textVisible=False, maximum=0), name)


def show_progress(bar: QProgressBar, done: int, total: int | None) -> None:
    """In thousandths, because a count of bytes overflows Qt's integers. With nothing to show yet it just moves."""
    bar.setMaximum(1000 if done and total else 0)
    bar.setValue(1000 * done // total if total else 0)


def stack(*widgets: QWidget) -> QStackedWidget:
    made = QStackedWidget()
    for widget in widgets:
        made.addWidget(widget)
    return made


class Choice(QComboBox, Generic[T]):
    """A drop-down list of Python values. Qt's own item data would turn enums into strings."""

    def __init__(self, name: str, options: Mapping[T, str]) -> None:
        super().__init__(minimumContentsLength=5)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._options: dict[T, str] = {}
        self.offer(options)

    @property
    def value(self) -> T:
        return list(self._options)[self.currentIndex()]

    def choose(self, value: T) -> None:
        self.setCurrentIndex(list(self._options).index(value))

    def offer(self, options: Mapping[T, str]) -> None:
        """Replace the options, keeping the choice if it is still among them."""
        if options == self._options:
            return
        kept = list(options).index(self.value) if self._options and self.value in options else 0
        with QSignalBlocker(self):
            self._options = dict(options)
            self.clear()
            self.addItems(list(options.values()))
            self.setCurrentIndex(kept)
        self.currentIndexChanged.emit(kept)


class Glyph(QWidget):
    """An icon on its own."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self._icon = QIcon()

    def show_icon(self, shown: QIcon) -> None:
        self._icon = shown
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


class Placeholder(QWidget):
    """Stands where there is nothing to show, and says why and what to do."""

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self._glyph = Glyph(44)
        self.title = label(role="title", wrap=True)
        self.advice = label(role="muted", wrap=True)
        for text in (self.title, self.advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = (row(STRETCH, self._glyph, STRETCH), self.title, self.advice, row(STRETCH, *buttons, STRETCH))
        fill(self, column(STRETCH, *parts, STRETCH, margins=(24, 12, 24, 36), spacing=10))

    def say(self, symbol: str, title: str, advice: str = "") -> None:
        self._glyph.show_icon(icon(symbol, Tone.FAINT))
        self.title.setText(title)
        self.advice.setText(advice)
