"""Learns the vocabularies, sub-codebooks and PCA axes of the likeness route from photographs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd

from tiepoint.engine.arrays import Array, Floats, Pixels
from tiepoint.engine.coding.likeness import LSSD_PIXELS, Picture
from tiepoint.engine.coding.likeness_books import quantised, unit
from tiepoint.engine.coding.likeness_codes import SIFT_POINTS
from tiepoint.engine.coding.psc import ATOMS, ProductCodebook, halves
from tiepoint.engine.coding.pyramid import LSSD_WORDS, SIFT_WORDS, ProductVocabulary
from tiepoint.engine.features.keypoints import working_grey
from tiepoint.engine.features.sift import local_features
from tiepoint.engine.tuning import PCA_SIZES, Pooling

PENALTIES = {"sift": 0.3, "daisy": 0.3, "gist": 0.03, "colour": 0.03}


def train(pictures: Iterable[Pixels], out: Path, seed: int) -> None:
    """Write the codebook file."""
    random = np.random.default_rng(seed)
    rows = defaultdict(list)
    for rgb in pictures:
        picture = Picture.of(rgb, local_features(working_grey(rgb, 480**2), SIFT_POINTS))
        descriptors, informative = picture.lssd(LSSD_PIXELS)
        rows["lssd"].append(descriptors[informative])
        for cue in PENALTIES:
            rows[cue].append(picture.rooted(cue))
    samples = {cue: random.permutation(np.concatenate(parts))[:20000] for cue, parts in rows.items()}
    arrays = {}
    for cue, words in (("sift", SIFT_WORDS), ("lssd", LSSD_WORDS)):
        vocabulary = learn_vocabulary(samples[cue], words, seed)
        arrays |= {f"{cue}_projection": vocabulary.projection, f"{cue}_centroids": vocabulary.centroids}
    for cue, penalty in PENALTIES.items():
        book = learn_codebook(samples[cue], penalty, seed)
        arrays |= {f"{cue}_atoms": book.atoms, f"{cue}_penalty": np.array(penalty)}
        for pooling in Pooling if cue in ("sift", "daisy") else [Pooling.AVERAGE]:
            codes = np.sqrt([book.encode(features, pooling) for features in rows[cue]])
            arrays |= _reduction(f"{cue}_{pooling}", codes, seed)
    arrays |= _reduction("palette_average", np.concatenate(rows["colour"]), seed)
    np.savez(out, **arrays)


def learn_vocabulary(descriptors: Floats, words: int, seed: int) -> ProductVocabulary:
    _, strengths, axes = np.linalg.svd(descriptors - descriptors.mean(axis=0), full_matrices=False)
    axes = (axes / np.sqrt(strengths / strengths[0])[:, None])[:32]
    projection = np.stack([axes[0::2].T, axes[1::2].T])
    means = KMeans(round(words**0.5), n_init=1, max_iter=20, random_state=seed)
    return ProductVocabulary(
        projection, np.stack([means.fit(part).cluster_centers_ for part in descriptors @ projection])
    )


def learn_codebook(features: Floats, penalty: float, seed: int) -> ProductCodebook:
    means = KMeans(ATOMS, n_init=1, max_iter=10, random_state=seed)
    atoms = np.stack([means.fit(half).cluster_centers_ for half in halves(features)])
    return ProductCodebook(unit(atoms) * np.float32(0.5**0.5), penalty)


def _reduction(name: str, codes: Floats, seed: int) -> dict[str, Array]:
    codes = unit(codes)
    mean = codes.mean(axis=0)
    _, strengths, axes = randomized_svd(codes - mean, max(PCA_SIZES), random_state=seed)
    axes /= np.sqrt(strengths)[:, None]
    scales = np.abs(axes).max(axis=1, keepdims=True) / 127
    return {
        f"{name}_axes": quantised(axes),
        f"{name}_scales": scales,
        f"{name}_centre": quantised(axes) * scales @ mean,
    }
