"""Grows a rough transform into the patch of pixels that it repeats."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats, Pixels
from tiepoint.engine.search import pixels
from tiepoint.engine.search.alignment import Canvas
from tiepoint.engine.search.clones.page import Page
from tiepoint.engine.search.homography import inverse, jacobian, project
from tiepoint.engine.search.pixels import CELL, Windows

LOOKS = 9  # each one about doubles the reach of the last
LEAST_GROWTH = 1.02  # of the evidence, for another look to be worth taking
MARGIN = 16  # pixels around a patch that are always looked at
LEAST_SHIFT = 10  # pixels; closer than this, a smooth or streaky area matches itself
MOST_ZOOM, MOST_SQUEEZE = 3.0, 2.0
HOPELESS = 0.35  # the correlation at the seeds of a transform that no correction will save
LEAST_EVIDENCE = 2.0  # after the first correction
ISLAND = 4.0  # the evidence of a detail that lies apart from the rest, beyond a smooth area
AROUND = np.ones((3, 3), np.uint8)  # a cell and its neighbours
SAME_GREY = 2  # grey levels that compression puts between two copies of a smooth area


@dataclass(frozen=True, eq=False)
class Layover:
    """One place of a picture laid over another."""

    picture: Page
    homography: Doubles  # from the source to the target, in units
    canvas: Canvas  # around the target

    @classmethod
    def around(cls, picture: Page, homography: Doubles, places: Array, margin: float) -> "Layover":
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
        """The cells that can be compared: both places are shown, and lie apart."""
        here = project(self.canvas.from_cells, np.indices(self.canvas.cells).T.reshape(-1, 2))
        there = self.sources_of(here)
        apart = np.hypot(*(here - there).T) * self.canvas.density > LEAST_SHIFT
        return np.asarray(apart & self.picture.shows(here) & self.picture.shows(there)).reshape(self.canvas.cells[::-1])

    @cached_property
    def same_grey(self) -> Array:
        """The cells in which the two places are of one grey, which is all that smooth areas can agree in."""
        gaps = cv2.resize(cv2.absdiff(self.source, self.target), self.canvas.cells, interpolation=cv2.INTER_AREA)
        # Two unrelated slopes cross in a thin line of equal grey.
        return cv2.morphologyEx(((gaps <= SAME_GREY) & self.covered).view(np.uint8), cv2.MORPH_OPEN, AROUND) > 0

    def cells_at(self, places: Array) -> tuple[Array, Array]:
        """The rows and columns of the cells nearest to these places."""
        cells = np.rint((places - self.canvas.from_cells[:2, 2]) * self.canvas.density / CELL).astype(int)
        columns, rows = cells.clip(0, np.subtract(self.canvas.cells, 1)).T
        return rows, columns

    def sources_of(self, places: Array) -> Doubles:
        return project(np.asarray(inverse(self.homography), np.float64), places)

    def places_of(self, cells: Array) -> Doubles:
        return project(self.canvas.from_cells, np.argwhere(cells)[:, ::-1])

    def _rendered(self, homography: Doubles) -> Pixels:
        density = np.hypot(*homography[:2, :2]) * self.canvas.density
        return self.picture.rendered(self.canvas.from_units @ homography, density, self.canvas.size)


@dataclass(frozen=True, eq=False)
class Patch:
    """The cells of a layover in which the two places agree."""

    layover: Layover
    cells: Array
    reach: Array  # those cells, and the smooth areas that adjoin them

    @cached_property
    def places(self) -> Doubles:
        return self.layover.places_of(self.cells)

    @cached_property
    def hull(self) -> Array:
        cells = self.cells.view(np.uint8)
        return cv2.fillConvexPoly(np.zeros_like(cells), cv2.convexHull(cv2.findNonZero(cells)), (1,)) > 0

    @cached_property
    def evidence(self) -> float:
        return float(self.layover.windows.evidence[self.cells].sum())

    @cached_property
    def width(self) -> float:
        """Of its reach in pixels, if that were square."""
        return CELL * math.sqrt(np.count_nonzero(self.reach))


def grow(picture: Page, rough: Doubles, seeds: Array) -> Patch | None:
    """The patch around the seeds, which are places in the target, with the transform sharpened on its pixels."""
    patch, margin = None, float(MARGIN)
    for look in range(LOOKS):
        homography = _affine(rough, seeds.mean(axis=0))
        if homography is None:
            return None
        before, patch = patch, _agreeing(Layover.around(picture, homography, seeds, margin), seeds)
        if patch is None or (before and patch.evidence < LEAST_EVIDENCE):
            return None
        if look > 1 and before and patch.evidence < LEAST_GROWTH * before.evidence:
            break
        rough, seeds, margin = _corrected(patch), patch.places, MARGIN + patch.width / 2
    return patch


def whole_extent(patch: Patch) -> Doubles:
    """The patch's places and those of its smooth parts, unless these run on as a plain backdrop does."""
    wide = Layover.around(patch.layover.picture, patch.layover.homography, patch.places, 4 * MARGIN + patch.width)
    own = np.zeros_like(wide.covered)
    own[wide.cells_at(patch.places)] = True
    # The cells of the two layovers may lie half a cell apart, which leaves gaps.
    cells = _connected(wide.same_grey | (cv2.dilate(own.view(np.uint8), AROUND) > 0), wide.cells_at(patch.places))
    rims = np.array([cells[:, 0].any(), cells[0].any(), cells[:, -1].any(), cells[-1].any()])
    picture_ends = wide.canvas.box == (0, 0, *wide.picture.extent)
    if (rims & ~picture_ends).any() or rims.sum() > 2:
        return patch.places
    return np.vstack([patch.places, wide.places_of(cells & wide.same_grey)])


def _affine(homography: Doubles, centre: Doubles) -> Doubles | None:
    """The transform near a place of the target; None if no one would paste like that."""
    if not np.isfinite(homography).all():
        return None
    origin = project(np.asarray(np.linalg.pinv(homography), np.float64), centre[None])[0]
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
    if best <= HOPELESS or not agrees[seeded].any():
        return None
    return _with_islands(layover, _connected(agrees, seeded), agrees)


def _with_islands(layover: Layover, mainland: Array, agrees: Array) -> Patch:
    """Stained nuclei, stars and the bands of a blot lie apart on a smooth ground, and count together."""
    parts = _parts(agrees)
    islands = agrees & (np.bincount(parts.ravel(), layover.windows.evidence.ravel()) > ISLAND)[parts]
    reach = _connected(mainland | islands | layover.same_grey, np.nonzero(mainland))
    return Patch(layover, mainland | (islands & reach), reach)


def _connected(mask: Array, seeded: tuple[Array, ...]) -> Array:
    """The part of a mask that holds most of the seeded cells."""
    parts = _parts(mask)
    return np.asarray(parts == np.bincount(parts[seeded], mask[seeded]).argmax())


def _parts(mask: Array) -> Array:
    return np.asarray(cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1])


def _corrected(patch: Patch) -> Doubles:
    windows, to_canvas = patch.layover.windows, patch.layover.canvas.from_units
    step = pixels.correction(windows, np.asarray(patch.cells * windows.correlation**4, np.float32))
    return np.asarray(inverse(to_canvas) @ step @ to_canvas @ patch.layover.homography)
