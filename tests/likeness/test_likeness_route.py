from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image

from tiepoint.engine import sample
from tiepoint.engine.analysis import catalog_features
from tiepoint.engine.codes import Segment
from tiepoint.engine.coding.likeness import encode, encode_query
from tiepoint.engine.coding.likeness_books import shipped_books
from tiepoint.engine.coding.likeness_codes import SIFT_POINTS, LikenessQuery, cells_of, paired, records
from tiepoint.engine.coding.likeness_words import placed
from tiepoint.engine.search.likeness import best_candidates, measure
from tiepoint.engine.search.likeness_tables import build_tables
from tiepoint.engine.search.ranking import rank
from tiepoint.engine.tuning import Method, Profile, Tuning

DEFAULT = Profile()


@pytest.fixture(scope="module")
def photographs():
    pictures = [np.asarray(Image.open(path).convert("RGB")) for path in sorted(sample.ARCHIVE.rglob("*.*"))]
    return [(rgb, catalog_features(rgb)) for rgb in pictures]


@pytest.fixture(scope="module")
def blobs(photographs):
    return [encode(*photograph, DEFAULT) for photograph in photographs]


def shelf_of(*parts, profile=DEFAULT):
    segments = [Segment(np.arange(len(p)), np.ones(len(p), bool), build_tables(p, profile)) for p in parts]
    return SimpleNamespace(segments=segments, order=np.arange(sum(map(len, parts)), dtype=np.uint64))


def query_of(rgb, profile=DEFAULT):
    return encode_query(rgb, catalog_features(rgb), profile)


@pytest.mark.parametrize("profile", [DEFAULT, Profile(colour=False, daisy=True, dimensions=32, pooling="max")])
def test_each_method_finds_a_shrunken_crop(photographs, profile):
    shelf = shelf_of([encode(*photograph, profile) for photograph in photographs], profile=profile)
    for slot, (rgb, _) in enumerate(photographs):
        query = query_of(cv2.resize(rgb[15:-15, 20:], None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA), profile)
        distances = measure(query, shelf, profile)
        assert [rank({}, distances, shelf.order, Tuning(method), 1)[0].slot for method in Method] == [slot] * 3
        assert best_candidates(distances, shelf, 2)[0] == slot


def test_a_picture_scores_100_against_itself(photographs, blobs):
    shelf = shelf_of(blobs)
    distances = measure(encode_query(*photographs[2], DEFAULT), shelf, DEFAULT)
    for method in (Method.MULTICUE, Method.PSC):
        assert rank({}, distances, shelf.order, Tuning(method), 1)[0].score == pytest.approx(100, abs=0.001)


@pytest.mark.parametrize("cue", ["sift", "lssd"])
def test_the_downsampled_query_counts_where_it_is_nearer(blobs, cue):
    query, plain = LikenessQuery(blobs[0], blobs[1]), LikenessQuery(blobs[0], blobs[0])
    with_it, without = (measure(each, shelf_of(blobs), DEFAULT).cues[cue] for each in (query, plain))
    assert (with_it <= without).all()
    assert with_it[1] < 0.8 * without[1]


def test_dense_distances_are_those_of_unit_vectors(photographs, blobs):
    vectors = records(blobs, DEFAULT)
    whole = np.hstack([vectors[cue] / np.linalg.norm(vectors[cue], axis=1)[:, None] for cue in ("gist", "colour")])
    distances = measure(encode_query(*photographs[0], DEFAULT), shelf_of(blobs), DEFAULT)
    assert distances.cues["global"] == pytest.approx(((whole - whole[0]) ** 2).sum(axis=1), abs=1e-5)


def test_segments_their_order_and_dead_pictures_change_nothing(photographs, blobs):
    query = query_of(photographs[0][0][40:])
    plain = measure(query, shelf_of(blobs), DEFAULT)
    shelf = shelf_of(blobs[:3:-1], [blobs[0]], blobs[3::-1])
    shelf.segments[1].live[0] = False
    shuffled = measure(query, shelf, DEFAULT)
    assert shuffled.slots.tolist() == [slot for slot in range(len(blobs) + 1) if slot != len(blobs) - 4]
    for cue, distances in plain.cues.items():
        assert np.array_equal(shuffled.cues[cue], distances[::-1])


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3), (64, 64)])
def test_blank_pictures_are_alike_only_in_colour(shape):
    profile = Profile(daisy=True)
    query = query_of(np.full((*shape, 3), 200, np.uint8), profile)
    distances = measure(query, shelf_of([query.codes], profile=profile), profile)
    alike = {cue: distances.unrelated[cue] - float(row[0]) for cue, row in distances.cues.items()}
    assert alike == pytest.approx({"sift": 0, "lssd": 0, "local": 0, "global": 2, "colour": 2}, abs=1e-5)


def test_a_picture_takes_less_than_3600_bytes(blobs):
    tables = build_tables(blobs * (4096 // len(blobs)), DEFAULT)
    assert len(blobs[0]) + sum(table.nbytes for table in tables.values()) / 4096 < 3600


def test_a_word_is_the_nearest_leaf_of_the_nearest_branch(photographs):
    tree, descriptors = shipped_books().tree("sift"), photographs[0][1].descriptors
    points = placed(descriptors, tree.reduction).astype(int)[:, :, None]
    branches = ((points - tree.centroids[-1]) ** 2).sum(axis=1).argmin(axis=1)
    leaves = ((points - tree.centroids[branches]) ** 2).sum(axis=1).argmin(axis=1)
    assert tree.words(descriptors).tolist() == (100 * branches + leaves).tolist()


def test_a_reduction_is_pca_of_the_unit_vector():
    reduction, random = shipped_books().reduction("gist_average"), np.random.default_rng(0)
    rows = random.random((3, 4096), np.float32) * (random.random((3, 4096)) < [[0.2], [1], [0]])
    plain = rows[:2] / np.linalg.norm(rows[:2], axis=1)[:, None] @ (reduction.axes * reduction.steps) - reduction.centre
    expected = pytest.approx(np.vstack([plain, np.zeros(128)]), abs=1e-4)
    assert reduction.of_rows(rows) == expected
    assert np.array([reduction.of_sparse(row) for row in rows]) == expected


def test_cells_survive_pairing():
    cells = np.random.default_rng(0).integers(16, size=SIFT_POINTS - 3, dtype=np.uint8)
    assert cells_of({"cell_pairs": paired(cells)}).tolist() == [*cells, 0, 0, 0]
