"""Finds and proves ties among the pictures of a case, from their stored codes alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tiepoint.engine.arrays import Doubles
from tiepoint.engine.codes import Shelf
from tiepoint.engine.coding.points import from_bytes
from tiepoint.engine.coding.words import vocabulary
from tiepoint.engine.proof import Relation
from tiepoint.engine.search import proving, traits, verdict
from tiepoint.engine.search.examination import Examination
from tiepoint.engine.search.homography import inverse, project
from tiepoint.engine.search.links import CENTRES, Link, Role, tiles_of
from tiepoint.engine.search.pairs import NEIGHBOURS, USUAL_CASE, probe
from tiepoint.engine.search.sides import Side
from tiepoint.engine.search.voting import vote

PROBED, PROBES, EFFORT = 0.6, 12, 700  # of the points, best first: far less than a search, as every picture does this
WORTH_MATCHING = 3.3  # the vote of one good pair of points
DOUBTFUL = 2  # candidates a picture whose vote may well be chance
CLOSEST = 6  # candidates a picture; a large family holds together without all its pairs
FURTHER_ROUNDS, FURTHER = 2, 2  # look past a crowd of near-equal copies, so that it does not form an island
SAME_FRAME = 0.7  # of each picture lies within the other
LONE_OBJECT = 0.25  # of the overlap; a thing on a plain ground may have been cut out, and says nothing of the frame
PASTED = 0.3  # the seam that the side of a pasted picture shows
FLUSH = 0.02  # of a frame: how near to its edge a side counts as on it
_SIDES = np.array([(0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1)])


def candidates(slot: int, shelf: Shelf) -> list[int]:
    """The few slots that are most likely tied to this one."""
    points = from_bytes(shelf.codes(slot).points)
    points = points[: math.ceil(PROBED * len(points))]
    wanted = np.concatenate([segment.live for segment in shelf.segments])
    # Every picture pays the effort, so in a large case it grows only half as fast as a search's.
    thrift = max(1, np.count_nonzero(wanted) / USUAL_CASE) ** 0.25
    points = replace(points, words=vocabulary().nearby_words(points, math.ceil(PROBES / thrift)))
    wanted[slot] = False
    found: list[int] = []
    for count in (CLOSEST, *[FURTHER] * FURTHER_ROUNDS):
        slots, scores, _ = vote(probe(points, shelf.segments, wanted, EFFORT / thrift, WORTH_MATCHING), loosely=True)
        ranked = slots[np.lexsort((shelf.order[slots], -scores))]
        likely, possible = (np.count_nonzero(scores >= least) for least in (2 * WORTH_MATCHING, WORTH_MATCHING))
        found += ranked[: min(count, likely + DOUBTFUL, possible)].tolist()
        if likely < NEIGHBOURS // 2:
            break
        wanted[ranked[:likely]] = False
    return found


def links_among(pairs: Sequence[tuple[int, int]], shelf: Shelf) -> Iterator[tuple[int, int, bytes]]:
    """The pairs of slots that verify, each with the stored form of its `Link`."""
    sides = {slot: Side.stored(shelf.codes(slot)) for slot in {slot for pair in pairs for slot in pair}}
    return ((first, second, facts) for first, second in pairs if (facts := _link(sides[first], sides[second])))


def _link(first: Side, second: Side) -> bytes | None:
    trial = proving.hasty_trial(first, second)
    if trial and trial.seen and not trial.relation.verified and verdict.nearly(trial.seen):
        back = _as_link(proving.hasty_trial(second, first))  # the pixels are compared on the second picture's grid
        return back.reversed().to_bytes() if back else None
    link = _as_link(trial)
    return link.to_bytes() if link else None


def _as_link(trial: proving.Trial | None) -> Link | None:
    if not (trial and trial.relation.verified and (seen := trial.seen)):
        return None
    tiles = seen.holds_query(CENTRES * seen.query.extent), seen.holds(CENTRES * seen.stored.extent)
    for own, places, side in zip(tiles, seen.places, (seen.query, seen.stored), strict=True):
        own[tiles_of(places[None, len(places) // 2] / side.extent)] = True  # an area may lie between the centres
    homography = np.diag([*1 / seen.stored.extent, 1]) @ seen.overlay.homography @ np.diag([*seen.query.extent, 1])
    return Link(_role(seen) if trial.relation is Relation.COPY else Role.PART, homography, *tiles)


def _role(seen: Examination) -> Role:
    if min(seen.within) > SAME_FRAME:
        return Role.VERSION
    if traits.span(seen.places[1], seen.overlap) < LONE_OBJECT:
        return Role.PART
    homography = seen.overlay.homography
    if seen.within[1] > seen.within[0]:
        return Role.INSET if _pasted(seen.stored, seen.query, homography) else Role.CROP
    return Role.HOST if _pasted(seen.query, seen.stored, inverse(homography)) else Role.UNCROPPED


def _pasted(inner: Side, outer: Side, to_inner: Doubles) -> bool:
    """One straight edge may belong to the scene. A pasted picture has two, unless its other sides are the frame's."""
    middles = project(inverse(to_inner), _SIDES * inner.extent) / outer.extent
    cuts = np.count_nonzero((np.abs(middles - 0.5) < 0.5 - FLUSH).all(axis=1))
    seams = traits.seams(inner, outer, to_inner, np.array([0, 0, *inner.extent]))
    return sum(seam > PASTED for seam in seams) >= (1 if cuts == 1 else 2)
