"""The method and the three sliders that reorder a search."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from tiepoint.app.gui.base.widgets import STRETCH, Choice, column, fill, header, label, named, row, tool, tooltip
from tiepoint.app.gui.commands import Commands
from tiepoint.app.gui.state.searches import Searches
from tiepoint.engine.tuning import PRESETS, Method, Preset, Tuning

_METHODS = {
    Method.COMBINED: "Proof, then likeness",
    Method.MULTICUE: "Multi-cues likeness only",
    Method.PSC: "Sparse-coding likeness only",
}


@dataclass(frozen=True)
class _Scale:
    """A slider from `lowest` to 100, standing for one field of a tuning."""

    field: str
    name: str
    left: str
    right: str
    readout: str
    unused_by: Method
    lowest: int = 0
    unit: int = 100  # slider steps to 1 of the field


_SCALES = (
    _Scale("sift_weight", "Weight a", "Texture layout", "Local detail", "a = {:.2f}", Method.PSC),
    _Scale("global_weight", "Weight w", "Parts", "Whole picture", "w = {:.2f}", Method.MULTICUE),
    _Scale("stage_percentage", "Stage percentage", "Shortlist few", "Keep all", "{:.0f}%", Method.MULTICUE, 1, 1),
)


class TuningPanel(QWidget):
    def __init__(self, searches: Searches, commands: Commands) -> None:
        super().__init__()
        self._searches = searches
        self.method = Choice("Method", _METHODS)
        self.preset = Choice[Preset | None]("Preset", {**{preset: preset.name for preset in PRESETS}, None: "Custom"})
        for place, preset in enumerate(PRESETS):
            self.preset.setItemData(place, tooltip(preset.purpose), Qt.ItemDataRole.ToolTipRole)
        self.sliders = {scale.field: named(QSlider(Qt.Orientation.Horizontal), scale.name) for scale in _SCALES}
        self._readouts = {scale: label(role="readout") for scale in _SCALES}
        self._blocks = {scale: self._block(scale) for scale in _SCALES}
        title = header(label("Tuning", "strong"), STRETCH, self.preset, tool(commands.reset_tuning))
        self.preset.setMinimumWidth(136)
        body = column(self.method, *self._blocks.values(), margins=(12, 0, 12, 12), spacing=10)
        fill(self, column(title, body, spacing=0, role="ruled"))

        self.method.currentIndexChanged.connect(lambda: self._change(method=self.method.value))
        self.preset.currentIndexChanged.connect(self._take_preset)
        commands.reset_tuning.triggered.connect(lambda: searches.tune(Tuning()))
        searches.tuned.connect(self._show)
        self._show()

    def _block(self, scale: _Scale) -> QWidget:
        slider = self.sliders[scale.field]
        slider.setRange(scale.lowest, 100)
        slider.valueChanged.connect(partial(self._slide, scale))
        slider.setToolTip(tooltip(f"{scale.name}. It reorders similar pictures, and never hides a verified match."))
        ends = row(label(scale.left, "small"), STRETCH, self._readouts[scale], STRETCH, label(scale.right, "small"))
        return column(ends, slider, spacing=1)

    def _slide(self, scale: _Scale, position: int) -> None:
        self._change(**{scale.field: position / scale.unit})

    def _take_preset(self) -> None:
        if preset := self.preset.value:
            self._searches.tune(replace(preset.tuning, method=self.method.value))

    def _change(self, **changes: Any) -> None:
        self._searches.tune(replace(self._searches.tuning, **changes))

    def _show(self) -> None:
        tuning = self._searches.tuning
        presets = (preset for preset in PRESETS if replace(preset.tuning, method=tuning.method) == tuning)
        with QSignalBlocker(self.method), QSignalBlocker(self.preset):
            self.method.choose(tuning.method)
            self.preset.choose(next(presets, None))
        for scale in _SCALES:
            value = getattr(tuning, scale.field)
            with QSignalBlocker(slider := self.sliders[scale.field]):
                slider.setValue(round(value * scale.unit))
            self._readouts[scale].setText(scale.readout.format(value))
            self._blocks[scale].setEnabled(tuning.method is not scale.unused_by)
