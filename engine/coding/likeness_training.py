"""Learns the vocabularies, sub-codebooks and PCA axes of the likeness route from photographs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from tiepoint.engine.analysis import catalog_features
from tiepoint.engine.arrays import Array, Floats, Pixels
from tiepoint.engine.coding.likeness_books import Books
from tiepoint.engine.coding.likeness_codes import GLOBAL_CUES, LOCAL_CUES, PALETTE_LENGTH
from tiepoint.engine.coding.likeness_cues import Cues
from tiepoint.engine.coding.likeness_vectors import Reduction, quantised, unit
from tiepoint.engine.coding.likeness_words import AXES, WordTree, placed
from tiepoint.engine.coding.psc import ATOMS, ProductCodebook, halves, pooled
from tiepoint.engine.coding.pyramid import LSSD_WORDS, SIFT_WORDS, cells
from tiepoint.engine.errors import SettingError
from tiepoint.engine.tuning import PCA_SIZES, Pooling

# λ of each cue. Many points a picture can afford sparse codes, which are quick; a single global row cannot.
PENALTIES = {"sift": 0.4, "daisy": 0.4, "gist": 0.02, "colour": 0.03}
VARIANTS = 8  # crops of each photograph; PCA of 4,096 dimensions needs more examples than there are photographs
SAMPLE = 60_000  # rows that are enough for one k-means or PCA
ROUNDS, BATCH = 20, 5000  # of dictionary learning
WHITENING = 0.5  # each axis is divided by this power of its spread; at 1 the weak axes bring in noise
LSSD_WHITENING = 0.25  # its neighbouring bins nearly repeat each other, so its weak axes are noisier still
ATOM_LENGTH = np.float32(0.5**0.5)  # so that an atom of the product codebook has length 1


def train(pictures: Iterable[Pixels], out: Path, seed: int) -> None:
    """Write the codebook file. The same pictures, in the same order, and the same seed give the same file."""
    random, books = np.random.default_rng(seed), Books({})
    rows, quadrants = _gather(pictures, random)
    for cue, words, whitening in (("sift", SIFT_WORDS, WHITENING), ("lssd", LSSD_WORDS, LSSD_WHITENING)):
        descriptors = np.concatenate(rows.pop(f"{cue}_words"))
        if len(descriptors) < words:
            raise SettingError(f"These pictures have too little detail to learn {words:,} {cue.upper()} words from.")
        books.add_tree(cue, learn_tree(descriptors, words, seed, whitening))
    for cue, penalty in PENALTIES.items():
        books.add_codebook(cue, learn_codebook(np.concatenate(rows[cue]), penalty, seed))
        solutions = [books.codebook(cue).solve(features) for features in rows[cue]]
        if cue in LOCAL_CUES:
            solutions += [
                whole[:, np.isin(quadrant[: whole.shape[1]], side)]
                for whole, quadrant in zip(solutions, quadrants, strict=True)
                for side in ((0, 1), (2, 3), (0, 2), (1, 3))
            ]
        for pooling in list(Pooling) if cue in LOCAL_CUES else [Pooling.AVERAGE]:
            codes = np.array([pooled(solution, pooling) for solution in solutions])
            books.add_reduction(f"{cue}_{pooling}", learn_reduction(codes, max(PCA_SIZES), seed))
    books.add_reduction("palette", learn_reduction(np.concatenate(rows["colour"]), PALETTE_LENGTH, seed))
    np.savez(out, allow_pickle=False, **books.arrays)


def learn_reduction(vectors: Floats, dimensions: int, seed: int, whitening: float = WHITENING) -> Reduction:
    pca = PCA(dimensions, svd_solver="randomized", iterated_power=3, random_state=seed).fit(unit(_thinned(vectors)))
    variances = np.maximum(pca.explained_variance_, 1e-6 * pca.explained_variance_[0])
    axes, steps = quantised(np.asarray(pca.components_ / variances[:, None] ** (whitening / 2), np.float32))
    return Reduction(np.ascontiguousarray(axes.T), steps[:, 0], (axes * steps) @ pca.mean_)


def learn_tree(descriptors: Floats, words: int, seed: int, whitening: float = WHITENING) -> WordTree:
    reduction = learn_reduction(descriptors, AXES, seed, whitening)
    points, count = placed(descriptors, reduction).astype(np.float32), math.isqrt(words)
    branches = centroids(_thinned(points), count, seed)
    nearest = (points @ branches.T - (branches**2).sum(axis=1) / 2).argmax(axis=1)
    leaves = [centroids(np.vstack([points[nearest == i], branch]), count, seed) for i, branch in enumerate(branches)]
    return WordTree(reduction, np.ascontiguousarray(np.rint([*leaves, branches]).transpose(0, 2, 1), np.int8))


def learn_codebook(features: Floats, penalty: float, seed: int) -> ProductCodebook:
    """Start from k-means, then alternate between coding a batch and refitting each atom to what it has to explain."""
    random = np.random.default_rng(seed)
    atoms = ATOM_LENGTH * unit(np.stack([centroids(half, ATOMS, seed) for half in halves(_thinned(features))]))
    for _ in range(ROUNDS):
        batch = features[random.permutation(len(features))[:BATCH]]
        uses = ProductCodebook(atoms, penalty).solve(batch)
        together, wanted = uses.transpose(0, 2, 1) @ uses, uses.transpose(0, 2, 1) @ halves(batch)
        for atom in range(ATOMS):
            unexplained = wanted[:, atom] - (together[:, atom, None] @ atoms)[:, 0]
            inertia = together[:, atom, atom, None] + np.float32(1e-3)  # an unused atom stays where it is
            atoms[:, atom] = ATOM_LENGTH * unit(unexplained + inertia * atoms[:, atom])
    return ProductCodebook(atoms, penalty)


def centroids(points: Floats, count: int, seed: int) -> Floats:
    """k-means. Too few distinct points are their own centroids, repeated."""
    points = np.unique(points, axis=0)
    if len(points) <= count:
        return np.resize(points, (count, points.shape[1]))
    return np.asarray(
        KMeans(count, init="random", n_init=1, max_iter=15, random_state=seed).fit(points).cluster_centers_
    )


def _thinned(rows: Floats) -> Floats:
    return rows[:: math.ceil(len(rows) / SAMPLE)]


def _gather(pictures: Iterable[Pixels], random: np.random.Generator) -> tuple[dict[str, list[Floats]], list[Array]]:
    """Each cue's features, picture by picture, and the quadrant of each picture that each keypoint lies in."""
    rows: dict[str, list[Floats]] = defaultdict(list)
    quadrants = []
    for rgb in pictures:
        cues = Cues.of(rgb, catalog_features(rgb))
        quadrants.append(cells(cues.frames, cues.grey.shape) // 4)
        descriptors, informative = cues.lssd()
        rows["sift_words"].append(cues.sift)
        rows["lssd_words"].append(descriptors[informative])
        for cue in LOCAL_CUES:
            rows[cue].append(cues.trimmed_roots(cue))
        for variant in (cues, *_variants(rgb, random)):
            for cue in GLOBAL_CUES:
                rows[cue].append(variant.trimmed_roots(cue))
    return rows, quadrants


def _variants(rgb: Pixels, random: np.random.Generator) -> Iterator[Cues]:
    """Crops of a photograph in other light, every second one mirrored. They have no keypoints."""
    none = np.zeros((0, 0), np.float32)
    for number in range(VARIANTS):
        height, width = np.ceil(random.uniform(0.45, 1, 2) * rgb.shape[:2]).astype(int)
        top, left = random.integers(np.subtract(rgb.shape[:2], (height, width)), endpoint=True)
        crop = rgb[top : top + height, left : left + width][:, :: 1 if number % 2 else -1]
        gains = 2 ** (random.normal(0, 0.25) + random.normal(0, 0.06, 3))
        lit = np.asarray(cv2.transform(crop, np.diag(gains)), np.uint8)
        yield Cues(lit, np.asarray(cv2.cvtColor(lit, cv2.COLOR_RGB2GRAY)), none, none)
