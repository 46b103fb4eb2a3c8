"""Voting and fitting on pairs of points whose transform is known."""

import numpy as np
import pytest

from tiepoint.engine.search import geometry, voting
from tiepoint.engine.search.geometry import errors, fit, tied, upright_fits
from tiepoint.engine.search.homography import jacobian, project
from tiepoint.engine.search.pairs import MIRRORED, NEGATIVE, Pairs
from tiepoint.engine.search.voting import vote

CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
TRANSFORMS = {
    "shift": np.array([[1, 0, 0.1], [0, 1, -0.2], [0, 0, 1]]),
    "turn": np.array([[0.3, -0.4, 0.5], [0.4, 0.3, 0.1], [0, 0, 1]]),
    "mirror": np.array([[-0.8, 0.1, 0.9], [0.1, 0.8, 0], [0, 0, 1]]),
    "stretch": np.array([[0.9, 0.05, 0], [0, 0.65, 0.1], [0, 0, 1]]),
    "slant": np.array([[1.1, 0.05, 0.05], [0.15, 0.9, 0.02], [0.35, 0.1, 1]]),
}


def frames(places, axes):
    """Frames from complex places and first axes."""
    places, axes = np.broadcast_arrays(np.asarray(places, complex), np.asarray(axes, complex))
    return np.column_stack([places.real, places.imag, axes.real, axes.imag, -axes.imag, axes.real]).astype(np.float32)


def scattered(random, count):
    return frames(
        random.random((count, 2)) @ (1, 1j), random.uniform(0.004, 0.012, count) * 1j ** random.uniform(0, 4, count)
    )


def carried(homography, query):
    places = project(homography, query[:, :2])
    return frames(places @ (1, 1j), (project(homography, query[:, :2] + query[:, 2:4]) - places) @ (1, 1j))


def paired(query, stored, variants=0, weights=1, slots=0):
    def column(values, kind):
        return np.broadcast_to(values, len(query)).astype(kind)

    return Pairs(column(slots, np.int32), query, stored, column(variants, np.int32), column(weights, np.float32))


def among_strangers(random, homography, true, false):
    """Pairs in a random order, and which of them are true."""
    query = scattered(random, true + false)
    stored, genuine = carried(homography, query), random.permutation(true + false) < true
    stored[:, :2] += random.normal(0, 0.0007, (len(stored), 2))
    stored[~genuine] = scattered(random, false)
    return paired(query, stored, MIRRORED * (np.linalg.det(homography) < 0)), genuine


def plain_score(pairs):
    """The best weight of distinct details that agree with one of the heaviest pairs."""
    (places, axes), (targets, images) = (
        (each[:, :2] @ (1, 1j), each[:, 2:4] @ (1, 1j)) for each in (pairs.query, pairs.stored)
    )

    def same_spot(i, j):
        return any(
            abs(at[i] - at[j]) < voting.SPOT * abs(size[[i, j]]).min()
            for at, size in ((places, axes), (targets, images))
        )

    scores = []
    for seed in range(min(len(pairs), voting.HYPOTHESES)):
        flip = np.conj if pairs.variants[seed] & MIRRORED else np.asarray
        factor, steps = images[seed] / flip(axes[seed]), targets - targets[seed]
        placed = abs(factor * flip(places - places[seed]) - steps) <= np.hypot(
            voting.TIGHT[0] * abs(steps), abs(images)
        )
        turned = abs(factor * flip(axes) - images) < voting.TIGHT[1] * abs(images)
        rows = np.flatnonzero(placed & turned & (pairs.variants == pairs.variants[seed]))
        scores.append(sum(pairs.weights[i] for i in rows if not any(same_spot(i, j) for j in rows[rows < i])))
    return max(scores)


