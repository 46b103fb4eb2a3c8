"""Tests one fitted transform against the pixels, from a glance at its tie points to the whole overlap."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Doubles
from tiepoint.engine.search.alignment import Overlay, align, finest_canvas, overlap
from tiepoint.engine.search.geometry import Fit, errors, exact_layer, tied
from tiepoint.engine.search.homography import inverse, jacobian, project
from tiepoint.engine.search.pairs import MIRRORED, NEGATIVE, Pairs
from tiepoint.engine.search.pixels import share
from tiepoint.engine.search.sides import Side

GLANCE, COARSE, FINE = 6_000, 22_000, 120_000  # canvas pixels
BLURRED = 5_000, 1_500  # for copies that have lost their fine detail
TIE_REACH = 7  # sigmas around a tie point that its descriptor saw
PROMISING = 10.0  # evidence at a glance that earns a closer look
CONVINCING_TIES = 12  # earn every look whatever the first shows; two letters of one font tie fewer
AMPLE = 400.0  # evidence that no closer look will add to in any way that matters
MOST_STRETCH = 6.0  # one way over the other
CHANCE_MISSES = 2
NEAR_MISS = 0.08  # units; how far parallax moves a point from where the transform puts it


@dataclass(frozen=True, eq=False)
class Examination:
    """The overlay that showed the most, and measures of its geometry."""

    query: Side
    stored: Side
    pairs: Pairs
    variant: int
    overlay: Overlay
    overlap: Doubles  # the polygon that both pictures cover, in the stored one's units

    @cached_property
    def fit(self) -> Fit:
        return tied(self.pairs, self.overlay.homography, self.variant)

    @cached_property
    def places(self) -> tuple[Doubles, Doubles]:
        """The centres of the agreeing cells, in the units of the query and of the stored picture."""
        stored = project(
            self.overlay.canvas.from_cells, cv2.findNonZero(self.overlay.agreeing.view(np.uint8)).reshape(-1, 2)
        )
        return project(inverse(self.overlay.homography), stored), stored

    @cached_property
    def within(self) -> tuple[float, float]:
        """The share of the query that lies within the stored picture's frame, and the reverse."""
        polygons = project(inverse(self.overlay.homography), self.overlap), self.overlap
        query, stored = (cv2.contourArea(polygon.astype(np.float32)) for polygon in polygons)
        return query / float(self.query.extent.prod()), stored / float(self.stored.extent.prod())

    @cached_property
    def correlation(self) -> float:
        return float(np.median(self.overlay.windows.correlation[self.overlay.agreeing]))

    @cached_property
    def _affine(self) -> tuple[Doubles, float]:
        query, stored = (
            sample - sample.mean(axis=0) for sample in (each[:: 1 + len(each) // 300] for each in self.places)
        )
        linear = np.linalg.solve(query.T @ query + 1e-12 * np.eye(2), query.T @ stored)
        return linear.T, math.sqrt(((query @ linear - stored) ** 2).sum() / len(query))

    @property
    def perspective(self) -> float:
        """In canvas pixels, how far the agreeing area lies from where the nearest affine transform puts it."""
        return self._affine[1] * self.overlay.canvas.density

    @property
    def tilt(self) -> float:
        """In degrees, how far rows and columns are from landing on rows and columns."""
        (a, b), (c, d) = np.abs(self._affine[0])
        return math.degrees(max(math.atan2(min(a, c), max(a, c)), math.atan2(min(b, d), max(b, d))))

    @property
    def parallax(self) -> float:
        """Points outside the agreeing area that match a little way off, for each tie point."""
        return self._for_each_tie(self._near_misses)

    @cached_property
    def layered(self) -> float:
        """The part of the parallax that is a flat layer on the rim, such as a banner laid over two crops."""
        rim = self._near_misses[self.stored.on_rim(self._near_misses.stored[:, :2])]
        layer = exact_layer(rim, self.variant)
        return self._for_each_tie(rim[layer[1]]) if layer else 0.0

    def _for_each_tie(self, pairs: Pairs) -> float:
        points = len(np.unique(pairs.stored[:, 0] + 1j * pairs.stored[:, 1]))
        return max(0, points - CHANCE_MISSES) / (len(self.fit.ties) + 5)

    @cached_property
    def _near_misses(self) -> Pairs:
        pairs, homography = self.pairs[self.pairs.variants == self.variant], self.overlay.homography
        error = errors(homography, pairs.query, pairs.stored, 0.0, 0.0, 0.0)
        gaps = np.hypot(*(project(homography, pairs.query[:, :2]) - pairs.stored[:, :2]).T)
        return pairs[(error > 3) & np.isfinite(error) & (gaps < NEAR_MISS) & ~self.holds(pairs.stored)]

    def holds(self, frames: Array) -> Array:
        """Which of the stored picture's points lie in the agreeing area."""
        cells = np.rint(project(inverse(self.overlay.canvas.from_cells), frames[:, :2])).astype(int)
        held = cells.clip(0, np.subtract(self.overlay.canvas.cells, 1))
        return np.asarray((cells == held).all(axis=1) & self.overlay.agreeing[held[:, 1], held[:, 0]])

    def holds_query(self, frames: Array) -> Array:
        return self.holds(project(self.overlay.homography, frames[:, :2]))

    def agreement(self, outline: Array) -> float:
        """The share of the comparable cells inside a convex outline on the stored picture that agree."""
        inside = np.zeros(self.overlay.agreeing.shape, np.uint8)
        corners = project(inverse(self.overlay.canvas.from_cells), outline)
        cv2.fillConvexPoly(inside, np.rint(corners).astype(np.int32), (1,))
        return share(self.overlay.agreeing, self.overlay.comparable & (inside > 0))


def examine(query: Side, stored: Side, pairs: Pairs, fit: Fit) -> Examination | None:
    """None if the pixels give no sign of agreeing."""
    negative = bool(fit.variant & NEGATIVE)
    area = _plausible_overlap(query, stored, fit.homography, fit.variant)
    if area is None:
        return None
    canvas = finest_canvas(query, stored, fit.homography, _around_ties(fit, area)).at_most(GLANCE)
    glance = align(query, stored, fit.homography, negative, canvas, 4)
    convincing = len(fit.ties) >= CONVINCING_TIES
    if glance.evidence < PROMISING and not convincing:
        return None
    homography = glance.homography if glance.evidence >= PROMISING else fit.homography
    area = _plausible_overlap(query, stored, homography, fit.variant)
    if area is None:
        return None
    canvas = finest_canvas(query, stored, homography, area)
    overlays = [coarse := align(query, stored, homography, negative, canvas.at_most(COARSE), 5)]
    if canvas.density > 1.2 * coarse.canvas.density and (convincing or coarse.evidence > 2 * PROMISING):
        homography = coarse.homography if coarse.evidence > glance.evidence else homography
        overlays.append(
            align(query, stored, homography, negative, canvas.at_most(FINE), 1 if coarse.evidence > AMPLE else 4)
        )
    weak = all(overlay.share < 0.5 and overlay.evidence < AMPLE / 4 for overlay in overlays)
    if weak and glance.share > 0.2:
        overlays += [align(query, stored, fit.homography, negative, canvas.at_most(size), 4) for size in BLURRED]
    best = max(overlays, key=lambda overlay: overlay.evidence)
    area = _plausible_overlap(query, stored, best.homography, fit.variant)
    return (
        None
        if area is None or best.evidence < PROMISING
        else Examination(query, stored, pairs, fit.variant, best, area)
    )


def _plausible_overlap(query: Side, stored: Side, homography: Doubles, variant: int) -> Doubles | None:
    area = overlap(query, stored, homography) if np.isfinite(homography).all() else None
    if area is None or np.ptp(area, axis=0).min() < 0.01 * stored.extent.min() or abs(np.linalg.det(homography)) < 1e-9:
        return None
    linear = jacobian(inverse(homography), area.mean(axis=0))
    size = np.linalg.det(linear) * (-1 if variant & MIRRORED else 1)
    return area if (linear**2).sum() < (MOST_STRETCH + 1 / MOST_STRETCH) * size else None


def _around_ties(fit: Fit, area: Doubles) -> Doubles:
    if len(fit.ties) == 0:
        return area
    places, reach = fit.ties.stored[:, :2], TIE_REACH * np.hypot(fit.ties.stored[:, 2:3], fit.ties.stored[:, 3:4])
    box = np.array([(places - reach).min(axis=0), (places + reach).max(axis=0)]).clip(
        area.min(axis=0), area.max(axis=0)
    )
    return box if np.ptp(box, axis=0).min() > 0.1 * reach.min() else area
