"""What the papers compare themselves with. Each learns from the study's training pictures."""

from collections.abc import Callable

import numba
import numpy as np

from benchmarks.papers.study import Study
from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.coding.likeness_cues import Cues
from tiepoint.engine.coding.likeness_training import SAMPLE, centroids, learn_tree
from tiepoint.engine.coding.likeness_vectors import unit
from tiepoint.engine.coding.likeness_words import WordTree
from tiepoint.engine.coding.psc import ATOMS

Features = Callable[[Cues], Floats]
BAG_WORDS, VLAD_CENTROIDS = 70**2, 64  # the papers have 5,000 and 64
COLOR_PATCH, COLOR_BINS = 21, 128


def color_descriptors(picture: Cues) -> Floats:
    """The multi-cues paper's COLOR: a grey histogram of the patch around each keypoint."""
    padded = np.pad(picture.grey // (256 // COLOR_BINS), COLOR_PATCH // 2 + 1, mode="reflect")
    corners = np.rint(picture.frames[:, :2]).astype(int) + 1
    patches = (padded[y : y + COLOR_PATCH, x : x + COLOR_PATCH].ravel() for x, y in corners)
    return np.float32([np.bincount(patch, minlength=COLOR_BINS) for patch in patches]).reshape(-1, COLOR_BINS)


def training_rows(study: Study, features: Features, most: int | None = SAMPLE) -> Floats:
    rows = np.concatenate([features(picture) for picture in study.training])
    return rows[np.random.default_rng(study.seed).permutation(len(rows))[:most]]


def word_tree(study: Study, features: Features, words: int) -> WordTree:
    return learn_tree(training_rows(study, features, most=None), words, study.seed)


def bag_of_words(study: Study, features: Features) -> Callable[[Cues], Floats]:
    """Word counts, weighted by tf-idf."""
    tree = word_tree(study, features, BAG_WORDS)

    def counts(picture: Cues) -> Array:
        return np.bincount(tree.words(features(picture)), minlength=BAG_WORDS)

    holders = sum(counts(picture) > 0 for picture in study.pictures[: study.size])
    rarity = np.log((study.size + 1) / (holders + 1))
    return lambda picture: np.float32(counts(picture) * rarity)


def vlad(study: Study, features: Features) -> Callable[[Cues], Floats]:
    """The sum of the residuals at each centroid, with signed roots."""
    centres = centroids(training_rows(study, features), VLAD_CENTROIDS, study.seed)

    def encode(picture: Cues) -> Floats:
        rows, sums = features(picture), np.zeros_like(centres)
        nearest = (rows @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        np.add.at(sums, nearest, rows - centres[nearest])
        return (np.sign(sums) * np.sqrt(np.abs(sums))).ravel()

    return encode


class SparseCoder:
    """Plain sparse coding: the objective of PSC on 4,096 k-means atoms that are no product."""

    def __init__(self, rows: Floats, penalty: float, seed: int) -> None:
        self.atoms, self.penalty = unit(centroids(rows, ATOMS**2, seed)), penalty
        self.gram = self.atoms @ self.atoms.T

    def solve(self, rows: Floats) -> Floats:
        return _active_set(rows @ self.atoms.T - np.float32(self.penalty / 2), self.gram)

    def encode(self, rows: Floats) -> Floats:
        return np.sqrt(self.solve(rows).sum(axis=0))


@numba.njit
def _active_set(targets: Floats, gram: Floats) -> Floats:
    """Lawson and Hanson's non-negative least squares, which like our PSC solver works on the Gram matrix."""
    codes = np.zeros_like(targets)
    for row in range(len(targets)):
        active, weights = np.empty(0, np.int64), np.empty(0)
        while True:
            slopes = targets[row].copy()
            for place, atom in enumerate(active):
                weight, products = np.float32(weights[place]), gram[atom]
                for other in range(len(slopes)):
                    slopes[other] -= weight * products[other]
            best = slopes.argmax()
            if slopes[best] < 1e-4:
                break
            active, weights = np.append(active, best), np.append(weights, 0.0)
            while True:
                system = np.empty((len(active), len(active)))
                for place, atom in enumerate(active):
                    system[place] = gram[atom][active]
                wanted = np.linalg.solve(system, targets[row][active].astype(np.float64))
                if wanted.min() > 0:
                    break
                steps = np.where(wanted <= 0, weights / (weights - wanted), np.inf)
                staying = np.arange(len(active)) != steps.argmin()
                active, weights = active[staying], (weights + steps.min() * (wanted - weights))[staying]
            weights = wanted
        codes[row][active] = weights
    return codes
