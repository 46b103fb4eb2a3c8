"""What is remembered between launches: layout, switches, sliders and recent cases."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtGui import QAction

from tiepoint.app.gui.base.theme import Theme
from tiepoint.engine.case import is_case
from tiepoint.engine.errors import SettingError
from tiepoint.engine.tuning import Tuning

_MOST_RECENT = 8
_SLIDERS = ("sift_weight", "global_weight", "stage_percentage")  # never the method: each launch looks for proof


class Preferences:
    def __init__(self) -> None:
        self._settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "tiepoint", "window")

    def layout(self, name: str) -> QByteArray:
        return cast(QByteArray, self._settings.value(f"layout/{name}", QByteArray(), QByteArray))

    def keep_layout(self, name: str, state: QByteArray) -> None:
        self._settings.setValue(f"layout/{name}", state)

    def remember_switches(self, actions: Iterable[QAction]) -> None:
        """Set these as they were left, and store each change."""
        for action in actions:
            key = f"switches/{action.iconText()}"
            action.setChecked(bool(self._settings.value(key, action.isChecked(), bool)))
            action.toggled.connect(partial(self._settings.setValue, key))

    def theme(self) -> Theme:
        return next((theme for theme in Theme if theme == self._settings.value("theme")), Theme.SYSTEM)

    def keep_theme(self, theme: Theme) -> None:
        self._settings.setValue("theme", theme.value)

    def tile_size(self) -> int:
        return cast(int, self._settings.value("tile_size", 0, int))

    def keep_tile_size(self, size: int) -> None:
        self._settings.setValue("tile_size", size)

    def tuning(self) -> Tuning:
        kept = {name: self._settings.value(f"tuning/{name}", getattr(Tuning, name), float) for name in _SLIDERS}
        try:
            return Tuning.from_json(kept)
        except SettingError:
            return Tuning()

    def keep_tuning(self, tuning: Tuning) -> None:
        for name in _SLIDERS:
            self._settings.setValue(f"tuning/{name}", getattr(tuning, name))

    def recent_cases(self) -> list[Path]:
        return [folder for folder in self._recent() if is_case(folder)]

    def keep_recent(self, folder: Path) -> None:
        folders = list(dict.fromkeys([folder, *self._recent()]))[:_MOST_RECENT]
        self._settings.setValue("recent", list(map(str, folders)))

    def _recent(self) -> list[Path]:
        return list(map(Path, cast(list[str], self._settings.value("recent", [], list))))
