"""Finds the clones of a picture: pairs of points, then the patch of pixels around them, then a verdict."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats, Pixels, Size
from tiepoint.engine.proof import Region
from tiepoint.engine.search.clones import leads
from tiepoint.engine.search.clones.patches import Patch, grow
from tiepoint.engine.search.clones.verdict import is_clone
from tiepoint.engine.search.geometry import fit, project, tied
from tiepoint.engine.search.pairs import Pairs
from tiepoint.engine.search.proving import _keypoints
from tiepoint.engine.search.sides import Side

MOST_LEADS = 40


def find_clones(rgb: Pixels, size: Size) -> list[Region]:
    """The repeated regions of a picture of that full size, from pixels that may have been decoded smaller."""
    picture, pairs = _prepared(rgb, size)
    return [_region(picture, pairs, patch) for patch in _patches(picture, pairs) if is_clone(patch)]


def _prepared(rgb: Pixels, size: Size) -> tuple[Side, Pairs]:
    grey = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
    picture = Side(leads.keypoints(grey, size), size, grey)
    return picture, leads.twins(picture.points)


def _patches(picture: Side, pairs: Pairs) -> Iterator[Patch]:
    spent, tried = np.zeros(len(pairs), np.bool_), 0
    for rows in leads.consensuses(pairs):
        if spent[rows].mean() >= 0.5:
            continue
        tried += 1
        if tried > MOST_LEADS:
            return
        fitted = fit(pairs[rows], np.ones(len(rows), np.bool_))
        if len(fitted.ties) < 2:
            continue
        homography, seeds = fitted.homography, fitted.ties.stored[:, :2]
        if np.hypot(*fitted.ties.stored[:, 2:4].T).sum() > 1.1 * np.hypot(*fitted.ties.query[:, 2:4].T).sum():
            homography, seeds = np.linalg.inv(homography), fitted.ties.query[:, :2]
        spent[rows] = True
        if patch := grow(picture, homography, seeds):
            spent |= _explained(patch, pairs.query, pairs.stored) | _explained(patch, pairs.stored, pairs.query)
            yield patch


def _explained(patch: Patch, sources: Floats, targets: Floats) -> Array:
    inside = ((targets[:, :2] > patch.canvas.box[:2]) & (targets[:, :2] < patch.canvas.box[2:])).all(axis=1)
    return inside & (np.hypot(*(project(patch.homography, sources[:, :2]) - targets[:, :2]).T) < 0.01)


def _region(picture: Side, pairs: Pairs, patch: Patch) -> Region:
    mirrored = bool(np.linalg.det(patch.homography) < 0)
    ties = tied(pairs, patch.homography, int(mirrored)).ties
    homography = picture.to_full_size @ patch.homography @ np.linalg.inv(picture.to_full_size)
    outline = project(picture.to_full_size, cv2.convexHull(patch.places.astype(np.float32))[:, 0])
    return Region(
        homography,
        _keypoints(ties.query, picture.to_full_size),
        _keypoints(ties.stored, picture.to_full_size),
        project(np.linalg.inv(homography), outline).astype(np.float32),
        outline.astype(np.float32),
        float(np.median(patch.windows.correlation[patch.cells])),
        mirrored=mirrored,
    )
