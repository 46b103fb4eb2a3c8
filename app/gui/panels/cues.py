"""What each cue contributed to a match's rank."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.theme import Tone
from tiepoint.engine.tuning import CUE_TITLES

_MARGIN, _TITLE_WIDTH, _VALUE_WIDTH, _BAR_HEIGHT, _TALLEST_LINE = 10, 120, 56, 8, 24


class CueBars(QWidget):
    """A bar for each cue: to the right of the axis it raised the score, to the left it lowered it."""

    def __init__(self) -> None:
        super().__init__(accessibleName="What each cue contributed")
        self.cues: dict[str, float] = {}

    def show_cues(self, cues: Mapping[str, float]) -> None:
        self.cues = {title: cues[key] for key, title in CUE_TITLES.items() if key in cues}
        self.setAccessibleDescription(", ".join(f"{title} {value:+.2f}" for title, value in self.cues.items()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        lines = {**self.cues, "Score": sum(self.cues.values())}
        low, high = min(0, *lines.values()), max(0, *lines.values())
        left = _MARGIN + _TITLE_WIDTH + _VALUE_WIDTH + 16
        unit = (self.width() - left - 2 * _MARGIN) / ((high - low) or 1)
        axis, height = left - low * unit, min(_TALLEST_LINE, (self.height() - _MARGIN) / len(lines))
        with QPainter(self) as painter:
            for place, (title, value) in enumerate(lines.items()):
                text = QRectF(_MARGIN, _MARGIN / 2 + place * height, _TITLE_WIDTH + _VALUE_WIDTH, height)
                total = place == len(self.cues)
                painter.setPen((Tone.INK if total else Tone.MUTED).colour)
                painter.drawText(text, Qt.AlignmentFlag.AlignVCenter, title)
                painter.setPen(Tone.INK.colour)
                painter.drawText(text, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, f"{value:+.2f}")
                bar = QRectF(axis, text.center().y() - _BAR_HEIGHT / 2, value * unit, _BAR_HEIGHT).normalized()
                painter.fillRect(bar, (Tone.MUTED if total else Tone.ACCENT if value > 0 else Tone.WARN).colour)
                painter.fillRect(QRectF(axis, text.top(), 1, height), Tone.LINE.colour)
