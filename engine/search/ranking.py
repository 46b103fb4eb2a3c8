"""Puts a case in order from what has been measured. This is all that a slider reruns."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.proof import Proof, Relation
from tiepoint.engine.search import two_stage
from tiepoint.engine.tuning import Method, Tuning


@dataclass(frozen=True, eq=False)
class Distances:
    """How far each picture of a case is from a query, by each cue."""

    slots: Array  # of the live pictures, ascending
    cues: Mapping[str, Floats]  # a distance for each of those slots

    @cached_property
    def norms(self) -> dict[str, tuple[float, float]]:
        return {cue: (float(d.mean()), float(d.std()) + 1e-3) for cue, d in self.cues.items()}


@dataclass(frozen=True)
class Ranked:
    slot: int
    score: float
    cues: Mapping[str, float]  # what each cue added to the score; the keys are those of `tuning.CUE_TITLES`


def rank(proofs: Mapping[int, Proof], distances: Distances, order: Array, tuning: Tuning, top: int) -> list[Ranked]:
    """Best first: in `combined`, every verified match and `top` others; otherwise the `top` by one paper."""
    if len(distances.slots) == 0:
        return []
    papers = {
        Method.MULTICUE: {"sift": tuning.sift_weight, "lssd": 1 - tuning.sift_weight},
        Method.PSC: two_stage.part_weights(tuning),
    }
    combined = tuning.method is Method.COMBINED
    groups = [*papers.values(), {"colour": 1.0}] if combined else [papers[tuning.method]]
    parts = {}
    for group in groups:
        if group.keys() <= distances.cues.keys():
            spread = sum(weight * distances.norms[cue][1] for cue, weight in group.items())
            parts |= {c: (distances.norms[c][0] - distances.cues[c]) * (w / spread) for c, w in group.items()}
    verified = 0
    if combined:
        parts["geometry"] = geometry = np.zeros(len(distances.slots), np.float32)
        for slot, proof in proofs.items():
            verified += proof.relation.verified
            if proof.relation is not Relation.COMMON_ELEMENT:
                geometry[np.searchsorted(distances.slots, slot)] = proof.strength + 1e4 * proof.relation.verified
    scores = np.sum(list(parts.values()), axis=0)
    rows = np.lexsort((order[distances.slots], -scores))[: top + verified]
    return [Ranked(int(distances.slots[r]), float(scores[r]), {c: float(p[r]) for c, p in parts.items()}) for r in rows]
