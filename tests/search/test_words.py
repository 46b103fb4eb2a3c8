"""Records, words and signatures, and the training of their vocabulary."""

from dataclasses import replace

import numpy as np
import pytest
from pictures import photograph
from threadpoolctl import threadpool_limits

from tiepoint.engine.coding import points, words_training
from tiepoint.engine.coding.points import GEOMETRY_BITS, HALF_BITS, frames_of, pack
from tiepoint.engine.coding.words import CENTROIDS, NEAREST, WORD_AXES, encode_points, vocabulary
from tiepoint.engine.features.sift import MIRROR, local_features

SIZE = (240, 180)
SIGNATURE = np.uint64(2**64 - 2**GEOMETRY_BITS)


def features_of(seed, count=200):
    return local_features(np.ascontiguousarray(photograph(seed, SIZE)[..., 1]), count)


def trained(seed):
    with threadpool_limits(1), pytest.MonkeyPatch.context() as patch:
        patch.setattr(words_training, "KMEANS_SAMPLE", 600)
        return words_training.train_vocabulary((features_of(picture, 300) for picture in range(3)), seed)


@pytest.fixture(scope="module")
def fresh():
    return trained(1)


@pytest.fixture(params=["shipped", "fresh"])
def book(request):
    return vocabulary() if request.param == "shipped" else request.getfixturevalue("fresh")


