"""Grows a rough transform into the patch of pixels that it repeats."""

from dataclasses import dataclass

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats, Pixels
from tiepoint.engine.search import pixels
from tiepoint.engine.search.alignment import Canvas
from tiepoint.engine.search.geometry import jacobian, project
from tiepoint.engine.search.pixels import CELL, Windows
from tiepoint.engine.search.sides import Side

LOOKS = 9
MARGIN = 16
AGREES = 0.6
LEAST_SHIFT = 10
MOST_ZOOM = 3


@dataclass(frozen=True, eq=False)
class Patch:
    """Two places of a picture, laid over each other. The masks have a value a cell."""

    homography: Doubles  # from the source to the target, in units
    canvas: Canvas
    source: Pixels
    target: Pixels
    windows: Windows
    covered: Array
    cells: Array

    @property
    def places(self) -> Doubles:
        return project(self.canvas.from_cells, np.argwhere(self.cells)[:, ::-1])

    @property
    def evidence(self) -> float:
        return float(self.windows.evidence[self.cells].sum())


def grow(picture: Side, homography: Doubles, seeds: Array) -> Patch | None:
    patch, margin, before = None, MARGIN, 0.0
    for look in range(LOOKS):
        homography = _affine(homography, seeds.mean(axis=0))
        if homography is None:
            return None
        patch = _look(picture, homography, seeds, margin)
        if patch is None or (look and patch.evidence < 2):
            return None
        if look > 1 and patch.evidence < 1.02 * before:
            break
        before = patch.evidence
        weights = patch.cells * np.maximum(patch.windows.correlation, 0) ** 4
        step = pixels.correction(patch.windows, weights.astype(np.float32))
        homography = np.linalg.inv(patch.canvas.from_units) @ step @ patch.canvas.from_units @ homography
        seeds = patch.places
        margin = MARGIN + int(np.sqrt(patch.cells.sum()) * CELL / 2)
    return patch


def _affine(homography: Doubles, centre: Doubles) -> Doubles | None:
    if not np.isfinite(homography).all():
        return None
    origin = project(np.linalg.pinv(homography), centre[None])[0]
    linear = jacobian(homography, origin)
    most, least = np.linalg.svd(linear, compute_uv=False)
    if not (1 / MOST_ZOOM < least and most < min(MOST_ZOOM, 2 * least)):
        return None
    return np.vstack([np.column_stack([linear, centre - linear @ origin]), (0, 0, 1)])


def _look(picture: Side, homography: Doubles, seeds: Array, margin: int) -> Patch | None:
    density = max(picture.grey.shape)
    corners = np.rint([seeds.min(axis=0) * density - margin, seeds.max(axis=0) * density + margin]) / density
    canvas = Canvas(corners.clip(0, picture.extent).ravel(), density)
    target = picture.rendered(canvas.from_units, np.full(2, density), canvas.size)
    source = picture.rendered(canvas.from_units @ homography, np.hypot(*homography[:2, :2]) * density, canvas.size)
    windows = pixels.compare(pixels.detail(source), pixels.detail(target))
    here = project(canvas.from_cells, np.indices(canvas.cells).T.reshape(-1, 2))
    there = project(np.linalg.inv(homography), here)
    covered = ((there > 0) & (there < picture.extent)).all(axis=1) & (
        np.hypot(*(here - there).T) * density > LEAST_SHIFT
    )
    covered = covered.reshape(canvas.cells[::-1])
    columns, rows = (
        np.rint(project(np.linalg.inv(canvas.from_cells), seeds)).astype(int).clip(0, np.subtract(canvas.cells, 1)).T
    )
    best = np.quantile(windows.correlation[rows, columns], 0.75)
    if best < 0.35:
        return None
    level = min(max(1 - 4 * (1 - best), min(AGREES, best - 0.2)), 0.8)
    _, labels = cv2.connectedComponents(((windows.correlation > level) & covered).view(np.uint8), connectivity=4)
    seeded = np.bincount(labels[rows, columns], minlength=2)
    seeded[0] = 0
    if not seeded.any():
        return None
    return Patch(homography, canvas, source, target, windows, covered, labels == seeded.argmax())
