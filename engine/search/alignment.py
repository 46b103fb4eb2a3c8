"""Lays the query over a stored picture, sharpens the fit on the pixels, and finds the area that agrees."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats, Pixels
from tiepoint.engine.search import pixels
from tiepoint.engine.search.homography import inverse, jacobian, project
from tiepoint.engine.search.pixels import CELL, Windows
from tiepoint.engine.search.sides import Side

AGREES = 0.5  # the correlation of a window that agrees; between strangers about one window in a hundred does
CHANCE_PATCH = 8.0  # evidence that a connected patch of windows can gather by chance
ENLARGEMENT = 1.25  # of the coarser picture, so that its finest detail falls within the compared band
LEAST_CELLS = 3
SETTLED = 0.15  # pixels; a smaller correction is not worth another look


@dataclass(frozen=True, eq=False)
class Canvas:
    """A box of the stored picture, in its units, and the pixels that a unit is compared at."""

    box: Doubles  # left, top, right, bottom
    density: float

    @cached_property
    def cells(self) -> tuple[int, int]:
        columns, rows = ((self.box[2:] - self.box[:2]) * self.density - 2) // CELL
        return max(int(columns), LEAST_CELLS), max(int(rows), LEAST_CELLS)

    @cached_property
    def size(self) -> tuple[int, int]:
        return self.cells[0] * CELL + 2, self.cells[1] * CELL + 2

    @cached_property
    def from_units(self) -> Doubles:
        left, top = self.box[:2] * self.density + 0.5
        return np.array([[self.density, 0, -left], [0, self.density, -top], [0, 0, 1]])

    @cached_property
    def from_cells(self) -> Doubles:
        """From a cell's column and row to the units of its centre."""
        left, top = self.box[:2] + (CELL / 2 + 1) / self.density
        return np.array([[CELL / self.density, 0, left], [0, CELL / self.density, top], [0, 0, 1]])

    def at_most(self, area: float) -> "Canvas":
        width, height = self.box[2:] - self.box[:2]
        return Canvas(self.box, min(self.density, math.sqrt(area / (width * height))))


@dataclass(frozen=True, eq=False)
class Overlay:
    """The outcome of one comparison. The masks have a value a cell."""

    homography: Doubles
    canvas: Canvas
    greys: tuple[Pixels, Pixels]  # the query and the stored picture on the canvas
    details: tuple[Floats, Floats]
    windows: Windows
    covered: Array  # where both pictures are present
    agreeing: Array  # patches too large for chance
    evidence: float

    @cached_property
    def comparable(self) -> Array:
        """Where both pictures have detail."""
        return np.asarray(self.covered & (self.windows.query_detail > 1) & (self.windows.stored_detail > 1))

    @cached_property
    def share(self) -> float:
        """Of the comparable cells, those that agree."""
        return pixels.share(self.agreeing, self.comparable)


def overlap(query: Side, stored: Side, homography: Doubles) -> Doubles | None:
    """The polygon that both pictures cover, in the stored one's units; None if the transform is no view of a plane."""
    polygon = np.column_stack([query.corners, np.ones(4)]) @ homography.T
    width, height = stored.extent
    # Clipping in homogeneous coordinates copes with a query that reaches past the horizon of a slanted picture.
    for edge in ((1, 0, 0), (0, 1, 0), (-1, 0, width), (0, -1, height)):
        sides, kept = (polygon @ edge).tolist(), []
        for i, (side, before) in enumerate(zip(sides, sides[-1:] + sides, strict=False)):
            if (side >= 0) != (before >= 0):
                kept.append((polygon[i] * before - polygon[i - 1] * side) / (before - side))
            if side >= 0:
                kept.append(polygon[i])
        if len(kept) < 3:
            return None
        polygon = np.array(kept)
    return polygon[:, :2] / polygon[:, 2:] if (polygon[:, 2] > 1e-6).all() else None


def finest_canvas(query: Side, stored: Side, homography: Doubles, area: Doubles) -> Canvas:
    """The box around an area of the stored picture, at the resolution of whichever picture has less."""
    box = np.concatenate([area.min(axis=0), area.max(axis=0)])
    shrinking = abs(np.linalg.det(jacobian(inverse(homography), area.mean(axis=0)))) ** 0.5
    return Canvas(box, min(max(stored.grey.shape), ENLARGEMENT * max(query.grey.shape) * shrinking))


def align(query: Side, stored: Side, homography: Doubles, negative: bool, canvas: Canvas, looks: int) -> Overlay:
    """The best of up to `looks` overlays, each corrected by the one before."""
    grey = stored.rendered(canvas.from_units, np.full(2, canvas.density), canvas.size)
    grey = ~grey if negative else grey
    target = grey, pixels.detail(grey)
    overlay = best = _overlay(query, homography, canvas, target)
    for _ in range(looks - 1):
        step = pixels.correction(overlay.windows, _weights(overlay))
        corners = np.array([(0, 0), canvas.size, (0, canvas.size[1]), (canvas.size[0], 0)])
        if np.abs(project(step, corners) - corners).max() < SETTLED:
            break
        homography = inverse(canvas.from_units) @ step @ canvas.from_units @ overlay.homography
        overlay = _overlay(query, homography, canvas, target)
        gain, best = overlay.evidence - best.evidence, max(best, overlay, key=lambda each: each.evidence)
        if gain < 0.02 * best.evidence:
            break
    return best


def _overlay(query: Side, homography: Doubles, canvas: Canvas, target: tuple[Pixels, Floats]) -> Overlay:
    back = inverse(homography)
    centre = project(back, (canvas.box[None, :2] + canvas.box[None, 2:]) / 2)[0]
    density = np.maximum(np.hypot(*jacobian(homography, centre.clip(0, query.extent))) * canvas.density, 1)
    moved = query.rendered(canvas.from_units @ homography, density, canvas.size)
    details = pixels.detail(moved), target[1]
    windows = pixels.compare(*details)
    covered = _covered(query, back @ canvas.from_cells, canvas)
    _, patches = cv2.connectedComponents(((windows.correlation > AGREES) & covered).view(np.uint8), connectivity=4)
    evidence = np.bincount(patches.ravel(), windows.evidence.ravel())
    evidence[0] = 0
    beyond_chance = evidence >= min(CHANCE_PATCH, max(evidence.max(), 1e-6))
    total = float(evidence[beyond_chance].sum())
    agreeing = beyond_chance.take(np.asarray(patches, np.int32))
    return Overlay(homography, canvas, (moved, target[0]), details, windows, covered, agreeing, total)


def _covered(query: Side, cells_to_query: Doubles, canvas: Canvas) -> Array:
    to_one_pixel = np.array([[1 / query.extent[0], 0, -0.5], [0, 1 / query.extent[1], -0.5], [0, 0, 1]])
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return np.asarray(
        cv2.warpPerspective(np.ones((1, 1), np.uint8), to_one_pixel @ cells_to_query, canvas.cells, flags=flags) > 0
    )


def _weights(overlay: Overlay) -> Floats:
    """The agreeing cells and their fringe pull the fit, the more so the better they agree."""
    near = cv2.dilate(overlay.agreeing.view(np.uint8), np.ones((5, 5), np.uint8)) & overlay.covered
    return np.asarray(near * np.maximum(overlay.windows.correlation, 0) ** 2, np.float32)