def plain_word_distances(book, vector):
    """Each word's squared distance through the nearest centroids of each half; infinite for the other words."""
    halves = ((vector[: 2 * WORD_AXES].reshape(2, WORD_AXES, 1) - book.centroids) ** 2).sum(axis=1)
    first, second = np.meshgrid(*np.argsort(halves)[:, :NEAREST])
    words = (first % CENTROIDS * CENTROIDS + second % CENTROIDS) * 2 + (first // CENTROIDS != second // CENTROIDS)
    return words.ravel(), (halves[0, first] + halves[1, second]).ravel()


def test_a_record_by_hand():
    signatures = np.array([[1 << 63, 1 << GEOMETRY_BITS]], np.uint64)
    sigma = 4 * points.FINEST_SIGMA  # two octaves, or 14 steps, above the finest
    records = pack(signatures, np.array([[0.5, 0.25]]), np.array([sigma]), np.array([np.pi / 2]), np.array([True]))
    assert records.tolist() == [[1 << 63 | 512 << 7 | 14 << 1 | 1, 1 << 17 | 256 << 7 | 32]]
    assert frames_of(records)[0] == pytest.approx([512.5 / 1024, 256.5 / 1024, 0, sigma, -sigma, 0], abs=1e-7)


def test_geometry_out_of_range_never_spills_into_a_signature():
    places, sigmas, angles = np.array([[-0.1, 1.0], [1.2, -3]]), np.array([1e-9, 50]), np.array([-0.01, 2 * np.pi])
    records = pack(np.zeros((2, 2), np.uint64), places, sigmas, angles, np.array([False, True]))
    assert records.tolist() == [[0, 1023 << 7], [1023 << 7 | 63 << 1 | 1, 0]]


@pytest.mark.parametrize("count", [0, 1, 200])
def test_points_come_back_from_their_bytes(count):
    coded = encode_points(features_of(0), SIZE, 4)[:count]
    data = points.to_bytes(coded)
    back = points.from_bytes(data)
    assert (len(data), len(back)) == (count * points.BYTES_A_POINT, count)
    assert np.array_equal(back.records, coded.records)
    assert np.array_equal(back.words, coded.words[:, :1])
    errors = np.abs(back.frames - coded.frames)
    assert (errors[:, :2] <= 0.501 / points.PLACES).all()
    assert (errors[:, 2:] < 0.06 * np.hypot(coded.frames[:, 2:3], coded.frames[:, 3:4])).all()  # half a step of each


def test_a_stretched_view_gives_frames_in_the_units_of_the_picture():
    frames = np.float32([[119.5, 89.5, 6, 0]])  # the centre of a view of 240 × 180
    features = replace(features_of(0, 1), frames=frames)
    assert encode_points(features, (1200, 1800)).frames[0] == pytest.approx([1 / 3, 1 / 2, 1 / 60, 0, 0, 1 / 30])


@pytest.mark.parametrize("count", [1, 5, 32])
def test_words_are_the_nearest_in_order(book, count):
    vectors = book.project(features_of(5, 50).descriptors)
    for vector, chosen in zip(vectors, book.words(vectors, count), strict=True):
        words, distances = plain_word_distances(book, vector)
        order = np.argsort(distances)[:count]
        assert sorted(chosen) == sorted(words[order]) or np.diff(np.sort(distances)[count - 1 : count + 1]) < 2e-5
        assert chosen[0] == words[order[0]]


def test_a_pair_of_centroids_has_its_own_word(book):
    vectors = np.zeros((3, book.projection.shape[1]), np.float32)
    for vector, (first, second) in zip(
        vectors, [(2, 5), (2, CENTROIDS + 5), (CENTROIDS + 2, CENTROIDS + 5)], strict=True
    ):
        vector[: 2 * WORD_AXES] = np.concatenate([book.centroids[0, :, first], book.centroids[1, :, second]])
    assert book.words(vectors, 1).ravel().tolist() == [734, 735, 734]  # (2 × 181 + 5) × 2, and 1 for one mirrored half


def test_a_signature_holds_the_side_of_each_plane(book):
    vectors = book.project(features_of(5, 50).descriptors)
    sides = (vectors @ book.planes > 0).reshape(-1, 2, HALF_BITS)
    expected = [[sum(1 << GEOMETRY_BITS + int(bit) for bit in np.flatnonzero(half)) for half in each] for each in sides]
    assert book.signatures(vectors).tolist() == expected


@pytest.mark.parametrize("seed", range(5, 8))
def test_a_mirror_image_has_the_same_word_and_half_its_signature_flipped(book, seed):
    descriptors = features_of(seed).descriptors
    vectors, mirrored = book.project(descriptors), book.project(descriptors[:, MIRROR])
    assert (book.words(vectors, 1) == book.words(mirrored, 1)).mean() > 0.99
    flipped = book.signatures(vectors) ^ book.signatures(mirrored)
    assert (flipped == np.array([0, SIGNATURE], np.uint64)).mean() > 0.99


@pytest.mark.parametrize("seed", range(5, 8))
def test_a_negative_differs_in_one_bit_a_point(seed):
    features = features_of(seed)
    positive, negative = (encode_points(each, SIZE) for each in (features, local_features(~features.grey, 200)))
    assert len(set(map(tuple, positive.records ^ np.uint64([1, 0]))) & set(map(tuple, negative.records))) > 190
    assert len(np.intersect1d(positive.words, negative.words)) > 0.95 * len(np.unique(positive.words))


def test_training_follows_its_seed_and_makes_what_ships(fresh):
    again, other = trained(1), trained(2)
    for name, array in vars(fresh).items():
        shipped = getattr(vocabulary(), name)
        assert (array.shape, array.dtype) == (shipped.shape, shipped.dtype)
        assert np.array_equal(array, getattr(again, name))
    assert not np.array_equal(fresh.centroids, other.centroids)
    assert not np.array_equal(fresh.planes, other.planes)


def test_signatures_tell_a_worn_point_from_a_stranger(book):
    features = features_of(5)
    worn = features.descriptors + np.random.default_rng(0).normal(0, 0.01, features.descriptors.shape)
    own, copies = (book.signatures(book.project(each)) for each in (features.descriptors, worn))
    distances = np.bitwise_count(own[:, None] ^ copies).sum(axis=2)
    assert (distances.argmin(axis=1) == np.arange(len(own))).mean() > 0.98
    assert distances.mean() == pytest.approx(HALF_BITS, abs=3)
