"""Puts a case in order from what has been measured. This is all that a slider reruns.

Scores are on a fixed scale, so they mean the same for every query; only a stage's cut looks at the rest of the case.
One paper alone scores 100 for an equal picture and 0 for one with nothing in common. `combined` gives

    identical 100      copy 75 to 100      shared region 50 to 75      unverified below 50
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats
from tiepoint.engine.proof import Proof, Relation
from tiepoint.engine.search import two_stage
from tiepoint.engine.tuning import Method, Tuning

FULL_SCORE = 100.0

# What each kind of likeness counts for in `combined`. Strangers share few words, so a little of multicue says much.
MULTICUE_WEIGHT, PSC_WEIGHT, COLOUR_WEIGHT = 8.0, 1.0, 1.0
# The evidence for an unverified match is its likeness plus (strength / UNIT_STRENGTH)². The best of some hundred
# strangers has a likeness near 1.2 or a strength near 10, which thus loses to it; twice that strength wins alone.
UNIT_STRENGTH = 12.0
UNVERIFIED_POINTS, EVIDENCE_SCALE = 50.0, 2.0  # these spread the scores, and change no order
# A verified match starts from its relation's floor. Likeness and the strength of its proof place it in the band.
FLOORS = {Relation.SHARED_REGION: UNVERIFIED_POINTS, Relation.COPY: 75.0}
VERIFIED_LIKENESS_POINTS, HALF_VERIFIED_LIKENESS = 10.0, 2.0
VERIFIED_GEOMETRY_POINTS, HALF_VERIFIED_STRENGTH = 15.0, 50.0


@dataclass(frozen=True, eq=False)
class Distances:
    """How far each picture of a case is from a query, by each cue."""

    slots: Array  # of the live pictures, ascending
    cues: Mapping[str, Floats]  # a distance for each of those slots
    unrelated: Mapping[str, float]  # each cue's distance between pictures that have nothing in common


@dataclass(frozen=True)
class Ranked:
    slot: int
    score: float
    cues: Mapping[str, float]  # the parts that add up to the score; the keys are those of `tuning.CUE_TITLES`


def rank(proofs: Mapping[int, Proof], distances: Distances, order: Array, tuning: Tuning, top: int) -> list[Ranked]:
    """Best first: in `combined`, every verified match and the `top` others; otherwise the `top` by one paper."""
    if len(distances.slots) == 0:
        return []
    combined = tuning.method is Method.COMBINED
    proofs = proofs if combined else {}
    weights = _weights(distances, tuning)
    passed = np.ones(len(distances.slots), np.bool_)
    if tuning.method is not Method.MULTICUE:
        passed = two_stage.survivors(distances.cues["global"], distances.cues["local"], tuning)
    proved = np.searchsorted(distances.slots, list(proofs))
    verified = sum(proof.relation.verified for proof in proofs.values())

    likeness = reduce(np.add, _parts(distances, weights, slice(None)).values())
    rows = np.concatenate([proved, np.setdiff1d(_best(likeness, passed, top + len(proofs)), proved)])
    # A picture that the stages cut keeps its proof, and nothing else.
    likeness = np.asarray(likeness[rows] * passed[rows], np.float64)
    factor = passed[rows].astype(np.float64)
    parts: dict[str, Doubles] = {}
    if combined:
        parts["geometry"], points = _fuse(list(proofs.values()), likeness)
        factor *= points
    parts |= {cue: part * factor for cue, part in _parts(distances, weights, rows).items()}
    scores = likeness * factor + parts.get("geometry", 0)

    slots = distances.slots[rows]
    return [
        Ranked(int(slots[row]), float(scores[row]), {cue: float(part[row]) for cue, part in parts.items()})
        for row in np.lexsort((order[slots], -scores))[: top + verified]
    ]


def _weights(distances: Distances, tuning: Tuning) -> dict[str, float]:
    """What a unit of each cue's distance is worth. Within a paper they stand as in its formula."""

    def scaled(weights: Mapping[str, float], full: float) -> dict[str, float]:
        unrelated = sum(weight * distances.unrelated[cue] for cue, weight in weights.items())
        return {cue: full * weight / unrelated for cue, weight in weights.items()}

    multicue = {"sift": tuning.sift_weight, "lssd": 1 - tuning.sift_weight}  # Eq. 5
    psc = two_stage.part_weights(tuning)
    if tuning.method is not Method.COMBINED:
        return scaled(multicue if tuning.method is Method.MULTICUE else psc, FULL_SCORE)
    colour = {"colour": 1.0} if "colour" in distances.cues else {}
    return scaled(multicue, MULTICUE_WEIGHT) | scaled(psc, PSC_WEIGHT) | scaled(colour, COLOUR_WEIGHT)


def _parts(distances: Distances, weights: Mapping[str, float], rows: Array | slice) -> dict[str, Array]:
    return {cue: (distances.unrelated[cue] - distances.cues[cue][rows]) * weight for cue, weight in weights.items()}


def _best(likeness: Array, passed: Array, count: int) -> Array:
    """The rows of the `count` most alike that passed, and of any that tie with the last."""
    if count < np.count_nonzero(passed):
        last = -max(count, 1)
        passed = passed & (likeness >= np.partition(likeness[passed], last)[last])
    return np.flatnonzero(passed)


def _fuse(proofs: list[Proof], likeness: Doubles) -> tuple[Doubles, Doubles]:
    """Each row's points for geometry, and its points for a unit of likeness. The first rows have the proofs."""
    geometry = np.zeros(len(likeness))
    geometry[: len(proofs)] = [(proof.strength / UNIT_STRENGTH) ** 2 for proof in proofs]
    # The score is UNVERIFIED_POINTS × (1 − 1 / root), and each cue gets its share of that.
    root = np.sqrt(1 + np.abs(geometry + likeness) / EVIDENCE_SCALE)
    rates = UNVERIFIED_POINTS / (EVIDENCE_SCALE * root * (root + 1))
    geometry *= rates
    for row, proof in enumerate(proofs):
        if proof.relation.verified:
            geometry[row], rates[row] = _verified(proof, likeness[row])
    return geometry, rates


def _verified(proof: Proof, likeness: float) -> tuple[float, float]:
    if proof.relation is Relation.IDENTICAL:
        return FULL_SCORE, 0
    share = proof.strength / (proof.strength + HALF_VERIFIED_STRENGTH)
    rate = VERIFIED_LIKENESS_POINTS / (likeness + HALF_VERIFIED_LIKENESS) if likeness > 0 else 0
    return FLOORS[proof.relation] + VERIFIED_GEOMETRY_POINTS * share, rate
