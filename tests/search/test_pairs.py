"""The posting lists, the probe and the matcher against brute force."""

import numpy as np
import pytest

from tiepoint.engine.codes import Segment
from tiepoint.engine.coding.points import GEOMETRY_BITS, HALF_BITS, Points, frames_of, joined, pack, to_bytes
from tiepoint.engine.search import pairs
from tiepoint.engine.search.pairs import FARTHEST, MIRRORED, NEGATIVE, NEIGHBOURS, match, probe
from tiepoint.engine.search.tables import WORDS, posting_lists

UNLIMITED = 10**6
VOCABULARY = np.array([0, 1, 7, 4000, 40_000, WORDS - 1])  # few, so that their lists are crowded


def coded(bits, dark, words):
    """Points in a row, from n × 2 × HALF_BITS signature bits."""
    signatures = (bits.astype(np.uint64) << np.arange(GEOMETRY_BITS, 64, dtype=np.uint64)).sum(axis=2)
    places = np.column_stack([np.arange(len(bits)) / 1024, np.zeros(len(bits))])
    records = pack(signatures, places, np.full(len(bits), 0.01), np.zeros(len(bits)), np.asarray(dark))
    return Points(frames_of(records), records, np.asarray(words, np.uint16))


def point(differing=0, words=(7,), *, mirrored=False, dark=False):
    """A point that differs from `point()` in that many bits."""
    bits = np.array([[np.arange(HALF_BITS) < differing, np.full(HALF_BITS, mirrored)]])
    return coded(bits, [dark], [words])


def related(random, count, words=1):
    """Points that are worn, mirrored and inverted versions of a few details."""
    details = np.random.default_rng(0).random((5, 2, HALF_BITS)) < 0.5
    bits = details[random.integers(5, size=count)] ^ (random.random((count, 2, HALF_BITS)) < 0.13)
    bits[:, 1] ^= random.random((count, 1)) < 0.3
    return coded(bits, random.random(count) < 0.3, random.permuted(np.tile(VOCABULARY, (count, 1)), axis=1)[:, :words])


def shelved(pictures, cuts=()):
    segments = []
    for slots in np.split(np.arange(len(pictures)), cuts):
        tables = posting_lists([to_bytes(pictures[slot]) for slot in slots])
        for table in tables.values():
            table.flags.writeable = False  # as in a case, so that the kernels are compiled once
        segments.append(Segment(slots, np.ones(len(slots), bool), tables))
    return segments


def probed(query, pictures, cuts=(), effort=UNLIMITED):
    return probe(query, shelved(pictures, cuts), np.ones(len(pictures), bool), effort)


def plain_distances(query, stored):
    """For every pair of points, the distance under the best variant, and that variant."""
    differing = query.records[:, None] ^ stored.records
    even, odd = np.bitwise_count(differing >> GEOMETRY_BITS).astype(int).transpose(2, 0, 1)
    negative, flipped = (differing[..., 0] & 1).astype(int), HALF_BITS - odd + pairs.MIRROR_COST
    return even + np.minimum(odd, flipped) + pairs.NEGATIVE_COST * negative, MIRRORED * (
        flipped < odd
    ) + NEGATIVE * negative


def plain_probe(query, pictures, wanted):
    stored = joined(pictures)
    slots = np.repeat(np.arange(len(pictures)), [len(picture) for picture in pictures])
    columns = np.concatenate([np.arange(len(picture)) for picture in pictures])
    found = []
    for row, (distances, variants) in enumerate(zip(*plain_distances(query, stored), strict=True)):
        listed = np.isin(stored.words[:, 0], query.words[row]) & wanted[slots]
        limit = min([FARTHEST, *np.sort(distances[listed])[NEIGHBOURS:]])
        near = np.flatnonzero(listed & (distances < limit))
        found += [(slots[i], row, columns[i], variants[i], limit - distances[i]) for i in near]
    return sorted(found)


def rows_of(found):
    """Slot, query point, stored point, variant, and the margin whose root is the weight."""
    places = (found.query[:, 0] * 1024).astype(int), (found.stored[:, 0] * 1024).astype(int)
    return list(zip(found.slots, *places, found.variants, np.round(found.weights.astype(float) ** 2, 3), strict=True))


def test_posting_lists_by_hand():
    first, second = joined([point(1, [9]), point(2, [3])]), joined([point(3, [WORDS - 1]), point(4, [3])])
    tables = posting_lists([to_bytes(first), b"", to_bytes(second)])
    assert tables["point_starts"][[0, 3, 4, 9, 10, WORDS - 1, WORDS]].tolist() == [0, 0, 2, 2, 3, 3, 4]
    assert tables["point_owners"].tolist() == [0, 2, 0, 2]
    assert np.array_equal(tables["point_records"], joined([first, second]).records[[1, 3, 0, 2]])


