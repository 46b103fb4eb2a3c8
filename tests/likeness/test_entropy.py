import math

import numpy as np
import pytest

from tiepoint.engine.coding import pyramid
from tiepoint.engine.coding.pyramid import NO_WORD
from tiepoint.engine.search.entropy import BLOCK, DISJOINT, EPSILON, inverted_file
from tiepoint.engine.search.entropy_scan import EntropyQuery

WORDS = 12


def random_pictures(count, points, seed):
    random = np.random.default_rng(seed)
    words = random.integers(WORDS, size=(count, points)).astype(np.uint16)
    words[:, 1:][random.random((count, points - 1)) < random.random((count, 1))] = NO_WORD
    places = random.random((count, points, 2)) ** 2 * 100 - 0.5
    cells = np.array([pyramid.cells(each, (100, 100)) for each in places])
    return np.array([pyramid.without_bursts(row) for row in words]), places, cells


def dense_pyramid(words, places):
    """Section 3: the 21 histograms, end to end."""
    present = words != NO_WORD
    samples = np.column_stack([places[present] + 0.5, words[present]])
    levels = [np.histogramdd(samples, (n, n, WORDS), [(0, 100), (0, 100), (0, WORDS)])[0].ravel() for n in (1, 2, 4)]
    return np.concatenate(levels) / (3 * present.sum())


def dense_entropy(p, q):
    """Eqs. 3 and 4."""
    padding = EPSILON * (p + q) + 1e-300
    logarithm = np.log((p + padding) / (q + padding))
    return (1 / (1 + np.exp(-(np.abs(p * logarithm) + np.abs(q * -logarithm)))) - 0.5).sum()


def entropies(query, words, cells):
    return EntropyQuery(words[query], cells[query], WORDS).distances(inverted_file(words, cells, WORDS))


@pytest.mark.parametrize("seed", range(4))
def test_the_inverted_file_gives_the_dense_formula(seed):
    words, places, cells = random_pictures(40, 90, seed)
    dense = [dense_pyramid(*picture) for picture in zip(words, places, strict=True)]
    found = entropies(0, words, cells)
    assert found == pytest.approx([dense_entropy(dense[0], other) for other in dense], abs=1e-6)
    assert found[0] == pytest.approx(0, abs=1e-9)


def test_a_case_worked_by_hand():
    # One point each, of one word, in two cells of one quarter: two bins are equal, and two hold a third against none.
    found = entropies(0, np.uint16([[3], [3]]), np.uint8([[4], [5]]))
    assert found[1] == pytest.approx(2 * (1 / (1 + math.exp(-math.log(5) / 3)) - 0.5))


def test_a_picture_is_as_far_in_any_block():
    words, _, cells = random_pictures(50, 30, 5)
    repeats = BLOCK // 50 + 2
    found = entropies(7, np.tile(words, (repeats, 1)), np.tile(cells, (repeats, 1)))
    assert np.array_equal(found, np.tile(entropies(7, words, cells), repeats))


def test_a_picture_without_points_is_near_nothing():
    words, _, cells = random_pictures(20, 90, 6)
    words[:2] = NO_WORD
    assert entropies(0, words, cells)[1] == pytest.approx(DISJOINT)
    assert entropies(2, words, cells)[0] == pytest.approx(DISJOINT, abs=0.01)


def test_cells_of_one_quarter_are_numbered_together():
    points = np.float32([[0, 0], [60, 0], [0, 30], [110, 0], [0, 60], [199.4, 99.4], [-3, 500]])
    assert pyramid.cells(points, (100, 200)).tolist() == [0, 1, 2, 4, 8, 15, 10]


def test_a_burst_keeps_its_first_points():
    words = np.uint16([5, 2] * 9 + [1])
    assert pyramid.without_bursts(words).tolist() == [5, 2] * 7 + [NO_WORD] * 4 + [1]
