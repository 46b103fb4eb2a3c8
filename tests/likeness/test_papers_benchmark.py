import numpy as np
import pytest
from PIL import Image

from benchmarks.papers import baselines, multicue, sparse_coding
from benchmarks.papers.study import Study
from tiepoint.engine import sample
from tiepoint.engine.coding.likeness_vectors import unit
from tiepoint.engine.search import entropy
from tiepoint.engine.tuning import Profile


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Three groups of a photograph and its crop. Nothing here learns, so the training files are never read."""
    labelled, training = tmp_path_factory.mktemp("labelled"), tmp_path_factory.mktemp("training")
    for path in sorted(sample.ARCHIVE.rglob("*.*"))[:3]:
        (labelled / path.stem).mkdir()
        picture = Image.open(path).convert("RGB")
        picture.save(labelled / path.stem / "whole.jpg")
        picture.crop((20, 20, *picture.size)).save(labelled / path.stem / "crop.jpg")
    for number in range(130):
        (training / f"{number}.jpg").touch()
    return Study.read(labelled, training, seed=1)


def test_the_experiments_find_each_crop(study):
    assert len(study.answers) == 6
    assert multicue.distances(study)["SRE"] == {"mAP": 1}
    assert multicue.sift_weights(study)["mAP"]["0.65"] == 1
    assert sparse_coding.sizes(study)["with colour"] == {"No PCA": 1, "128": 1, "64": 1, "32": 1}


def test_the_experiments_entropy_is_the_engines_unless_the_downsampled_query_is_nearer(study):
    sift, _ = multicue._shipped_pyramids(study)
    engine = np.array([distances.cues["sift"] for distances in study.measured(Profile())])
    gaps = multicue._summed(study, sift, entropy.term) - engine
    assert (gaps > -1e-6).all()
    assert (gaps < 1e-6).mean() > 0.5


def test_plain_sparse_coding_is_optimal():
    rows = unit(np.random.default_rng(0).random((60, 16), np.float32) ** 3)
    atoms, targets = rows[:40], rows[40:] @ rows[:40].T - np.float32(0.1)
    codes = baselines._active_set.py_func(targets, atoms @ atoms.T)
    slopes = targets - codes @ atoms @ atoms.T
    assert codes.min() == 0
    assert slopes.max() < 1e-3
    assert np.abs(slopes[codes > 0]).max() < 1e-3
