"""The experiments of the product sparse coding paper, section 4. Unless a row says so, no stage cuts anything."""

import time
from collections.abc import Callable

import numpy as np

from benchmarks.papers import baselines
from benchmarks.papers.study import Study, Table
from tiepoint.engine.arrays import Floats
from tiepoint.engine.coding.likeness_books import shipped_books
from tiepoint.engine.coding.likeness_cues import Cues
from tiepoint.engine.coding.likeness_training import PENALTIES, learn_codebook, learn_reduction
from tiepoint.engine.coding.likeness_vectors import unit
from tiepoint.engine.coding.trimmed_root import GLOBAL_TRIM, LOCAL_TRIM, trimmed_root
from tiepoint.engine.search.two_stage import part_weights
from tiepoint.engine.tuning import PCA_SIZES, FirstStage, Profile, Tuning

PAPER, SHIPPED = Profile(colour=False), Profile()
PROFILES = {"TR-SIFT and TR-GIST": PAPER, "with colour": SHIPPED}
SC_SAMPLE = 40_000  # k-means with 4,096 centroids is slow


def roots(study: Study) -> Table:
    """Tables 1 and 2."""
    forms: dict[str, Callable[[Floats, float], Floats]] = {
        "Plain": lambda histograms, _: unit(histograms),
        "Root": lambda histograms, _: trimmed_root(histograms, 0),
        "Trimmed root": trimmed_root,
    }
    return {name: _in_form(study, form) for name, form in forms.items()}


def _in_form(study: Study, form: Callable[[Floats, float], Floats]) -> dict[str, float]:
    def sift(picture: Cues) -> Floats:
        return form(picture.sift**2, LOCAL_TRIM)

    codebook = learn_codebook(baselines.training_rows(study, sift), PENALTIES["sift"], study.seed)
    vectors = {
        "SIFT, bag of words": baselines.bag_of_words(study, sift),
        "SIFT, PSC": lambda picture: codebook.encode(sift(picture)),
        "GIST, uncoded": lambda picture: form(picture.histograms("gist"), GLOBAL_TRIM)[0],
    }
    return {
        name: study.by_distance(study.squared_distances([vector(picture) for picture in study.pictures]))
        for name, vector in vectors.items()
    }


def coders(study: Study) -> Table:
    """Tables 3 and 4 at w = 0: each way to make one vector of the same TR-SIFT points, with the same PCA."""

    def sift(picture: Cues) -> Floats:
        return picture.trimmed_roots("sift")

    plain = baselines.SparseCoder(baselines.training_rows(study, sift, SC_SAMPLE), PENALTIES["sift"], study.seed)
    vectors = {
        "Bag of words": baselines.bag_of_words(study, sift),
        "VLAD": baselines.vlad(study, sift),
        "SC": lambda picture: plain.encode(sift(picture)),
        "PSC": lambda picture: shipped_books().codebook("sift").encode(sift(picture)),
    }
    table = {}
    for name, vector in vectors.items():
        reduction = learn_reduction(np.array([vector(each) for each in study.training]), max(PCA_SIZES), study.seed)
        start = time.process_time()
        codes = np.array([vector(picture) for picture in study.pictures])
        milliseconds = 1000 * (time.process_time() - start) / len(codes)
        forms = {"No PCA": codes} | {str(size): reduction.of_rows(codes)[:, :size] for size in PCA_SIZES}
        table[name] = {size: study.by_distance(study.squared_distances(form)) for size, form in forms.items()}
        table[name]["CPU ms a picture"] = milliseconds
    return table


def sizes(study: Study) -> Table:
    """Table 3, for the whole code. The sizes are those of each cue."""
    books = shipped_books()
    squares = {
        cue: study.squared_distances([books.codebook(cue).encode(each.trimmed_roots(cue)) for each in study.pictures])
        for cue in ("sift", "gist", "colour")
    }
    weights, table = part_weights(Tuning()), {}
    for name, profile in PROFILES.items():
        whole = squares["gist"] + profile.colour * squares["colour"]
        table[name] = {"No PCA": study.by_distance(weights["global"] * whole + weights["local"] * squares["sift"])}
        table[name] |= {str(size): _psc(study, Profile(profile.colour, dimensions=size)) for size in PCA_SIZES}
    return table


def global_weights(study: Study) -> Table:
    """Table 5."""
    weights = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
    return {name: {str(w): _psc(study, each, global_weight=w) for w in weights} for name, each in PROFILES.items()}


def stages(study: Study) -> Table:
    """Table 7, and the other forms of section 3.3."""
    forms = {
        "Global, then local alone": {"global_weight": 0},
        "Global, then the whole code": {},
        "Local, then global alone": {"first_stage": FirstStage.LOCAL, "global_weight": 1},
    }
    percentages = (1, 10, 30, 50, 70, 90, 100)
    return {
        name: {f"{kept}%": _psc(study, PAPER, stage_percentage=kept, **settings) for kept in percentages}
        for name, settings in forms.items()
    }


def added_cues(study: Study) -> Table:
    """Table 6, where w = 0.5 weighs all cues equally, and what each cue adds to the fused likeness."""
    profiles = PROFILES | {
        "with DAISY": Profile(colour=False, daisy=True),
        "with DAISY and colour": Profile(daisy=True),
        "with colour and max pooling": Profile(pooling="max"),
    }
    return {
        name: {"PSC, w = 0.5": _psc(study, profile, global_weight=0.5), "All likeness": study.by_tuning(profile)}
        for name, profile in profiles.items()
    }


def _psc(study: Study, profile: Profile, **settings: object) -> float:
    return study.by_tuning(profile, **{"method": "psc", "stage_percentage": 100} | settings)
