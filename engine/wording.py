"""The plain sentences that the window, the command line and reports share."""

import math

import numpy as np

from tiepoint.engine.arrays import Doubles, Floats, Size
from tiepoint.engine.proof import Proof, Region, Relation
from tiepoint.engine.results import Outcome, SearchSummary

# A fit is never exact, so smaller departures than these go unmentioned.
LEAST_STRETCH = 1.1
LEAST_RESIZING = 0.015
WHOLE_PICTURE = 0.97

RELATION_TITLES = {
    Relation.IDENTICAL: "Identical",
    Relation.COPY: "Copy",
    Relation.SHARED_REGION: "Shared region",
    Relation.SAME_SCENE: "Same scene",
    Relation.COMMON_ELEMENT: "Common element",
    Relation.SIMILAR: "Similar",
}


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def headline(search: SearchSummary) -> str:
    """The answer of a search in a few words."""
    return {
        Outcome.FOUND: counted(search.n_verified, "verified match", "verified matches"),
        Outcome.NO_COPY: "No copy found",
        Outcome.TOO_LITTLE_DETAIL: "Too little detail to test",
        Outcome.LIKENESS_ONLY: "Ranked by likeness only",
    }[search.outcome]


def sentence(proof: Proof, query_size: Size, noun: str = "query") -> str:
    """How a match differs from the query: "Mirrored, turned 12° clockwise, at 48% of the size; covers 31%..."."""
    if proof.relation is Relation.IDENTICAL:
        return "The same bytes"
    if not proof.regions or (proof.relation is Relation.SIMILAR and not tie_points(proof)):
        return "Looks alike; no tie points"
    if proof.relation is Relation.SIMILAR:
        return f"Looks alike; a fit of {counted(tie_points(proof), 'point')} may be chance, and proves nothing"
    covered = sum(_area(region.query_outline) for region in proof.regions) / math.prod(query_size)
    extent = "the whole" if covered >= WHOLE_PICTURE else f"{max(covered, 0.01):.0%} of the"
    places = f" in {len(proof.regions)} regions" if len(proof.regions) > 1 else ""
    n_points = tie_points(proof)
    text = (
        f"{', '.join(changes(proof.regions[0]))}; covers {extent} {noun}{places}; "
        f"{counted(n_points, 'tie point') if n_points else 'aligned as a whole'}"
    )
    return text[0].upper() + text[1:]


def tie_points(proof: Proof) -> int:
    return sum(len(region.query_points) for region in proof.regions)


def changes(region: Region) -> list[str]:
    """What was done to a region, a phrase for each thing."""
    linear = _jacobian(region.homography, region.query_outline.mean(axis=0))
    if np.linalg.det(linear) < 0:
        linear = linear * [-1, 1]  # undo a left-to-right flip, and the turn is what remains
    turn = round(math.degrees(math.atan2(linear[1, 0] - linear[0, 1], linear[0, 0] + linear[1, 1])))
    longest, shortest = np.linalg.svd(linear, compute_uv=False)
    scale = math.sqrt(longest * shortest)
    phrases = {
        "mirrored": region.mirrored,
        "in negative": region.negative,
        "turned 180°": abs(turn) == 180,
        f"turned {abs(turn)}° {'clockwise' if turn > 0 else 'anticlockwise'}": 0 < abs(turn) < 180,
        "stretched or slanted": longest > LEAST_STRETCH * shortest,
        f"at {scale:.0%} of the size" if abs(scale - 1) >= LEAST_RESIZING else "at the same scale": True,
    }
    return [words for words, applies in phrases.items() if applies]


def _jacobian(homography: Doubles, point: Floats) -> Doubles:
    """The 2 × 2 linear map that the homography amounts to near a point."""
    mapped = homography @ [*point, 1.0]
    return np.asarray((homography[:2, :2] - np.outer(mapped[:2] / mapped[2], homography[2, :2])) / mapped[2])


def _area(polygon: Floats) -> float:
    x, y = polygon.astype(np.float64).T
    return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2
