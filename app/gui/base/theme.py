"""The light and dark looks: colours, icons and the style sheet."""

from enum import Enum, StrEnum
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from tiepoint import resources

ICONS = Path(resources.__file__).parent / "icons"


class Theme(StrEnum):
    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


class Tone(Enum):
    """A colour by its purpose, in the light and the dark theme. Greys are neutral, so they tint no picture."""

    WINDOW = ("#f2f2f3", "#202124")
    PANEL = ("#ffffff", "#27282c")
    STAGE = ("#e2e3e5", "#151517")
    CONTROL = ("#fdfdfd", "#34363b")
    HOVER = ("#e7e8ea", "#3a3c42")
    LINE = ("#d5d6da", "#3c3e44")
    INK = ("#1c1d20", "#e9eaec")
    MUTED = ("#5f636b", "#a9adb5")
    FAINT = ("#a4a7ad", "#686b73")
    ACCENT = ("#1763cf", "#6aa9ff")
    ON_ACCENT = ("#ffffff", "#0c1626")
    SELECTED = ("#dce9fc", "#2b3d59")
    GOOD = ("#13753d", "#5fd28e")
    BAD = ("#bd2a26", "#ff8a82")
    WARN = ("#8f5b00", "#f2bb55")

    def __init__(self, *_: str) -> None:
        # Changed in place with the theme, so that icons made from it follow.
        self.colour = QColor()


_SCHEMES = {Theme.SYSTEM: Qt.ColorScheme.Unknown, Theme.LIGHT: Qt.ColorScheme.Light, Theme.DARK: Qt.ColorScheme.Dark}
_FONT_SCALES = {"display": 2, "title": 1.22, "small": 0.89}  # of the system's font: 9 points on Windows, 13 on macOS
_PALETTE = {
    QPalette.ColorRole.Window: Tone.WINDOW,
    QPalette.ColorRole.WindowText: Tone.INK,
    QPalette.ColorRole.Base: Tone.PANEL,
    QPalette.ColorRole.AlternateBase: Tone.WINDOW,
    QPalette.ColorRole.Text: Tone.INK,
    QPalette.ColorRole.PlaceholderText: Tone.MUTED,
    QPalette.ColorRole.Button: Tone.CONTROL,
    QPalette.ColorRole.ButtonText: Tone.INK,
    QPalette.ColorRole.Highlight: Tone.ACCENT,
    QPalette.ColorRole.HighlightedText: Tone.ON_ACCENT,
    QPalette.ColorRole.Accent: Tone.ACCENT,
}


def icon(name: str, tone: Tone = Tone.INK) -> QIcon:
    """A Material Design icon that follows the theme."""
    made: QIcon = qtawesome.icon(f"mdi6.{name}", color=tone.colour, color_disabled=Tone.FAINT.colour)
    return made


def logo() -> QIcon:
    return QIcon(str(ICONS / "tiepoint.svg"))


def apply_theme(theme: Theme) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.styleHints().setColorScheme(_SCHEMES[theme])  # for the title bar and the system's own dialogs
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = system_is_dark if theme is Theme.SYSTEM else theme is Theme.DARK
    if Tone.WINDOW.colour == QColor(Tone.WINDOW.value[dark]):
        return
    app.setStyle("Fusion")  # the one style that looks the same everywhere and takes a palette whole
    for tone in Tone:
        tone.colour.setRgb(QColor(tone.value[dark]).rgb())
    palette = QPalette(Tone.CONTROL.colour, Tone.WINDOW.colour)
    for role, tone in _PALETTE.items():
        palette.setColor(role, tone.colour)
        if tone is Tone.INK:
            palette.setColor(QPalette.ColorGroup.Disabled, role, Tone.FAINT.colour)
    app.setPalette(palette)
    sheet = Template(Path(resources.__file__).with_name("window.qss").read_text(encoding="utf-8"))
    colours = {tone.name.lower(): tone.colour.name() for tone in Tone}
    sizes = {name: f"{app.font().pointSizeF() * scale:.0f}pt" for name, scale in _FONT_SCALES.items()}
    app.setStyleSheet(sheet.substitute(colours | sizes, icons=ICONS.as_posix()))
