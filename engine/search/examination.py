"""Tests one fitted transform against the pixels, from a quick look at its tie points to the whole overlap."""

from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Doubles
from tiepoint.engine.search.alignment import Overlay, align, finest_canvas, overlap
from tiepoint.engine.search.geometry import Fit, jacobian
from tiepoint.engine.search.pairs import MIRRORED, NEGATIVE
from tiepoint.engine.search.sides import Side

GLANCE, COARSE, FINE = 6_000, 22_000, 120_000  # canvas pixels
TIE_REACH = 7  # sigmas around a tie point that its descriptor saw
PROMISING = 10.0  # evidence at a glance that earns a closer look
MOST_STRETCH = 6.0  # one way over the other


@dataclass(frozen=True, eq=False)
class Examination:
    overlap: Doubles  # the polygon that both pictures cover, in the stored one's units
    coarse: Overlay  # tells of blurred and noisy copies
    fine: Overlay  # tells a copy from another shot

    @property
    def best(self) -> Overlay:
        return max(self.fine, self.coarse, key=lambda overlay: overlay.evidence)


def examine(query: Side, stored: Side, fit: Fit) -> Examination | None:
    """None if the pixels give no sign of agreeing."""
    homography, negative = fit.homography, bool(fit.variant & NEGATIVE)
    area = _plausible_overlap(query, stored, homography, fit)
    if area is None:
        return None
    canvas = finest_canvas(query, stored, homography, _around_ties(fit, area)).at_most(GLANCE)
    glance = align(query, stored, homography, negative, canvas, 4)
    area = _plausible_overlap(query, stored, glance.homography, fit)
    if glance.evidence < PROMISING or area is None:
        return None
    canvas = finest_canvas(query, stored, glance.homography, area)
    fine = coarse = align(query, stored, glance.homography, negative, canvas.at_most(COARSE), 5)
    if canvas.density > 1.2 * coarse.canvas.density:
        start = coarse if coarse.evidence > glance.evidence or coarse.canvas.density > glance.canvas.density else glance
        fine = align(query, stored, start.homography, negative, canvas.at_most(FINE), 3)
    examination = Examination(area, coarse, fine)
    area = _plausible_overlap(query, stored, examination.best.homography, fit)
    return None if area is None else Examination(area, coarse, fine)


def _plausible_overlap(query: Side, stored: Side, homography: Doubles, fit: Fit) -> Doubles | None:
    area = overlap(query, stored, homography) if np.isfinite(homography).all() else None
    if area is None or np.ptp(area, axis=0).min() < 0.01 * stored.extent.min():
        return None
    linear = jacobian(np.linalg.inv(homography), area.mean(axis=0))
    size = np.linalg.det(linear) * (-1 if fit.variant & MIRRORED else 1)
    return area if (linear**2).sum() < (MOST_STRETCH + 1 / MOST_STRETCH) * size else None


def _around_ties(fit: Fit, area: Doubles) -> Doubles:
    if len(fit.ties) == 0:
        return area
    places, reach = fit.ties.stored[:, :2], TIE_REACH * np.hypot(fit.ties.stored[:, 2:3], fit.ties.stored[:, 3:4])
    box = np.array([(places - reach).min(axis=0), (places + reach).max(axis=0)]).clip(
        area.min(axis=0), area.max(axis=0)
    )
    return box if np.ptp(box, axis=0).min() > 0.1 * reach.min() else area
