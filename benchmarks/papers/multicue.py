"""The experiments of the multi-cues paper, section 5."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.sparse import csc_array

from benchmarks.papers import baselines
from benchmarks.papers.study import Study, Table
from tiepoint.engine.arrays import Array, Doubles
from tiepoint.engine.coding import pyramid
from tiepoint.engine.coding.likeness import encode
from tiepoint.engine.coding.likeness_codes import LSSD_POINTS, records
from tiepoint.engine.search import entropy
from tiepoint.engine.tuning import Profile, Tuning

Term = Callable[[Doubles, Doubles], Doubles]  # of one bin, given the query's share and the picture's
BINS_A_WORD = 21
KL_FLOOR = 1e-4  # the share of an empty bin


def descriptors(study: Study) -> Table:
    """Figs. 5 and 7: each description under Semi-Relative Entropy, and the baselines."""
    sift, lssd = (_summed(study, each, entropy.term) for each in _shipped_pyramids(study))
    tree = baselines.word_tree(study, baselines.color_descriptors, pyramid.LSSD_WORDS)
    words = [pyramid.without_bursts(tree.words(baselines.color_descriptors(p)[:LSSD_POINTS])) for p in study.pictures]
    color = _summed(study, _pyramids(study, words, pyramid.LSSD_WORDS), entropy.term)
    results = {
        "SIFT": study.by_distance(sift),
        "LSSD": study.by_distance(lssd),
        "SIFT with COLOR": study.by_distance(_weighted(sift, color)),
        "SIFT with LSSD": study.by_distance(_weighted(sift, lssd)),
        "SIFT with LSSD, and the downsampled query": study.by_tuning(Profile(), method="multicue"),
    }
    for name, learn in {"Bag of words": baselines.bag_of_words, "VLAD": baselines.vlad}.items():
        vector = learn(study, lambda picture: picture.sift)
        results[name] = study.by_distance(study.squared_distances([vector(picture) for picture in study.pictures]))
    return {name: {"mAP": result} for name, result in results.items()}


def distances(study: Study) -> Table:
    """Fig. 6: SIFT with LSSD under four distances."""
    terms: dict[str, Term] = {
        "Euclidean": lambda p, q: (p - q) ** 2,
        "χ²": lambda p, q: (p - q) ** 2 / (p + q),
        "KL": lambda p, q: p * np.log((p + KL_FLOOR) / (q + KL_FLOOR)),
        "SRE": entropy.term,
    }
    table = {}
    for name, term in terms.items():
        sums = [_summed(study, each, term) for each in _shipped_pyramids(study)]
        table[name] = {"mAP": study.by_distance(_weighted(*(np.sqrt(np.abs(sums)) if name == "Euclidean" else sums)))}
    return table


def sift_weights(study: Study) -> Table:
    weights = (0, 0.2, 0.4, 0.65, 0.8, 1)
    return {"mAP": {str(a): study.by_tuning(Profile(), method="multicue", sift_weight=a) for a in weights}}


def _weighted(sift: Array, other: Array) -> Array:
    return Tuning().sift_weight * sift + (1 - Tuning().sift_weight) * other


@cache
def _shipped_pyramids(study: Study) -> tuple[csc_array, csc_array]:
    codes = records([encode(*photograph, Profile()) for photograph in study.photographs], Profile())
    return (
        _pyramids(study, codes["sift_words"], pyramid.SIFT_WORDS),
        _pyramids(study, codes["lssd_words"], pyramid.LSSD_WORDS),
    )


def _pyramids(study: Study, words: list[Array], size: int) -> csc_array:
    """A row a picture: its 21 histograms, as one distribution."""
    entries = []
    for number, (picture, row) in enumerate(zip(study.pictures, words, strict=True)):
        points = np.flatnonzero(row != pyramid.NO_WORD)
        cells = pyramid.cells(picture.frames[points], picture.grey.shape)
        bins = (row[points].astype(int) * BINS_A_WORD + [0 * cells, 1 + cells // 4, 5 + cells]).ravel()
        entries.append((np.ones(len(bins)) / len(bins), np.full(len(bins), number), bins))
    shares, rows, columns = map(np.concatenate, zip(*entries, strict=True))
    return csc_array((shares, (rows, columns)), (len(words), size * BINS_A_WORD))


def _summed(study: Study, pyramids: csc_array, term: Term) -> Array:
    """The term's sum over all bins, for each query and each picture of the catalog."""
    catalog, queries, sums = pyramids[: study.size], pyramids.tocsr(), []
    own = np.bincount(catalog.indices, term(0, catalog.data), study.size)
    own[np.bincount(catalog.indices, minlength=study.size) == 0] = np.inf  # a picture with no points comes last
    for number in study.answers:
        query = queries[[number]]
        shared = catalog[:, query.indices]
        p, q = np.repeat(query.data, np.diff(shared.indptr)), shared.data
        corrections = np.bincount(shared.indices, term(p, q) - term(p, 0) - term(0, q), study.size)
        sums.append(own + term(query.data, 0).sum() + corrections)
    return np.array(sums)
