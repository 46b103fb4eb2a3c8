"""Finds and proves ties among the pictures of a case, from their stored codes alone."""

import numpy as np

from tiepoint.engine.arrays import Doubles
from tiepoint.engine.codes import PictureCodes, Shelf
from tiepoint.engine.coding.points import from_bytes
from tiepoint.engine.proof import Relation
from tiepoint.engine.search import proving, traits
from tiepoint.engine.search.examination import Examination
from tiepoint.engine.search.links import GRID, Link, Role, tiles_of
from tiepoint.engine.search.pairs import NEIGHBOURS, probe
from tiepoint.engine.search.sides import Side
from tiepoint.engine.search.voting import vote

WORTH_TESTING = 7.0  # a vote that few strangers get
CLOSEST = 6  # candidates a picture; a large family holds together without all its pairs
FURTHER_ROUNDS, FURTHER = 2, 2  # look past a crowd of near-equal copies, so that it does not form an island
SAME_FRAME = 0.7  # of each picture lies within the other
PASTED = 0.45  # the seam that one side of a pasted picture shows


def candidates(slot: int, shelf: Shelf) -> list[int]:
    """The few slots that are most likely tied to this one."""
    points = from_bytes(shelf.codes(slot).points)
    wanted = np.concatenate([segment.live for segment in shelf.segments])
    wanted[slot] = False
    found: list[int] = []
    for count in (CLOSEST, *[FURTHER] * FURTHER_ROUNDS):
        slots, scores, _ = vote(probe(points, shelf.segments, wanted))
        slots, scores = slots[scores >= WORTH_TESTING], scores[scores >= WORTH_TESTING]
        found += slots[np.lexsort((shelf.order[slots], -scores))[:count]].tolist()
        if len(slots) < NEIGHBOURS // 2:
            break
        wanted[slots] = False
    return found


def link(first: PictureCodes, second: PictureCodes) -> bytes | None:
    """The stored form of the `Link` between two pictures, or None if nothing verifies."""
    trials = proving.trials(Side.stored(first), Side.stored(second))
    seen = [trial.seen for trial in trials if trial.seen and trial.relation.verified]
    if not seen:
        return None
    best, tiles = seen[0], np.zeros((2, GRID * GRID), np.bool_)
    for end, side in enumerate((best.query, best.stored)):
        tiles[end, tiles_of(best.places[end] / side.extent)] = True
    homography = np.diag([*1 / best.stored.extent, 1]) @ best.overlay.homography @ np.diag([*best.query.extent, 1])
    return Link(_role(best) if trials[0].relation is Relation.COPY else Role.PART, homography, *tiles).to_bytes()


def _role(seen: Examination) -> Role:
    if min(seen.within) > SAME_FRAME:
        return Role.VERSION
    homography = seen.overlay.homography
    if seen.within[1] > seen.within[0]:
        return Role.INSET if _pasted(seen.stored, seen.query, homography) else Role.CROP
    return Role.HOST if _pasted(seen.query, seen.stored, np.linalg.inv(homography)) else Role.UNCROPPED


def _pasted(inner: Side, outer: Side, to_inner: Doubles) -> bool:
    return max(traits.seams(inner, outer, to_inner, np.array([0, 0, *inner.extent]))) > PASTED
