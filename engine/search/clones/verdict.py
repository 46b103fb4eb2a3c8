"""Tells a pasted copy from things that merely look alike, by weighing the signs of one."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.search import pixels
from tiepoint.engine.search.clones.patches import Layover, Patch
from tiepoint.engine.search.geometry import project
from tiepoint.engine.search.pixels import CELL

LEAST_EVIDENCE, LEAST_CORRELATION = 8.0, 0.65  # below these, a patch is not worth weighing
SAMPLE = 24  # pixels across the piece of a patch that is sought elsewhere
NEIGHBOURHOOD = 160  # pixels around it in which it is sought
COPIES = 4  # that one piece may have before it counts as a pattern
SURROUND = (2, 4)  # cells from the patch; nearer ones still see some of it
MOST_SEAM = 12.0  # grey levels; surroundings that differ more say no more


class Signs(NamedTuple):
    """Each is a logarithm, but for the last."""

    mismatch: float  # of the fine detail
    shading: float  # what one change of brightness and contrast leaves unexplained: two real things are lit differently
    rarity: float  # how badly the detail fits elsewhere: bricks, windows and letters fit in many places
    thickness: float  # edges and lines of text are thin
    plainness: float  # the share of the commonest grey, which is large in text and drawings
    seam: float  # how the surroundings differ in grey: a copy ends where it was cut
    sequel: float  # how they still correlate: a facade, a reflection and a symmetric thing carry on


WEIGHTS = Signs(mismatch=-0.3, shading=-3.1, rarity=3.9, thickness=1.9, plainness=-2.3, seam=1.2, sequel=-3.5)
CONVINCING = 7.3


def is_clone(patch: Patch) -> bool:
    return worth_weighing(patch) and float(np.dot(WEIGHTS, signs(patch))) > CONVINCING


def worth_weighing(patch: Patch) -> bool:
    return patch.evidence > LEAST_EVIDENCE and _correlation(patch) > LEAST_CORRELATION


def signs(patch: Patch) -> Signs:
    source, target = patch.layover.source.astype(np.float32), patch.layover.target.astype(np.float32)
    near, far = (cv2.dilate(patch.cells.view(np.uint8), np.ones((2 * n + 1,) * 2, np.uint8)) for n in SURROUND)
    inside, around = _pixels_of(patch.cells), _pixels_of((far > near) & patch.layover.covered)
    greys = np.convolve(np.bincount(patch.layover.target[inside]), np.ones(7))  # with their noise
    seam = float(np.quantile(np.abs(source - target)[around], 0.3)) if around.any() else MOST_SEAM
    # The added terms are the least that each measure can tell from nothing.
    return Signs(
        mismatch=math.log(1 - _correlation(patch) + 0.02),
        shading=math.log(_shading(source, target, inside) + 0.3),
        rarity=math.log(1 - _best_rival(patch) + 0.01),
        thickness=math.log(cv2.distanceTransform(np.pad(patch.cells, 1).view(np.uint8), cv2.DIST_L2, 3).max()),
        plainness=math.log(greys.max() / inside.sum()),
        seam=math.log(min(seam, MOST_SEAM) + 1),
        sequel=_cosine(_shapes(source)[around], _shapes(target)[around]),
    )


def _correlation(patch: Patch) -> float:
    return float(np.median(patch.layover.windows.correlation[patch.cells]))


def _pixels_of(cells: Array) -> Array:
    return np.pad(cells.repeat(CELL, axis=0).repeat(CELL, axis=1), 1)


def _shading(source: Floats, target: Floats, inside: Array) -> float:
    """In grey levels."""
    first, second = (cv2.GaussianBlur(grey, (0, 0), 1.5)[inside] for grey in (source, target))
    first, second = first - first.mean(), second - second.mean()
    return float(np.median(np.abs(second - first * (first @ second) / (first @ first + 1))))


def _shapes(grey: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), 1) - cv2.GaussianBlur(grey, (0, 0), 4))


def _cosine(first: Floats, second: Floats) -> float:
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1))


def _best_rival(patch: Patch) -> float:
    """The best correlation of the patch's richest piece in its neighbourhood, after itself and a few copies."""
    layover = patch.layover
    richness = cv2.GaussianBlur(layover.windows.evidence * patch.cells, (0, 0), 2)
    centre = project(layover.canvas.from_cells, np.array([cv2.minMaxLoc(richness)[3]]))
    piece, area = (
        pixels.detail(Layover.around(layover.picture, layover.homography, centre, reach).target)
        for reach in (SAMPLE / 2 + 1, NEIGHBOURHOOD)
    )
    fits = cv2.matchTemplate(area, piece, cv2.TM_CCORR_NORMED)
    for _ in range(1 + COPIES):
        cv2.circle(fits, cv2.minMaxLoc(fits)[3], 5, (0,), cv2.FILLED)
    return float(fits.max())