def test_a_probe_by_hand():
    pictures = [point(2), point(5, mirrored=True), point(5, dark=True), point(FARTHEST + 1), point(0, [8])]
    assert rows_of(probed(point(), pictures)) == [
        (0, 0, 0, 0, FARTHEST - 2),
        (1, 0, 0, MIRRORED, FARTHEST - 5 - pairs.MIRROR_COST),
        (2, 0, 0, NEGATIVE, FARTHEST - 5 - pairs.NEGATIVE_COST),
    ]


def test_a_weight_is_the_margin_over_the_first_neighbour_left_out():
    found = probed(point(), [point(differing) for differing in range(NEIGHBOURS + 4)])
    assert rows_of(found) == [(slot, 0, 0, 0, NEIGHBOURS - slot) for slot in range(NEIGHBOURS)]


def test_a_crowd_of_equals_shares_a_weight():
    found = probed(point(), [point(9)] + [point(3)] * 4 * NEIGHBOURS, cuts=[10])
    assert (found.slots.tolist(), set(found.weights.tolist())) == (list(range(1, 4 * NEIGHBOURS + 1)), {0.25})


@pytest.mark.parametrize("seed", range(5))
def test_the_probe_finds_what_brute_force_does(seed):
    random = np.random.default_rng(seed)
    query, pictures = related(random, 40, words=3), [related(random, random.integers(1, 40)) for _ in range(12)]
    wanted = random.random(12) < 0.8
    found = probe(query, shelved(pictures, [5]), wanted, UNLIMITED)
    assert len(found) > 100
    assert sorted(rows_of(found)) == plain_probe(query, pictures, wanted)
    assert np.array_equal(np.lexsort((-found.weights, found.slots)), np.arange(len(found)))


@pytest.mark.parametrize("effort", [UNLIMITED, 150])
@pytest.mark.parametrize("seed", range(3))
def test_the_probe_is_the_same_for_any_segments_and_order_of_files(seed, effort):
    random = np.random.default_rng(seed)
    query, pictures = related(random, 40, words=3), [related(random, 30) for _ in range(9)]
    pictures += pictures[:3]
    order = random.permutation(12)
    whole, shuffled = (
        probed(query, pictures, (), effort),
        probed(query, [pictures[i] for i in order], [1, 4, 9], effort),
    )
    assert len(whole) > 100
    for slot, original in enumerate(order):
        assert [row[1:] for row in rows_of(shuffled.of(slot))] == [row[1:] for row in rows_of(whole.of(original))]


def test_a_small_budget_skips_the_long_lists_first():
    short, long = point(1, [1]), joined([point(2, [2])] + [point(40, [2])] * 500)
    query = joined([point(0, [2, 1]), point(0, [1, 2]), point(0, [1, 2])])
    assert probed(query, [short, long]).slots.tolist() == [0, 0, 0, 1, 1, 1]
    assert probed(query, [short, long], effort=pairs.LIST_COST).slots.tolist() == [0, 0, 0]


def test_a_small_budget_skips_the_farther_words_first():
    pictures = [point(0, [word]) for word in range(6)]
    found = probed(point(0, [4, 2, 0, 1, 3, 5]), pictures, effort=2 * (pairs.LIST_COST + 1))
    assert found.slots.tolist() == [2, 4]


def test_nothing_pairs_with_nothing():
    none = point()[:0]
    assert (
        len(probed(none, [point()])) == len(probed(point(), [none])) == len(probe(point(), [], np.ones(0, bool))) == 0
    )
    assert len(match(none, point())) == len(match(point(), none)) == 0


def test_a_match_by_hand():
    query = joined([point(differing) for differing in (9, 1, 20, 4, 6)])
    query = Points(coded(np.zeros((5, 2, HALF_BITS)), [False] * 5, query.words).frames, query.records, query.words)
    assert rows_of(match(query, point())) == [(0, 1, 0, 0, 9), (0, 3, 0, 0, 6), (0, 4, 0, 0, 4)]  # 9 − distance + 1


@pytest.mark.parametrize("seed", range(5))
def test_the_matcher_finds_what_brute_force_does(seed):
    random = np.random.default_rng(seed)
    query, stored = related(random, random.integers(10, 70)), related(random, 37)
    distances, variants = plain_distances(query, stored)
    expected = []
    for column in range(len(stored)):
        *nearest, fourth = np.argsort(distances[:, column], kind="stable")[:4]
        margins = min(distances[fourth, column], FARTHEST + 2) + 1 - distances[:, column]
        expected += [
            (0, row, column, variants[row, column], margins[row])
            for row in nearest
            if distances[row, column] <= FARTHEST
        ]
    found = match(query, stored)
    assert len(found) > 20
    assert sorted(rows_of(found)) == sorted(expected)
    assert (np.diff(found.weights) <= 0).all()
