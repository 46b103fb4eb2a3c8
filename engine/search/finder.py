"""Searches a case: gathers candidates by both routes, and proves as many as are worth it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from tiepoint.engine.analysis import Query
from tiepoint.engine.arrays import Array
from tiepoint.engine.codes import PictureCodes, Shelf
from tiepoint.engine.proof import Proof, Relation
from tiepoint.engine.search import likeness, proving, verdict
from tiepoint.engine.search.pairs import NEIGHBOURS, Pairs, probe
from tiepoint.engine.search.ranking import Distances
from tiepoint.engine.search.sides import Side
from tiepoint.engine.search.tones import tone_vote
from tiepoint.engine.search.voting import vote
from tiepoint.engine.tuning import Profile

LISTED = 100  # candidates whose vote is passed on to the ranking
PATIENCE = 4  # candidates in a row that may show nothing
SCREENED, SPARED = 28, 3  # of the candidates after those, how many have their colours looked at, and how many are tried
MOST_UNVERIFIED = 30  # in a row that may show geometry and no more, as a burst of shots does
LOOKALIKES = 2  # of the likeness route's best are tried too
FEW_POINTS = 300  # a query with fewer may have nothing for the points to go by
LEAST_POINTS = 25  # below this, "no copy found" would mean nothing
CARRIERS = 4  # pictures that make a shared piece of furniture a common element
SPOTS = 24  # across the grid on which the query's shared areas are counted


@dataclass(frozen=True, eq=False)
class Findings:
    proofs: dict[int, Proof]  # by slot
    distances: Distances
    testable: bool  # False if the query has too little detail for "no copy found" to mean anything


def find(query: Query, shelf: Shelf, profile: Profile) -> Findings:
    distances = likeness.measure(query.likeness, shelf, profile)
    proofs = proofs_for(query, shelf, likeness.best_candidates(distances, shelf, LOOKALIKES))
    return Findings(proofs, distances, len(query.side.points) >= LEAST_POINTS)


def prove(query: Query, codes: PictureCodes) -> Proof:
    return proving.prove(query.side, Side.stored(codes))


def proofs_for(query: Query, shelf: Shelf, lookalikes: Sequence[int] = ()) -> dict[int, Proof]:
    search = _Search(query, shelf)
    while search.vote_and_prove():
        pass
    for slot in lookalikes:
        if slot not in search.proofs or not search.proofs[slot].relation.verified:
            search.prove(slot, None, whole=True)
    return search.conclusions()


class _Search:
    def __init__(self, query: Query, shelf: Shelf) -> None:
        self.query, self.colours, self.shelf = query.side, query.colours, shelf
        self.untried = np.concatenate([np.empty(0, np.bool_), *(segment.live for segment in shelf.segments)])
        self.points = query.side.points
        self.proofs: dict[int, Proof] = {}
        self.votes: dict[int, float] = {}
        self.tones: dict[int, float] = {}
        self.furniture: dict[int, Array] = {}  # by slot: the spots of the query that a doubtful match rests on

    def vote_and_prove(self) -> bool:
        """One round. True if it settled so many pictures that they may have crowded others out of the vote."""
        pairs = probe(self.points, self.shelf.segments, self.untried)
        slots, scores, agreeing = vote(pairs)
        ranking = np.lexsort((self.shelf.order[slots], -scores))
        self.votes = dict(zip(slots[ranking[:LISTED]].tolist(), scores[ranking].tolist(), strict=False)) | self.votes
        consensus, ranked = pairs[agreeing], slots[ranking].tolist()
        verified = blanks = unverified = 0
        for slot in ranked:
            relation = self.prove(slot, consensus.of(slot))
            if self._drop_common_points(slot):
                return True
            verified += relation.verified
            unverified = 0 if relation.verified else unverified + 1
            blanks = blanks + 1 if relation is Relation.SIMILAR else 0
            if blanks == PATIENCE or unverified == MOST_UNVERIFIED:
                break
        if verified >= NEIGHBOURS // 2:
            return True
        self._spare_by_tone(ranked, consensus)
        return False

    def _spare_by_tone(self, ranked: list[int], consensus: Pairs) -> None:
        unverified = (slot for slot in ranked[:LISTED] if self.untried[slot] or not self.proofs[slot].relation.verified)
        screened = list(islice(unverified, PATIENCE + SCREENED))
        for slot in screened:
            self.tones[slot] = tone_vote(self.colours, self.shelf.codes(slot).thumbnail, consensus.of(slot))
        screened.sort(key=lambda slot: -self.votes[slot] - self.tones[slot])
        for slot in screened[:SPARED]:
            if self.untried[slot]:
                self.prove(slot, consensus.of(slot))

    def prove(self, slot: int, hint: Pairs | None, *, whole: bool = False) -> Relation:
        stored = Side.stored(self.shelf.codes(slot))
        trials = proving.trials(self.query, stored, hint, whole=whole)
        proof = proving.proof_from(self.query, stored, trials)
        if slot not in self.proofs or proof.relation.verified:
            self.proofs[slot], self.untried[slot] = proof, False
        seen = [trial.seen for trial in trials if trial.seen]
        if proof.relation is Relation.COMMON_ELEMENT or (
            proof.relation is Relation.SHARED_REGION and all(map(verdict.could_be_furniture, seen))
        ):
            self.furniture[slot] = np.unique(np.concatenate([_spots(each.places[0]) for each in seen]))
        return proof.relation

    def conclusions(self) -> dict[int, Proof]:
        votes = {slot: score + self.tones.get(slot, 0) for slot, score in self.votes.items()}
        proofs = {slot: Proof(Relation.SIMILAR, score) for slot, score in votes.items()}
        for slot, proof in self.proofs.items():
            proofs[slot] = replace(proof, strength=proof.strength + votes.get(slot, 0))
        carriers = self._carriers()
        for slot, spots in self.furniture.items():
            if np.median(carriers[spots]) >= CARRIERS:
                proofs[slot] = replace(proofs[slot], relation=Relation.COMMON_ELEMENT, strength=0.0)
        return proofs

    def _carriers(self) -> Array:
        return np.bincount(np.concatenate([np.empty(0, int), *self.furniture.values()]), minlength=SPOTS**2)

    def _drop_common_points(self, slot: int) -> bool:
        """Stop voting with points on a common element, or its carriers would hide what else there is."""
        if slot not in self.furniture:
            return False
        common = self._carriers()[_spots(self.points.frames)] >= NEIGHBOURS
        if common.sum() <= len(self.points) / 50:
            return False
        self.points = self.points[~common]
        return True


def _spots(places: Array) -> Array:
    columns, rows = np.clip(places[:, :2] * SPOTS, 0, SPOTS - 1).astype(int).T
    return np.asarray(rows * SPOTS + columns)
