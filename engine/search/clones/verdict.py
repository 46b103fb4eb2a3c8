"""Tells a pasted copy from things that merely look alike, by weighing the signs of one."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Floats, Pixels
from tiepoint.engine.search import pixels
from tiepoint.engine.search.clones.patches import AROUND, Layover, Patch
from tiepoint.engine.search.homography import project
from tiepoint.engine.search.pixels import CELL

LEAST_EVIDENCE, LEAST_CORRELATION = 8.0, 0.65  # below these, a patch is not worth weighing
GRAIN = 1.5  # pixels; blurring by this hides what compression and resampling did to each place
CORE = 2.5  # cells inside a patch's rim, where no feathering reaches
SURROUND = (2, 4)  # cells outside it; nearer ones still see some of the patch
USUAL_SEAM = 8.0  # grey levels, for a patch that has no surroundings
FAR = 60.0  # pixels; a longer shift says no more
AMPLE = 300.0  # nor does more evidence, which any page of text has
SAMPLE, NEIGHBOURHOOD = 24, 320  # pixels across a piece of the patch, and across the area in which it is sought
COPIES = 4  # that the piece may have there before it counts as a pattern


class Signs(NamedTuple):
    """What sets a clone apart. The last three are shares, the others logarithms."""

    tone: float  # how the two places differ in grey: two real things are seldom lit alike
    shading: float  # what is left of that after one change of brightness and contrast
    seam: float  # how their surroundings differ: a copy ends where it was cut, a facade or a symmetry carries on
    rarity: float  # how badly the detail fits elsewhere: bricks, windows and letters fit in many places
    shift: float  # the least distance that a detail moved: patterns and reflections repeat next to themselves
    plainness: float  # the share of the commonest grey, which is large in text and drawings
    evidence: float  # how much detail agrees
    blankness: float  # the share with no grain at all
    crispness: float  # how much of an edge's contrast comes in one step: type is sharper than any lens draws
    solidity: float  # the share of its outline that agrees: a copy has no holes


# A logistic regression of forgeries against the lookalikes in untouched pictures; docs/clones.md names the data.
WEIGHTS = Signs(
    tone=-2.0,
    shading=-3.6,
    seam=1.9,
    rarity=3.1,
    shift=3.1,
    plainness=-2.6,
    evidence=1.4,
    blankness=-7.1,
    crispness=-24.0,
    solidity=11.4,
)
CONVINCING = 24.4  # even odds are at 23.7; a false clone is worse than a miss


def is_clone(patch: Patch) -> bool:
    return worth_weighing(patch) and float(np.dot(WEIGHTS, signs(patch))) > CONVINCING


def worth_weighing(patch: Patch) -> bool:
    correlation = float(np.median(patch.layover.windows.correlation[patch.cells]))
    return patch.evidence > LEAST_EVIDENCE and correlation > LEAST_CORRELATION


def signs(patch: Patch) -> Signs:
    layover, inside, core = patch.layover, _pixels_of(patch.cells), _pixels_of(_core(patch.cells))
    source, target = (_without_grain(grey)[core] for grey in (layover.source, layover.target))
    shifts = np.hypot(*(patch.places - layover.sources_of(patch.places)).T)
    greys = np.convolve(np.bincount(layover.target[inside]), np.ones(7))  # each with its noise
    steps, edges = (_spans(layover.target, width)[inside] for width in (3, 7))
    # An added term is the least that its measure can tell from nothing.
    return Signs(
        tone=math.log(np.median(np.abs(source - target)) + 0.5),
        shading=math.log(_unexplained(source, target) + 0.3),
        seam=math.log(_seam(patch) + 1),
        rarity=math.log(1 - _best_rival(patch) + 0.01),
        shift=math.log(min(shifts.min() * layover.canvas.density, FAR)),
        plainness=math.log(greys.max() / inside.sum()),
        evidence=math.log(min(patch.evidence, AMPLE)),
        blankness=float(np.mean(steps == 0)),
        crispness=float(np.sum(steps**2) / np.sum(edges**2 + 1)),
        solidity=float(patch.reach[patch.hull].mean()),
    )


def _pixels_of(cells: Array) -> Array:
    return np.pad(cells.repeat(CELL, axis=0).repeat(CELL, axis=1), 1)


def _core(cells: Array) -> Array:
    """Of a thin patch, the innermost cells."""
    depths = cv2.distanceTransform(np.pad(cells, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    return np.asarray(depths >= min(CORE, np.quantile(depths[cells], 0.6)))


def _without_grain(grey: Pixels) -> Floats:
    return np.asarray(cv2.GaussianBlur(grey.astype(np.float32), (0, 0), GRAIN))


def _spans(grey: Pixels, width: int) -> Floats:
    """From the darkest to the brightest grey around each pixel."""
    return np.asarray(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((width, width), np.uint8)), np.float32)


def _unexplained(source: Floats, target: Floats) -> float:
    source, target = source - source.mean(), target - target.mean()
    gain = source @ target / (source @ source + 1)
    return float(np.median(np.abs(target - gain * source)))


def _seam(patch: Patch) -> float:
    """A low quantile, since a repeat that carries on along one side has not been cut out."""
    near, far = (cv2.dilate(patch.cells.view(np.uint8), AROUND, iterations=n) for n in SURROUND)
    gaps = cv2.absdiff(patch.layover.source, patch.layover.target)[_pixels_of((far > near) & patch.layover.covered)]
    return float(np.quantile(gaps, 0.3)) if len(gaps) else USUAL_SEAM


def _best_rival(patch: Patch) -> float:
    """The best correlation of the patch's richest piece in its neighbourhood, after itself and a few copies."""
    layover = patch.layover
    richness = cv2.GaussianBlur(layover.windows.evidence * patch.cells, (0, 0), 2)
    centre = project(layover.canvas.from_cells, np.array([cv2.minMaxLoc(richness)[3]]))
    piece, area = (
        pixels.detail(Layover.around(layover.picture, layover.homography, centre, width / 2 + 1).target)
        for width in (SAMPLE, NEIGHBOURHOOD)
    )
    fits = cv2.matchTemplate(area, piece, cv2.TM_CCORR_NORMED)
    for _ in range(1 + COPIES):
        cv2.circle(fits, cv2.minMaxLoc(fits)[3], SAMPLE // 4, (0,), cv2.FILLED)
    return float(fits.max())
