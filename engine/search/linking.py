"""Finds and proves ties among the pictures of a case, from their stored codes alone."""

from dataclasses import replace

import numpy as np

from tiepoint.engine.arrays import Doubles
from tiepoint.engine.codes import PictureCodes, Shelf
from tiepoint.engine.coding.points import from_bytes
from tiepoint.engine.coding.words import vocabulary
from tiepoint.engine.proof import Relation
from tiepoint.engine.search import proving, traits
from tiepoint.engine.search.examination import Examination
from tiepoint.engine.search.links import CENTRES, Link, Role, tiles_of
from tiepoint.engine.search.pairs import NEIGHBOURS, probe
from tiepoint.engine.search.sides import Side
from tiepoint.engine.search.voting import vote

PROBES, EFFORT = 6, 500  # far less than a search takes, since every picture does this
WORTH_MATCHING, WORTH_TESTING = 6.0, 12.0  # votes that few strangers get: within the whole case, and as a pair
CLOSEST = 6  # candidates a picture; a large family holds together without all its pairs
FURTHER_ROUNDS, FURTHER = 2, 2  # look past a crowd of near-equal copies, so that it does not form an island
SAME_FRAME = 0.7  # of each picture lies within the other
PASTED = 0.3  # the seam that the side of a pasted picture shows


def candidates(slot: int, shelf: Shelf) -> list[int]:
    """The few slots that are most likely tied to this one."""
    points = from_bytes(shelf.codes(slot).points)
    points = replace(points, words=vocabulary().nearby_words(points, PROBES))
    wanted = np.concatenate([segment.live for segment in shelf.segments])
    wanted[slot] = False
    found: list[int] = []
    for count in (CLOSEST, *[FURTHER] * FURTHER_ROUNDS):
        slots, scores, _ = vote(probe(points, shelf.segments, wanted, EFFORT, WORTH_MATCHING))
        slots, scores = slots[scores >= WORTH_MATCHING], scores[scores >= WORTH_MATCHING]
        found += slots[np.lexsort((shelf.order[slots], -scores))[:count]].tolist()
        if np.count_nonzero(scores >= WORTH_TESTING) < NEIGHBOURS // 2:
            break
        wanted[slots] = False
    return found


def link(first: PictureCodes, second: PictureCodes) -> bytes | None:
    """The stored form of the `Link` between two pictures, or None if nothing verifies."""
    trials = proving.trials(Side.stored(first), Side.stored(second), least_vote=WORTH_TESTING)
    seen = [trial.seen for trial in trials if trial.seen and trial.relation.verified]
    if not seen:
        return None
    best = seen[0]
    tiles = best.holds_query(CENTRES * best.query.extent), best.holds(CENTRES * best.stored.extent)
    for own, places, side in zip(tiles, best.places, (best.query, best.stored), strict=True):
        own[tiles_of(places[None, len(places) // 2] / side.extent)] = True  # an area may lie between the centres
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
    """One straight edge may belong to the scene; a pasted picture has at least two."""
    return sorted(traits.seams(inner, outer, to_inner, np.array([0, 0, *inner.extent])))[-2] > PASTED
