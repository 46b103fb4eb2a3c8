"""Proves or rejects one pair of pictures: pairs of points, then geometry, then pixels, for each region they share."""

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats
from tiepoint.engine.proof import Proof, Region, Relation
from tiepoint.engine.search import verdict
from tiepoint.engine.search.alignment import Overlay
from tiepoint.engine.search.examination import Examination, examine
from tiepoint.engine.search.geometry import Fit, fit, project, tied
from tiepoint.engine.search.pairs import MIRRORED, NEGATIVE, Pairs, match
from tiepoint.engine.search.sides import Side
from tiepoint.engine.search.voting import vote

MOST_REGIONS = 6
WORTH_FITTING = 5.0  # a vote that chance seldom gives one pair of pictures
RING = 3.0  # sigmas: the radius that a keypoint is drawn with
RANKS = list(Relation)


def prove(query: Side, stored: Side, hint: Pairs | None = None) -> Proof:
    """`hint` is the consensus that brought the pair up."""
    pairs = match(query.points, stored.points)
    found: list[tuple[Relation, float, Region]] = []
    for attempt in range(MOST_REGIONS):
        if len(pairs) == 0:
            break
        _, (score,), consensus = vote(pairs)
        if score < WORTH_FITTING * (2 if attempt else 1):
            break
        fitted = fit(pairs, consensus)
        seen = examine(query, stored, fitted) if len(fitted.ties) >= 2 else None
        if seen:
            fitted = tied(pairs, seen.best.homography, fitted.variant)
        relation = verdict.relation(query, stored, fitted, seen)
        strength = float(fitted.ties.weights.sum()) / 2 + (seen.best.evidence / 10 if seen else 0)
        if len(fitted.ties) >= 3 or relation.verified:
            found.append((relation, strength, _region(query, stored, fitted, seen if relation.verified else None)))
        if relation is Relation.COPY:
            break
        pairs = pairs[~consensus & ~_inside(pairs.stored, seen.best if seen else None)]
    if not found:
        return Proof(Relation.SIMILAR)
    found.sort(key=lambda each: (RANKS.index(each[0]), -each[1]))
    kept = [each for each in found if each[0].verified] or found[:1]
    return Proof(found[0][0], sum(strength for _, strength, _ in kept), tuple(region for *_, region in kept))


def _inside(frames: Floats, overlay: Overlay | None) -> Array:
    if overlay is None:
        return np.zeros(len(frames), np.bool_)
    cells = np.rint(project(np.linalg.inv(overlay.canvas.from_cells), frames[:, :2])).astype(int)
    held = cells.clip(0, np.subtract(overlay.canvas.cells, 1))
    return np.asarray((cells == held).all(axis=1) & overlay.agreeing[held[:, 1], held[:, 0]])


def _region(query: Side, stored: Side, fitted: Fit, seen: Examination | None) -> Region:
    places = fitted.ties.stored[:, :2]
    if seen:
        places = project(seen.best.canvas.from_cells, np.argwhere(seen.best.agreeing)[:, ::-1])
    outline = cv2.convexHull(places.astype(np.float32))[:, 0]
    homography = stored.to_full_size @ fitted.homography @ np.linalg.inv(query.to_full_size)
    match_outline = project(stored.to_full_size, outline)
    return Region(
        homography / homography[2, 2],
        _keypoints(fitted.ties.query, query.to_full_size),
        _keypoints(fitted.ties.stored, stored.to_full_size),
        project(np.linalg.inv(homography), match_outline).astype(np.float32),
        match_outline.astype(np.float32),
        float(seen.best.agreeing.sum() / seen.best.covered.sum()) if seen else 0.0,
        mirrored=bool(fitted.variant & MIRRORED),
        negative=bool(fitted.variant & NEGATIVE),
    )


def _keypoints(frames: Floats, to_full_size: Doubles) -> Floats:
    radii = RING * to_full_size[0, 0] * np.hypot(frames[:, 2], frames[:, 3])
    angles = np.arctan2(frames[:, 3], frames[:, 2])
    return np.column_stack([project(to_full_size, frames[:, :2]), radii, angles]).astype(np.float32)
