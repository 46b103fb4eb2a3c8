"""Finds the clones of a picture: pairs of points, then the patch of pixels around them, then a verdict."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Floats, Pixels, Size
from tiepoint.engine.features.keypoints import resized, size_for
from tiepoint.engine.proof import Region
from tiepoint.engine.search.alignment import AGREES
from tiepoint.engine.search.clones import leads
from tiepoint.engine.search.clones.page import Page
from tiepoint.engine.search.clones.patches import Patch, grow, whole_extent
from tiepoint.engine.search.clones.verdict import is_clone
from tiepoint.engine.search.geometry import errors, tied
from tiepoint.engine.search.homography import inverse, project
from tiepoint.engine.search.pairs import MIRRORED, Pairs
from tiepoint.engine.search.proving import keypoints_of

MOST_PIXELS = 1100**2  # that are compared
MOST_LEADS = 60  # a page of text or a tiled wall offers hundreds
MOST_GROWN = 4 * MOST_PIXELS  # each lead on such a wall grows to fill it, and a clone's lead comes early


def find_clones(rgb: Pixels, size: Size) -> list[Region]:
    """The repeated regions of a picture of that full size, from pixels that may have been decoded smaller."""
    picture = _page(rgb, size)
    pairs = leads.twins(picture.points[picture.shows(picture.points.frames[:, :2])])
    regions: list[Region] = []
    for patch in sorted(filter(is_clone, _patches(picture, pairs)), key=lambda patch: -patch.evidence):
        region = _region(patch, pairs)
        # Three copies make three pairs, and the last shows nothing new.
        if not (_shown(region.query_outline, regions) and _shown(region.match_outline, regions)):
            regions.append(region)
    return regions


def _page(rgb: Pixels, size: Size) -> Page:
    grey = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)
    if grey.size > MOST_PIXELS:
        grey = resized(grey, size_for(size, MOST_PIXELS))
    return Page(leads.keypoints(grey, size), size, grey)


def _patches(picture: Page, pairs: Pairs) -> Iterator[Patch]:
    """The patch of each lead, strongest first, unless an earlier patch explains that lead."""
    spent, grown = np.zeros(len(pairs), np.bool_), 0
    fresh = (rows for rows in leads.consensuses(pairs) if spent[rows].mean() < 0.5)
    for rows in islice(fresh, MOST_LEADS):
        spent[rows] = True
        fitted = leads.shrinking_fit(pairs[rows])
        if len(fitted.ties) >= 2 and (patch := grow(picture, fitted.homography, fitted.ties.stored[:, :2])):
            spent |= _explained(patch, pairs.query, pairs.stored) | _explained(patch, pairs.stored, pairs.query)
            yield patch
            grown += patch.layover.target.size
            if grown > MOST_GROWN:
                return


def _explained(patch: Patch, sources: Floats, targets: Floats) -> Array:
    """Which pairs of frames tie the patch's two places together."""
    rows = np.flatnonzero(errors(patch.layover.homography, sources, targets, 0.0, 0.0, 0.0) < 4)
    places, box = targets[rows, :2], patch.layover.canvas.box
    explained = np.zeros(len(sources), np.bool_)
    explained[rows] = ((places > box[:2]) & (places < box[2:])).all(axis=1)
    return explained


def _shown(outline: Floats, regions: list[Region]) -> bool:
    drawn = (other for region in regions for other in (region.query_outline, region.match_outline))
    return any(cv2.intersectConvexConvex(outline, other)[0] > cv2.contourArea(outline) / 2 for other in drawn)


def _region(patch: Patch, pairs: Pairs) -> Region:
    layover, to_full_size = patch.layover, patch.layover.picture.to_full_size
    mirrored = bool(np.linalg.det(layover.homography) < 0)
    own = pairs[patch.cells[layover.cells_at(pairs.stored[:, :2])] & _explained(patch, pairs.query, pairs.stored)]
    ties = tied(own, layover.homography, MIRRORED * mirrored).ties
    homography = to_full_size @ layover.homography @ inverse(to_full_size)
    places = project(to_full_size, whole_extent(patch)).astype(np.float32)
    outline = np.asarray(cv2.convexHull(places)[:, 0], np.float32)
    return Region(
        homography,
        keypoints_of(ties.query, to_full_size),
        keypoints_of(ties.stored, to_full_size),
        project(inverse(homography), outline).astype(np.float32),
        outline,
        _agreement(patch),
        mirrored=mirrored,
    )


def _agreement(patch: Patch) -> float:
    hull, windows = patch.hull, patch.layover.windows
    return float(np.average(windows.correlation[hull] > AGREES, weights=windows.stored_detail[hull]))
