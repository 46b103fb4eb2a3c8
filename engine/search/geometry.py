"""Grows a rough consensus of keypoint pairs into a homography and its tie points.

The fit is deterministic: it starts from the vote rather than from random samples, and it uses each
point's scale and orientation, so that two or three pairs are enough.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats
from tiepoint.engine.jit import inline, kernel
from tiepoint.engine.search.homography import project
from tiepoint.engine.search.pairs import MIRRORED, Pairs

PLACE_ERROR, SIGMA_ERROR = 0.003, 0.45  # a tie point may be off by this many units plus this many of its sigmas
AXIS_ERROR = 0.6  # of its length: how far a point's orientation and scale may be off
SLACKS = (0.2, 0.12, 0.06, 0.04, 0.02, 0.01, 0.0)  # by round: extra error allowed for each unit from the centre
AXIS_WEIGHT = 4.0  # of a point's axes, beside its place; they are short, so they count only where places are few
STIFFNESS = 0.5  # holds the perspective at zero until points that lie far apart ask for it
EXACT_PAIRS, EXACT_TILT = 12, 0.005  # what makes an upright fit; the tilt is in radians


@dataclass(frozen=True, eq=False)
class Fit:
    """A transform from the query's units to the stored picture's, and the pairs that support it."""

    homography: Doubles
    variant: int
    ties: Pairs


def fit(pairs: Pairs, consensus: Array) -> Fit:
    variant = int(pairs.variants[consensus][0])
    usable = pairs.variants == variant
    homography = _grow(pairs.query[usable], pairs.stored[usable], bool(variant & MIRRORED), consensus[usable])
    return tied(pairs, homography, variant)


def upright_fits(pairs: Pairs, consensus: Array, known: Fit) -> Iterator[Fit]:
    """The pure scalings and shifts, other than the known fit, that many of a consensus obey exactly."""
    rest = pairs[consensus]
    for _ in range(2):
        if not (layer := exact_layer(rest, known.variant)):
            return
        homography, exact = layer
        corners = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
        if np.abs(project(homography, corners) - project(known.homography, corners)).max() > 2 * PLACE_ERROR:
            yield tied(rest[exact], homography, known.variant)
        rest = rest[~exact]


def exact_layer(pairs: Pairs, variant: int) -> tuple[Doubles, Array] | None:
    """The pure scaling and shift that most of the pairs obey exactly, and which do; None if few obey any."""
    if len(pairs) < EXACT_PAIRS:
        return None
    flip = np.diag([-1.0 if variant & MIRRORED else 1.0, 1.0, 1.0])
    places = project(flip, pairs.query[:, :2]), pairs.stored[:, :2].astype(np.float64)
    affine, inliers = cv2.estimateAffinePartial2D(*places, ransacReprojThreshold=PLACE_ERROR, maxIters=200)
    if affine is None or inliers.sum() < EXACT_PAIRS or abs(affine[1, 0]) > EXACT_TILT * abs(affine[0, 0]):
        return None
    return np.vstack([affine, (0, 0, 1)]) @ flip, inliers.ravel() > 0


def tied(pairs: Pairs, homography: Doubles, variant: int) -> Fit:
    """The fit that a known transform makes of the pairs, with one tie point for each detail."""
    close = (errors(homography, pairs.query, pairs.stored, 0.0, 0.0, 0.0) < 1) & (pairs.variants == variant)
    return Fit(homography, variant, pairs[_distinct(pairs.query, pairs.stored, np.flatnonzero(close))])


@kernel
def errors(
    homography: Doubles, query: Floats, stored: Floats, slack: float, centre_u: float, centre_v: float
) -> Doubles:
    """Each pair's squared error as a share of what is allowed; infinite if its axes disagree."""
    h, found = homography, np.full(len(query), np.inf)
    for i in range(len(query)):
        x, y, axis_x, axis_y = query[i, 0], query[i, 1], query[i, 2], query[i, 3]
        depth = h[2, 0] * x + h[2, 1] * y + h[2, 2]
        u, v = (h[0, 0] * x + h[0, 1] * y + h[0, 2]) / depth, (h[1, 0] * x + h[1, 1] * y + h[1, 2]) / depth
        axis_u = ((h[0, 0] - u * h[2, 0]) * axis_x + (h[0, 1] - u * h[2, 1]) * axis_y) / depth
        axis_v = ((h[1, 0] - v * h[2, 0]) * axis_x + (h[1, 1] - v * h[2, 1]) * axis_y) / depth
        sigma = _sigma(stored, i)
        if depth > 0 and (axis_u - stored[i, 2]) ** 2 + (axis_v - stored[i, 3]) ** 2 < (AXIS_ERROR * sigma) ** 2:
            reach = math.sqrt((stored[i, 0] - centre_u) ** 2 + (stored[i, 1] - centre_v) ** 2)
            allowed = PLACE_ERROR + SIGMA_ERROR * sigma + slack * reach
            found[i] = ((u - stored[i, 0]) ** 2 + (v - stored[i, 1]) ** 2) / allowed**2
    return found


