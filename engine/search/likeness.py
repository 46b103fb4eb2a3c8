"""Measures how far every picture of a case is from a query, by each cue of the likeness route."""

from collections.abc import Sequence

import numpy as np

from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.codes import Segment, Shelf
from tiepoint.engine.coding.likeness_codes import LikenessQuery, cells_of, global_cues, local_cues, records
from tiepoint.engine.jit import kernel
from tiepoint.engine.search.entropy import DISJOINT, InvertedFile
from tiepoint.engine.search.entropy_scan import EntropyQuery
from tiepoint.engine.search.likeness_tables import VOCABULARY_SIZES, inverse_lengths
from tiepoint.engine.search.ranking import Distances, rank
from tiepoint.engine.tuning import Profile, Tuning

ORTHOGONAL = 2.0  # the squared distance between unit vectors that have nothing in common


def measure(query: LikenessQuery, shelf: Shelf, profile: Profile) -> Distances:
    """Semi-Relative Entropies for `sift` and `lssd`; squared distances for `local`, `global` and `colour`."""
    segments, (codes, downsampled) = shelf.segments, records([query.codes, query.downsampled], profile)
    if not segments:
        return Distances(np.zeros(0, np.int64), {}, {})
    cues = {
        cue: np.minimum(_entropies(cue, codes, segments), _entropies(cue, downsampled, segments))
        for cue in ("sift", "lssd")
    }
    unrelated = dict.fromkeys(cues, DISJOINT)
    vectors = {"local": local_cues(profile), "global": global_cues(profile)}
    if profile.colour:
        vectors["colour"] = ("palette",)
    for cue, names in vectors.items():
        cues[cue], unrelated[cue] = _squared_distances(names, codes, segments), ORTHOGONAL * len(names)
    live = np.concatenate([segment.live for segment in segments])
    if not live.all():
        cues = {cue: distances[live] for cue, distances in cues.items()}
    return Distances(np.flatnonzero(live), cues, unrelated)


def best_candidates(distances: Distances, shelf: Shelf, count: int) -> list[int]:
    """The slots most like the query. The settings are the defaults, so no slider changes what is verified."""
    return [ranked.slot for ranked in rank({}, distances, shelf.order, Tuning(), count)]


def _entropies(cue: str, codes: Array, segments: Sequence[Segment]) -> Floats:
    query = EntropyQuery(codes[f"{cue}_words"], cells_of(codes), VOCABULARY_SIZES[cue])
    names = [f"likeness_{cue}_{table}" for table in InvertedFile._fields]
    return np.concatenate([query.distances(InvertedFile(*(s.tables[name] for name in names))) for s in segments])


def _squared_distances(cues: Sequence[str], codes: Array, segments: Sequence[Segment]) -> Floats:
    """Between concatenations of those cues' unit vectors."""
    total = np.zeros(sum(len(segment.live) for segment in segments), np.float32)
    for cue in cues:
        vector, start = codes[cue].astype(np.int16), 0
        scale = np.float32(inverse_lengths(vector))
        for segment in segments:
            vectors, scales = segment.tables[f"likeness_{cue}_vectors"], segment.tables[f"likeness_{cue}_scales"]
            _add_squared_distances(vector, scale, vectors, scales, total[start:])
            start += len(scales)
    return total


@kernel
def _add_squared_distances(vector: Array, scale: np.float32, vectors: Array, scales: Floats, total: Floats) -> None:
    for row in range(len(vectors)):
        product = np.int32(0)
        for i in range(len(vector)):
            product = np.int32(product + vector[i] * vectors[row, i])
        total[row] += max(ORTHOGONAL * (1 - product * scale * scales[row]), 0)