def test_a_vote_by_hand():
    # Slot 2 shows the query at twice the size. Its fourth pair is out of place, its fifth is turned, its sixth is a
    # negative, and its seventh is the first detail again.
    query = frames([0, 0.2, 0.2j, 0.3, 0.1, 0.1j, 0.001, 0.5], 0.01)
    stored = frames([0, 0.4, 0.4j, 0.6j, 0.2, 0.2j, 0.002, 0.7], 0.02 * np.array([1, 1, 1, 1, 1j, 1, 1, 1]))
    pairs = paired(query, stored, [0, 0, 0, 0, 0, NEGATIVE, 0, 0], [5, 4, 3, 2, 2, 2, 1, 1.5], [2] * 7 + [9])
    slots, scores, agreeing = vote(pairs)
    assert (slots.tolist(), scores.tolist()) == ([2, 9], [12, 1.5])
    assert np.flatnonzero(agreeing).tolist() == [0, 1, 2, 6, 7]


def test_no_pairs_give_no_votes():
    assert [len(each) for each in vote(paired(frames([], []), frames([], [])))] == [0, 0, 0]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", TRANSFORMS)
def test_a_vote_is_the_plain_score(name, seed):
    random = np.random.default_rng(seed)
    pairs, _ = among_strangers(random, TRANSFORMS[name], 20, 30)
    pairs = paired(pairs.query, pairs.stored, pairs.variants, np.sort(random.uniform(1, 5, 50))[::-1])
    assert vote(pairs)[1] == pytest.approx([plain_score(pairs)], rel=1e-5)


def test_projection_and_its_slope_by_hand():
    homography = np.array([[2.0, 0, 1], [0, 4, 0], [1, 0, 1]])  # (x, y) goes to (2x + 1, 4y) / (x + 1)
    assert project(homography, np.array([(1, 1), (0, 2)])).tolist() == [[1.5, 2], [1, 8]]
    assert jacobian(homography, np.array([1, 1])).tolist() == [[0.25, 0], [-1, 2]]


def test_an_error_is_a_share_of_what_is_allowed():
    allowed = geometry.PLACE_ERROR + geometry.SIGMA_ERROR * 0.02
    stored = frames([0.4, 0.4 + allowed, 0.4 + 3j * allowed, 0.4, 0.4], [0.02, 0.02, 0.02, -0.02, 0.005])
    found = errors(np.diag([2.0, 2, 1]), frames([0.2] * 5, 0.01), stored, 0.0, 0.0, 0.0)
    assert found == pytest.approx([0, 1, 9, np.inf, np.inf], abs=1e-4)


def test_a_detail_gives_one_tie_point():
    query = frames([0.1, 0.102, 0.5, 0.7], 0.01)
    ties = tied(paired(query, query, [0, 0, 0, NEGATIVE]), np.eye(3), 0).ties
    assert np.array_equal(ties.query, query[[0, 2]])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", TRANSFORMS)
def test_a_fit_recovers_the_transform_among_twice_as_many_strangers(name, seed):
    pairs, genuine = among_strangers(np.random.default_rng(seed), TRANSFORMS[name], 60, 120)
    found = fit(pairs, vote(pairs)[2])
    assert np.abs(project(found.homography, CORNERS) - project(TRANSFORMS[name], CORNERS)).max() < 0.005
    assert found.variant == (MIRRORED if name == "mirror" else 0)
    assert len(found.ties) >= 55
    assert np.isin(found.ties.query[:, 0], pairs.query[genuine, 0]).all()


@pytest.mark.parametrize("name", ["shift", "turn", "mirror"])
def test_two_pairs_are_enough_for_a_similarity(name):
    query = frames([0.3 + 0.3j, 0.5 + 0.4j], [0.01, 0.02j])
    found = fit(paired(query, carried(TRANSFORMS[name], query), MIRRORED * (name == "mirror")), np.ones(2, bool))
    assert project(found.homography, CORNERS) == pytest.approx(project(TRANSFORMS[name], CORNERS), abs=1e-3)


def test_two_layers_that_lie_almost_alike_are_fitted_apart():
    query, zoom = scattered(np.random.default_rng(0), 70), np.array([[1.06, 0, 0.02], [0, 1.06, 0.01], [0, 0, 1]])
    pairs = paired(query, np.vstack([query[:40], carried(zoom, query[40:])]))
    compromise = tied(pairs, (np.eye(3) + zoom) / 2, 0)
    found = [each.homography for each in upright_fits(pairs, np.ones(70, bool), compromise)]
    assert np.array(found) == pytest.approx(np.array([np.eye(3), zoom]), abs=1e-4)
