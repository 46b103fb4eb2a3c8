"""Grows a rough transform into the patch of pixels that it repeats."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats, Pixels
from tiepoint.engine.search import pixels
from tiepoint.engine.search.alignment import Canvas
from tiepoint.engine.search.geometry import jacobian, project
from tiepoint.engine.search.pixels import CELL, Windows
from tiepoint.engine.search.sides import Side

LOOKS = 9  # each one about doubles the reach of the last
MARGIN = 16  # pixels around a patch that are always looked at
LEAST_SHIFT = 10  # pixels; closer than this, a smooth or streaky area matches itself
MOST_ZOOM, MOST_SQUEEZE = 3.0, 2.0
HOPELESS = 0.35  # the correlation at the seeds of a transform that no correction will save
LEAST_EVIDENCE = 2.0  # after the first correction
SAME_GREY = 2.0  # grey levels that compression puts between two copies of a smooth area


@dataclass(frozen=True, eq=False)
class Layover:
    """One place of a picture laid over another."""

    picture: Side
    homography: Doubles  # from the source to the target, in units
    canvas: Canvas  # around the target

    @classmethod
    def around(cls, picture: Side, homography: Doubles, places: Array, margin: float) -> "Layover":
        density = max(picture.grey.shape)
        # On whole pixels, the target keeps all its grain.
        box = np.rint([places.min(axis=0) * density - margin, places.max(axis=0) * density + margin]) / density
        return cls(picture, homography, Canvas(box.clip(0, picture.extent).ravel(), density))

    @cached_property
    def source(self) -> Pixels:
        return self._rendered(self.homography)

    @cached_property
    def target(self) -> Pixels:
        return self._rendered(np.eye(3))

    @cached_property
    def details(self) -> tuple[Floats, Floats]:
        return pixels.detail(self.source), pixels.detail(self.target)

    @cached_property
    def windows(self) -> Windows:
        return pixels.compare(*self.details)

    @cached_property
    def covered(self) -> Array:
        """The cells whose source lies in the picture, and elsewhere."""
        here = project(self.canvas.from_cells, np.indices(self.canvas.cells).T.reshape(-1, 2))
        there = project(np.linalg.inv(self.homography), here)
        inside = ((there > 0) & (there < self.picture.extent)).all(axis=1)
        apart = np.hypot(*(here - there).T) * self.canvas.density > LEAST_SHIFT
        return np.asarray(inside & apart).reshape(self.canvas.cells[::-1])

    def cells_at(self, places: Array) -> tuple[Array, Array]:
        """The rows and columns of the cells nearest to these places."""
        cells = np.rint(project(np.linalg.inv(self.canvas.from_cells), places)).astype(int)
        columns, rows = cells.clip(0, np.subtract(self.canvas.cells, 1)).T
        return rows, columns

    def _rendered(self, homography: Doubles) -> Pixels:
        density = np.hypot(*homography[:2, :2]) * self.canvas.density
        return self.picture.rendered(self.canvas.from_units @ homography, density, self.canvas.size)


@dataclass(frozen=True, eq=False)
class Patch:
    """The cells of a layover in which the two places agree."""

    layover: Layover
    cells: Array

    @cached_property
    def places(self) -> Doubles:
        return project(self.layover.canvas.from_cells, np.argwhere(self.cells)[:, ::-1])

    @cached_property
    def evidence(self) -> float:
        return float(self.layover.windows.evidence[self.cells].sum())

    @cached_property
    def width(self) -> float:
        """In pixels, if it were square."""
        return CELL * math.sqrt(len(self.places))


def grow(picture: Side, rough: Doubles, seeds: Array) -> Patch | None:
    """The patch around the seeds, which are places in the target, with the transform sharpened on its pixels."""
    patch, margin = None, float(MARGIN)
    for look in range(LOOKS):
        homography = _affine(rough, seeds.mean(axis=0))
        if homography is None:
            return None
        before, patch = patch, _agreeing(Layover.around(picture, homography, seeds, margin), seeds)
        if patch is None or (before and patch.evidence < LEAST_EVIDENCE):
            return None
        if look > 1 and before and patch.evidence < 1.02 * before.evidence:
            break
        rough, seeds, margin = _corrected(patch), patch.places, MARGIN + patch.width / 2
    return patch


def with_smooth_parts(patch: Patch) -> Patch:
    """Add what has no detail to agree but is of the same grey, unless it runs on as a plain backdrop does."""
    wide = Layover.around(patch.layover.picture, patch.layover.homography, patch.places, 4 * MARGIN + patch.width)
    gap = np.abs(cv2.blur(wide.source - wide.target.astype(np.float32), (CELL, CELL)))
    same = (cv2.resize(gap, wide.canvas.cells, interpolation=cv2.INTER_AREA) < SAME_GREY) & wide.covered
    # Two unrelated slopes cross in a thin line of equal grey.
    same = cv2.morphologyEx(same.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0
    same[wide.cells_at(patch.places)] = True
    cells = _connected(same, wide.cells_at(patch.places))
    rims = np.array([cells[:, 0].any(), cells[0].any(), cells[:, -1].any(), cells[-1].any()])
    picture_ends = wide.canvas.box == (0, 0, *wide.picture.extent)
    return patch if (rims & ~picture_ends).any() or rims.sum() > 2 else Patch(wide, cells)


def _affine(homography: Doubles, centre: Doubles) -> Doubles | None:
    """The transform near a place of the target; None if no one would paste like that."""
    if not np.isfinite(homography).all():
        return None
    origin = project(np.linalg.pinv(homography), centre[None])[0]
    linear = jacobian(homography, origin)
    most, least = np.linalg.svd(linear, compute_uv=False)
    if least < 1 / MOST_ZOOM or most > min(MOST_ZOOM, MOST_SQUEEZE * least):
        return None
    return np.vstack([np.column_stack([linear, centre - linear @ origin]), (0, 0, 1)])


def _agreeing(layover: Layover, seeds: Array) -> Patch | None:
    correlation, seeded = layover.windows.correlation, layover.cells_at(seeds)
    best = float(np.quantile(correlation[seeded], 0.75))
    # The better the seeds agree, the more is asked of the rest, so that a clone stands out from a pattern around it.
    agrees = (correlation > np.interp(best, (HOPELESS, 0.8, 0.9, 0.95), (0.15, 0.6, 0.6, 0.8))) & layover.covered
    return Patch(layover, _connected(agrees, seeded)) if best > HOPELESS and agrees[seeded].any() else None


def _connected(mask: Array, seeded: tuple[Array, Array]) -> Array:
    """The part of a mask that holds most of the seeded cells."""
    _, parts = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    return np.asarray(parts == np.bincount(parts[seeded], mask[seeded]).argmax())


def _corrected(patch: Patch) -> Doubles:
    windows, to_canvas = patch.layover.windows, patch.layover.canvas.from_units
    step = pixels.correction(windows, np.asarray(patch.cells * windows.correlation**4, np.float32))
    return np.asarray(np.linalg.inv(to_canvas) @ step @ to_canvas @ patch.layover.homography)
