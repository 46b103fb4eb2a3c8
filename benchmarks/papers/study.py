"""The pictures of an experiment, their labels, and the scoring of a ranking."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import numpy as np

from benchmarks.scoring import average_precision
from benchmarks.sets import CopySet, photos_in
from tiepoint.engine.analysis import catalog_features
from tiepoint.engine.arrays import Array, Pixels
from tiepoint.engine.codes import DECODE_PIXELS, Segment
from tiepoint.engine.coding.likeness import encode, encode_query
from tiepoint.engine.coding.likeness_cues import Cues
from tiepoint.engine.coding.likeness_vectors import unit
from tiepoint.engine.evidence.reading import load
from tiepoint.engine.features.sift import LocalFeatures
from tiepoint.engine.search.likeness import measure
from tiepoint.engine.search.likeness_tables import build_tables
from tiepoint.engine.search.ranking import Distances, rank
from tiepoint.engine.tuning import Profile, Tuning

Table = dict[str, dict[str, float]]  # by row, then by column
DEPTH = 100  # results that are judged, as in the other benchmarks
LEAST_TRAINING = 130  # PCA to 128 dimensions needs more pictures than that


@dataclass(eq=False)
class Study:
    """The catalog is the first `size` pictures. A query is one of them, or one of those that follow."""

    photographs: list[tuple[Pixels, LocalFeatures]]
    size: int
    answers: dict[int, set[int]]  # each query's true matches
    training_folder: Path
    seed: int
    _measured: dict[Profile, list[Distances]] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path, training_folder: Path, seed: int) -> "Study":
        catalog, answers = _labels(folder)
        if not answers:
            raise SystemExit(f"{folder} has no picture with a true match. See --help for the two layouts.")
        if len(photos_in(training_folder)) < LEAST_TRAINING:
            raise SystemExit(f"The baselines need {LEAST_TRAINING} JPEG photographs in {training_folder}.")
        numbers = {path: number for number, path in enumerate(dict.fromkeys([*catalog, *answers]))}
        numbered = {numbers[query]: {numbers[match] for match in matches} for query, matches in answers.items()}
        return cls([_photograph(path) for path in numbers], len(catalog), numbered, training_folder, seed)

    @cached_property
    def pictures(self) -> list[Cues]:
        return [Cues.of(*photograph) for photograph in self.photographs]

    @cached_property
    def training(self) -> list[Cues]:
        return [Cues.of(*_photograph(path)) for path in photos_in(self.training_folder)]

    def mean_precision(self, rankings: Iterable[Iterable[int]]) -> float:
        """The mAP of one ranking a query. A query's match with itself is dropped."""
        return fmean(
            average_precision([found in matches for found in ranking if found != query][:DEPTH], len(matches))
            for (query, matches), ranking in zip(self.answers.items(), rankings, strict=True)
        )

    def by_distance(self, distances: Array) -> float:
        """The mAP of a matrix of queries × catalog."""
        return self.mean_precision(np.argsort(distances, kind="stable")[:, : DEPTH + 1].tolist())

    def squared_distances(self, vectors: Array) -> Array:
        """From each query to the catalog, given a vector a picture, which is first brought to length 1."""
        vectors = unit(np.asarray(vectors))
        return 2 - 2 * vectors[list(self.answers)] @ vectors[: self.size].T

    def measured(self, profile: Profile) -> list[Distances]:
        """What Tiepoint itself measures for each query."""
        if profile not in self._measured:
            tables = build_tables([encode(*each, profile) for each in self.photographs[: self.size]], profile)
            shelf = SimpleNamespace(segments=[Segment(np.arange(self.size), np.ones(self.size, bool), tables)])
            queries = (encode_query(*self.photographs[query], profile) for query in self.answers)
            self._measured[profile] = [measure(query, shelf, profile) for query in queries]
        return self._measured[profile]

    def by_tuning(self, profile: Profile, **settings: object) -> float:
        """The mAP of Tiepoint's own ranking, without the proof route."""
        order, tuning = np.arange(self.size), Tuning(**settings)
        rankings = (rank({}, distances, order, tuning, DEPTH + 1) for distances in self.measured(profile))
        return self.mean_precision([each.slot for each in ranking] for ranking in rankings)


def _photograph(path: Path) -> tuple[Pixels, LocalFeatures]:
    rgb = load(path, pixels=DECODE_PIXELS).rgb
    return rgb, catalog_features(rgb)


def _labels(folder: Path) -> tuple[list[Path], dict[Path, set[Path]]]:
    """The catalog, and the true matches of each query that has any."""
    copies = CopySet(folder)
    if copies.truth_file.exists():
        catalog = {path.name: path for path in photos_in(copies.catalog)}
        answers = {
            catalog.get(query, copies.queries / query): {catalog[match] for match in row["matches"]}
            for query, row in copies.truth().items()
        }
        return list(catalog.values()), {query: matches for query, matches in answers.items() if matches}
    groups = [photos_in(subfolder) for subfolder in sorted(folder.glob("*/"))]
    return photos_in(folder), {query: set(group) - {query} for group in groups if len(group) > 1 for query in group}
