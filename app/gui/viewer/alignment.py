"""Lays the match over the query, and finds what differs between them."""

from typing import NamedTuple

import cv2
import numpy as np

from tiepoint.app.gui.viewer.geometry import magnification, project
from tiepoint.engine.arrays import Array, Doubles, Pixels, Size
from tiepoint.engine.proof import Region

_MOST_PIXELS = 12_000_000  # of an aligned view, which bounds its memory and time
_MOST_COMPARED = 2_000_000  # pixels; a finer difference map shows only sensor noise
_TONE_SAMPLES = 20_000
_TONE_ROUNDS = 3  # each refits to the better-fitting half, so an edit does not skew the fit
_NOISE, _GLARING = 10.0, 60.0  # grey levels of difference: left by recompression, and shown at full heat
_GLOW_OPACITY = 0.8  # the picture still shows through


class Aligned(NamedTuple):
    """Three pictures of one size: the part of the query that the match overlaps."""

    query: Pixels
    match: Pixels
    difference: Pixels


def align(query: Pixels, query_size: Size, match: Pixels, match_size: Size, region: Region) -> Aligned:
    """Either picture may be a reduced one: the sizes are the full ones that the region refers to."""
    to_query = _reduction(query, query_size)
    to_match = _reduction(match, match_size) @ region.homography
    left, top, width, height = _overlap(region, query_size, match_size)
    centre = region.query_outline.mean(axis=0)
    details = (magnification(to_query, centre), magnification(to_match, centre))
    zoom = min(max(details), np.sqrt(_MOST_PIXELS / (width * height)))
    view = (max(1, round(width * zoom)), max(1, round(height * zoom)))
    from_view = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]]) @ _scaling(width / view[0], height / view[1])

    first = _warp(query, to_query @ from_view, view)
    second = _warp(match, to_match @ from_view, view)
    covered = _warp(np.full(match.shape[:2], 255, np.uint8), to_match @ from_view, view) == 255
    agreed = np.zeros(covered.shape, np.uint8)
    cv2.fillPoly(agreed, [np.rint(project(np.linalg.inv(from_view), region.query_outline)).astype(np.int32)], 255)
    # Compared at the coarser picture's detail, or its blur would count as a change.
    coarse = min(min(details) / zoom, np.sqrt(_MOST_COMPARED / covered.size), 1)
    return Aligned(first, second, _difference(first, second, covered, agreed, coarse))


def _overlap(region: Region, query_size: Size, match_size: Size) -> tuple[float, float, float, float]:
    """The box in the query that the match's frame covers."""
    frame = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * match_size - 0.5
    corners = np.vstack([project(np.linalg.inv(region.homography), frame), region.query_outline])
    low = np.clip(corners.min(axis=0) + 0.5, 0, np.subtract(query_size, 1))
    high = np.clip(corners.max(axis=0) + 0.5, low + 1, query_size)
    return low[0], low[1], high[0] - low[0], high[1] - low[1]


def _scaling(x: float, y: float) -> Doubles:
    """Resizing, with coordinates at pixel centres."""
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _reduction(pixels: Pixels, size: Size) -> Doubles:
    return _scaling(pixels.shape[1] / size[0], pixels.shape[0] / size[1])


def _warp(pixels: Pixels, from_view: Doubles, view: Size) -> Array:
    return cv2.warpPerspective(pixels, from_view, view, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _difference(first: Pixels, second: Pixels, covered: Array, agreed: Array, coarse: float) -> Array:
    """The query, dimmed, glowing wherever the match differs by more than the tone of the part that `agreed`."""
    height, width = covered.shape
    size = (max(1, round(width * coarse)), max(1, round(height * coarse)))
    one, other, share = (
        cv2.GaussianBlur(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA).astype(np.float32), (0, 0), 1)
        for pixels in (first, second, covered.astype(np.float32))
    )
    inside = share > 0.999
    change = np.zeros(inside.shape, np.float32)
    trusted = np.flatnonzero(cv2.resize(agreed, size)[inside])
    if len(trusted):
        sample = trusted[:: max(1, len(trusted) // _TONE_SAMPLES)]
        # Both ways round, since a grey copy can be made from a colour one but not the reverse.
        both = (_misfit(one[inside], other[inside], sample), _misfit(other[inside], one[inside], sample))
        change[inside] = min(both, key=lambda misfit: np.median(misfit[sample]))
    heat = cv2.resize(np.clip((change - _NOISE) / (_GLARING - _NOISE), 0, 1), (width, height))
    glow = cv2.applyColorMap((120 + 100 * heat).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    dimmed = cv2.cvtColor(cv2.cvtColor(first, cv2.COLOR_RGB2GRAY) // 3, cv2.COLOR_GRAY2RGB)
    opacity = np.minimum(3 * heat, _GLOW_OPACITY)
    return cv2.blendLinear(glow, dimmed, opacity, 1 - opacity)


def _misfit(source: Array, target: Array, sample: Array) -> Array:
    """How far each target colour is from the best affine map of the source colours, fitted on the `sample`."""
    design = np.column_stack([source, np.ones(len(source), np.float32)])
    kept = sample
    for _ in range(_TONE_ROUNDS):
        tone = np.linalg.lstsq(design[kept], target[kept], rcond=None)[0]
        errors = np.abs(design[sample] @ tone - target[sample]).max(axis=1)
        kept = sample[errors <= np.median(errors)]
    misfit: Array = np.abs(design @ tone - target).max(axis=1)
    return misfit
