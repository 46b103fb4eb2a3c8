"""The pictures on show, under the buttons that choose how to look at them."""

from functools import reduce
from operator import or_

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.widgets import STRETCH, Choice, column, fill, row, stack, tool
from tiepoint.app.gui.commands import Commands
from tiepoint.app.gui.state.comparison import Comparison, Side
from tiepoint.app.gui.state.subjects import title
from tiepoint.app.gui.viewer.aligned_canvas import AlignedCanvas, Layers, View
from tiepoint.app.gui.viewer.canvas import ZOOM_STEP, Canvas
from tiepoint.app.gui.viewer.images import Shown
from tiepoint.app.gui.viewer.overlays import Overlay
from tiepoint.app.gui.viewer.pane import Pane
from tiepoint.engine.results import SearchSummary

_NARROWEST = 400  # fixed, so that the window never grows as the buttons change


class Stage(QWidget):
    def __init__(self, comparison: Comparison, commands: Commands) -> None:
        super().__init__()
        self._comparison, self._commands = comparison, commands
        self._layers: Layers | None = None
        self._aligning = False
        self.pair, self.aligned = Canvas("Pictures"), AlignedCanvas()
        self.region = Choice("Region to align and follow", {0: ""})
        self.region.setMinimumWidth(92)
        self._canvases = stack(self.pair, self.aligned)
        self._views = row(*(tool(action, text=True) for action in commands.views.values()), spacing=2)
        self._overlays = row(*map(tool, commands.overlays.values()), margins=(0, 0, 12, 0), spacing=2)
        self._finders = row(tool(commands.find_copies, text=True), tool(commands.find_clones, text=True), spacing=2)
        others = map(tool, (commands.find_region, commands.fit, commands.actual_size, commands.save_view))
        bar = row(
            self._finders, self._views, self.region, STRETCH, self._overlays, *others, margins=(8, 4, 8, 4), spacing=2
        )
        bar.setMinimumWidth(_NARROWEST)
        fill(self, column(self._canvases, bar, spacing=0, grow=self._canvases))

        commands.zoom_in.triggered.connect(lambda: self.canvas.zoom(ZOOM_STEP))
        commands.zoom_out.triggered.connect(lambda: self.canvas.zoom(1 / ZOOM_STEP))
        commands.fit.triggered.connect(lambda: self.canvas.fit())
        commands.actual_size.triggered.connect(lambda: self.canvas.zoom_to_pixels())
        for action in (*commands.views.values(), *commands.overlays.values(), commands.blur):
            action.toggled.connect(self._present)
        self.region.currentIndexChanged.connect(self._refine)
        comparison.refocused.connect(self._refocus)
        comparison.refined.connect(self._refine)
        self._refocus()

    @property
    def canvas(self) -> Canvas:
        return self.aligned if self._canvases.currentWidget() is self.aligned else self.pair

    def _refocus(self) -> None:
        focus = self._comparison.focus
        self.pair.show_panes([Pane(side.picture, "") for side in self._comparison.sides])
        self.pair.box = focus.subject.region if focus and isinstance(focus.subject, SearchSummary) else None
        self.pair.takes_boxes = focus is not None
        self._refine()

    def _refine(self) -> None:
        comparison = self._comparison
        with QSignalBlocker(self.region):
            self.region.offer({number: f"Region {number + 1}" for number in range(len(comparison.regions) or 1)})
        for pane, side, name in zip(self.pair.panes, comparison.sides, comparison.names, strict=False):
            pane.picture, pane.caption = side.picture, _caption(side, name if len(comparison.sides) > 1 else "")
        self.pair.regions, self.pair.leading_region = comparison.regions, self.region.value
        self.pair.proved = comparison.proof is None or comparison.proof.relation.verified
        self._layers, self._aligning = None, False
        self._present()

    def _present(self) -> None:
        commands, comparison = self._commands, self._comparison
        regions = comparison.regions
        chosen = next((view for view, action in commands.views.items() if action.isChecked()), View.SIDE_BY_SIDE)
        ready = bool(regions) and not any(side.loading for side in comparison.sides)
        if chosen is not View.SIDE_BY_SIDE and ready and not self._aligning:
            self._aligning = True
            comparison.align(regions[self.region.value], self._take_layers)
        for view, action in commands.views.items():
            action.setEnabled(view is View.SIDE_BY_SIDE or bool(regions))
        alone = len(comparison.sides) < 2 and not regions
        self._finders.setVisible(alone)
        self._views.setVisible(not alone)
        self._overlays.setVisible(not alone)
        self.region.setVisible(len(regions) > 1)
        self.pair.overlays = reduce(
            or_, (kind for kind, action in commands.overlays.items() if action.isChecked()), Overlay(0)
        )
        self.pair.blur = self.aligned.blur = commands.blur.isChecked()
        self.aligned.show_layers(self._layers, chosen)
        self._canvases.setCurrentWidget(self.aligned if regions and chosen is not View.SIDE_BY_SIDE else self.pair)
        for action in commands.overlays.values():
            action.setEnabled(self.canvas is self.pair)
        self.canvas.update()

    def _take_layers(self, layers: list[Shown]) -> None:
        query, match, difference = layers
        self._layers = Layers(query, match, difference, self._comparison.names)
        self._present()


def _caption(side: Side, name: str) -> str:
    return f"{name}{': ' if name else ''}{title(side.subject)}{' (stored thumbnail)' if side.unplugged else ''}"