@inline
def _sigma(frames: Floats, i: int) -> float:
    return math.sqrt(frames[i, 2] ** 2 + frames[i, 3] ** 2)


@kernel
def _distinct(query: Floats, stored: Floats, rows: Array) -> Array:
    count = 0
    for i in rows.copy():
        near_stored, near_query = _sigma(stored, i) ** 2, _sigma(query, i) ** 2
        for j in rows[:count]:
            if (stored[i, 0] - stored[j, 0]) ** 2 + (stored[i, 1] - stored[j, 1]) ** 2 < near_stored:
                break
            if (query[i, 0] - query[j, 0]) ** 2 + (query[i, 1] - query[j, 1]) ** 2 < near_query:
                break
        else:
            rows[count] = i
            count += 1
    return rows[:count]


@kernel
def _grow(query: Floats, stored: Floats, mirrored: bool, consensus: Array) -> Doubles:
    """Reweighted least squares, with a tolerance that tightens each round."""
    weights = consensus.astype(np.float64)
    homography = np.eye(3)
    for slack in SLACKS:
        x = y = u = v = total = 0.0
        for i, weight in enumerate(weights):
            x, y, total = x + weight * query[i, 0], y + weight * query[i, 1], total + weight
            u, v = u + weight * stored[i, 0], v + weight * stored[i, 1]
        if total == 0:
            break
        u, v = u / total, v / total
        homography = _least_squares(query, stored, mirrored, weights, x / total, y / total, u, v)
        for i, error in enumerate(errors(homography, query, stored, slack, u, v)):
            weights[i] = 1 / (1 + 2 * error) ** 2 if error < 4 else 0
    return homography


@kernel
def _least_squares(
    query: Floats, stored: Floats, mirrored: bool, weights: Doubles, x0: float, y0: float, u0: float, v0: float
) -> Doubles:
    """The weighted homography, solved about the centres (x0, y0) and (u0, v0)."""
    system, row = np.zeros((8, 9)), np.zeros(9)
    for i, weight in enumerate(weights):
        if weight == 0:
            continue
        x, y, u, v = query[i, 0] - x0, query[i, 1] - y0, stored[i, 0] - u0, stored[i, 1] - v0
        precision = weight / (PLACE_ERROR + SIGMA_ERROR * _sigma(stored, i)) ** 2
        for axis, target in enumerate((u, v)):
            first = 3 * axis
            row[:] = 0
            row[first], row[first + 1], row[first + 2], row[6], row[7], row[8] = (
                x,
                y,
                1,
                -target * x,
                -target * y,
                target,
            )
            for j in range(8):
                if row[j]:
                    for k in range(9):
                        system[j, k] += precision * row[j] * row[k]
            for own in (2, 4):
                image = -stored[i, own + axis] if mirrored and own == 4 else stored[i, own + axis]
                for j in range(2):
                    share = AXIS_WEIGHT * precision * query[i, own + j]
                    system[first + j, first] += share * query[i, own]
                    system[first + j, first + 1] += share * query[i, own + 1]
                    system[first + j, 8] += share * image
    system[6, 6] += 1 / STIFFNESS**2
    system[7, 7] += 1 / STIFFNESS**2
    # Elimination needs no pivots here, since the system is positive definite.
    for j in range(8):
        for other in range(8):
            factor = system[other, j] / system[j, j] if other != j else 0.0
            for k in range(9):
                system[other, k] -= factor * system[j, k]
    homography = np.ones((3, 3))
    for j in range(8):
        homography[j // 3, j % 3] = system[j, 8] / system[j, j]
    for k in range(3):
        homography[0, k] += u0 * homography[2, k]
        homography[1, k] += v0 * homography[2, k]
    for j in range(3):
        homography[j, 2] -= x0 * homography[j, 0] + y0 * homography[j, 1]
    return homography
