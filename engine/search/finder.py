"""Searches a case: gathers candidates by both routes, and proves as many as are worth it."""

from dataclasses import dataclass

import numpy as np

from tiepoint.engine.analysis import Query
from tiepoint.engine.codes import PictureCodes, Shelf
from tiepoint.engine.proof import Proof, Relation
from tiepoint.engine.search import likeness, proving
from tiepoint.engine.search.pairs import probe
from tiepoint.engine.search.ranking import Distances
from tiepoint.engine.search.sides import Side
from tiepoint.engine.search.voting import vote
from tiepoint.engine.tuning import Profile


@dataclass(frozen=True, eq=False)
class Findings:
    proofs: dict[int, Proof]  # by slot
    distances: Distances
    testable: bool  # False if the query has too little detail for "no copy found" to mean anything


def find(query: Query, shelf: Shelf, profile: Profile) -> Findings:
    distances = likeness.measure(query.likeness, shelf, profile)
    live = np.concatenate([np.empty(0, np.bool_), *(segment.live for segment in shelf.segments)])
    slots, scores, _ = vote(probe(query.side.points, shelf.segments, live))
    proofs, misses = {}, 0
    for row in np.lexsort((shelf.order[slots], -scores))[:100]:
        slot = int(slots[row])
        proof = prove(query, shelf.codes(slot)) if misses < 4 else Proof(Relation.SIMILAR)
        misses += not proof.relation.verified
        proofs[slot] = Proof(proof.relation, max(proof.strength, float(scores[row])), proof.regions)
    return Findings(proofs, distances, len(query.side.points) >= 10)


def prove(query: Query, codes: PictureCodes) -> Proof:
    return proving.prove(query.side, Side.stored(codes))
