import numpy as np
import pytest
from sklearn.linear_model import Lasso

from tiepoint.engine.coding.likeness_books import shipped_books
from tiepoint.engine.coding.likeness_vectors import unit
from tiepoint.engine.coding.psc import ATOMS, ProductCodebook, halves, pooled
from tiepoint.engine.coding.trimmed_root import trimmed_root
from tiepoint.engine.tuning import Pooling


def random_problem(seed, length, penalty, count):
    random = np.random.default_rng(seed)
    atoms = unit(random.random((2, ATOMS, length // 2), np.float32) ** 4) * np.float32(0.5**0.5)
    return ProductCodebook(atoms, penalty), unit(random.random((count, length), np.float32) ** 3)


def explicit(codebook):
    first, second = codebook.atoms.astype(float)
    return np.hstack([np.repeat(first, ATOMS, axis=0), np.tile(second, (ATOMS, 1))])


@pytest.mark.parametrize(("penalty", "emptied"), [(0.4, 0), (0.05, 0), (0.3, 12)])
def test_reaches_the_objective_of_lasso_on_the_explicit_codebook(penalty, emptied):
    codebook, features = random_problem(1, 24, penalty, 1)
    features[:, :emptied] = 0  # with an empty half, that half's own penalty is negative
    atoms, x = explicit(codebook), features[0].astype(float)

    def objective(y):
        return ((x - y @ atoms) ** 2).sum() + penalty * y.sum()

    lasso = Lasso(penalty / (2 * len(x)), positive=True, fit_intercept=False, tol=1e-7, max_iter=100_000)
    u, v = codebook.solve(features)[:, 0].astype(float)
    ours = np.outer(u, v).ravel() / u.sum()
    assert objective(ours) == pytest.approx(objective(lasso.fit(atoms.T, x).coef_), abs=1e-6)


def assert_optimal(codebook, features):
    """The problem is convex, so these conditions prove a minimum."""
    u, v = solutions = codebook.solve(features)
    first, second = (halves(features) - solutions @ codebook.atoms) @ codebook.atoms.transpose(0, 2, 1)
    slopes = codebook.penalty - 2 * (first[:, :, None] + second[:, None])
    assert solutions.min() >= 0
    assert u.sum(axis=1) == pytest.approx(v.sum(axis=1), abs=1e-5)
    assert slopes.min() > -1e-4
    assert np.abs(slopes[u[:, :, None] * v[:, None] > 0]).max() < 1e-4


@pytest.mark.parametrize("length", [4, 8, 40, 128, 512])
@pytest.mark.parametrize("penalty", [0.01, 0.1, 0.8])
def test_every_solution_is_optimal(length, penalty):
    """Short features have atoms that nearly coincide, and more of them than can be independent."""
    assert_optimal(*random_problem(length, length, penalty, 100))


@pytest.mark.parametrize("cue", ["sift", "daisy", "gist", "colour"])
def test_the_shipped_codebooks_solve_odd_features(cue):
    codebook, random = shipped_books().codebook(cue), np.random.default_rng(2)
    features = random.random((120, 2 * codebook.atoms.shape[2]), np.float32)
    features[:30] **= 40
    features[30:60, : features.shape[1] // 2] = 0
    features[60:90] = np.hstack(codebook.atoms[:, :30])
    assert_optimal(codebook, unit(features))


def test_repeated_atoms_do_no_harm():
    codebook, features = random_problem(3, 40, 0.1, 100)
    codebook.atoms[:, 32:] = codebook.atoms[:, :32]
    assert_optimal(codebook, features)


def test_a_case_worked_by_hand():
    # With orthogonal atoms of length 1, the one that matches gets (x₁ + x₂ − λ / 2) / 2, or 0 if that is less.
    codebook = ProductCodebook(np.stack([np.eye(ATOMS, dtype=np.float32)] * 2), penalty=4.0)
    features = np.zeros((2, 2 * ATOMS), np.float32)
    features[0, [5, ATOMS + 9]] = 1.5, 1.5
    features[1, [5, ATOMS + 9]] = 1.0, 0.9
    expected = np.zeros((2, 2, ATOMS))
    expected[0, 0, 5] = expected[1, 0, 9] = 0.5
    assert codebook.solve(features) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("pooling", "pool"), [(Pooling.AVERAGE, np.sum), (Pooling.MAX, np.max)])
def test_pooling_equals_that_of_the_explicit_codes(pooling, pool):
    codebook, features = random_problem(4, 40, 0.3, 50)
    solutions = codebook.solve(features)
    codes = [np.outer(u, v).ravel() / u.sum() for u, v in zip(*solutions, strict=True)]
    assert pooled(solutions, pooling) ** 2 == pytest.approx(pool(codes, axis=0), abs=1e-6)
    assert not codebook.encode(features[:0], pooling).any()


def test_trimmed_root_zeroes_the_small_shares():
    rows = np.float32([[640, 359, 1], [0, 0, 0]])
    assert trimmed_root(rows, 0.002) == pytest.approx(np.array([[0.8, 0.359**0.5, 0], [0, 0, 0]]))
