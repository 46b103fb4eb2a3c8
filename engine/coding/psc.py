"""Product Sparse Coding: the non-negative lasso on a codebook that is the product of two small ones.

    minimise ‖x − Ay‖² + λ Σy  over y ≥ 0, where column (i, j) of A is atom i of A₁ above atom j of A₂.

Ay depends only on the row sums u and the column sums v of y, so this is two small lassos, one for each half of x,
tied by Σu = Σv. As that sum grows from 0, each half's solution moves along a piecewise linear path on which its
own penalty falls. The solver walks both paths together, and stops where the two penalties add up to λ.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats
from tiepoint.engine.jit import inline, kernel
from tiepoint.engine.tuning import Pooling

ATOMS = 64  # in each half, so that a code has 4,096 dimensions
_MOST_TURNS = 16 * ATOMS  # far more than any path takes; it only guards against rounding that cycles
_TINY = 1e-9
_RIDGE = (
    1e-5  # on the Gram diagonal; below 1e-6, atoms that nearly coincide make the running inverse lose all precision
)
_TIE_BREAKS = np.linspace(0, 1e-8, ATOMS, dtype=np.float32)  # an empty half would tie all its atoms, and cycle

# Where one half stands on its path. Every rate is for a unit of growth in the sum of its weights.
_PATH = np.dtype(
    [
        ("since", "f8"),  # the sum at the last turn
        ("until", "f8"),  # and at the next
        ("turning", "i8"),  # the atom that is admitted there, or ~place of the one dismissed
        ("level", "f8"),  # the correlation of every active atom with the residual: half of this half's penalty
        ("fall", "f8"),  # of the level
        ("count", "i8"),  # of active atoms
        ("active", "u1", ATOMS),  # by place, as are the next three
        ("weights", "f8", ATOMS),
        ("speeds", "f8", ATOMS),
        ("inverse", "f8", (ATOMS, ATOMS)),  # of the active atoms' Gram matrix
        ("gaps", "f8", ATOMS),  # by atom: how far its correlation lies below the level
        ("closing", "f8", ATOMS),  # of each gap
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class ProductCodebook:
    """Two sub-codebooks and the penalty λ."""

    atoms: Floats  # 2 × ATOMS × half of the feature's length
    penalty: float

    @cached_property
    def _grams(self) -> Doubles:
        """With the sum of the weights held, adding 1 changes no solution, and keeps an exact fit solvable."""
        atoms = self.atoms.astype(np.float64)
        return atoms @ atoms.transpose(0, 2, 1) + 1 + _RIDGE * np.eye(ATOMS)

    def solve(self, features: Floats) -> Floats:
        """u and v for each row, as 2 × n × ATOMS. The row's code is u ⊗ v / Σu."""
        return _walk_paths(
            halves(features) @ self.atoms.transpose(0, 2, 1) + _TIE_BREAKS, self._grams, self.penalty / 2
        )

    def encode(self, features: Floats, pooling: Pooling = Pooling.AVERAGE) -> Floats:
        """The rows' codes, pooled into one."""
        return pooled(self.solve(features), pooling)


def pooled(solutions: Floats, pooling: Pooling) -> Floats:
    """Eqs. 3 and 4, before normalisation. The root keeps a texture that repeats from outweighing the rest."""
    u, v = solutions
    shares = u / np.maximum(u.sum(axis=1, keepdims=True), np.float32(_TINY))
    code = shares.T @ v if pooling is Pooling.AVERAGE else _largest_products(shares, np.ascontiguousarray(v))
    return np.asarray(np.sqrt(code.ravel()))


def halves(rows: Floats) -> Floats:
    """n × 2d as 2 × n × d."""
    return rows.reshape(len(rows), 2, rows.shape[1] // 2).transpose(1, 0, 2)


@kernel
def _largest_products(u: Floats, v: Floats) -> Floats:
    largest = np.zeros((ATOMS, ATOMS), np.float32)
    for row in range(len(u)):
        for i in range(ATOMS):
            if u[row, i] > 0:
                for j in range(ATOMS):
                    largest[i, j] = max(largest[i, j], u[row, i] * v[row, j])
    return largest


@kernel
def _walk_paths(correlations: Floats, grams: Doubles, target: float) -> Floats:
    """Solve each row, given its halves' products with the atoms. `target` is λ / 2."""
    codes = np.zeros(correlations.shape, np.float32)
    paths = np.zeros(2, _PATH)
    first, second = paths[0], paths[1]
    waits = np.empty(ATOMS, np.float32)
    wait_bits = waits.view(np.int32)
    for row in range(correlations.shape[1]):
        for half in range(2):
            _start(paths[half], correlations, half, row)
        if first.level + second.level <= target:
            continue
        end = np.inf
        for _ in range(_MOST_TURNS):
            half = int(second.until < first.until)
            path = paths[half]
            if not path.until < end:
                break
            _turn(path, grams, half)
            _aim(path, grams, half)
            _look_ahead(path, waits, wait_bits)
            levels_at_zero = first.level + first.fall * first.since + second.level + second.fall * second.since
            end = (levels_at_zero - target) / (first.fall + second.fall)
        for half in range(2):
            path = paths[half]
            for place in range(path.count):
                weight = path.weights[place] + (end - path.since) * path.speeds[place]
                codes[half, row, path.active[place]] = max(weight, 0.0)
    return codes


@inline
def _start(path: Any, correlations: Floats, half: int, row: int) -> None:
    best, level = 0, -np.inf
    for atom in range(ATOMS):
        if correlations[half, row, atom] > level:
            best, level = atom, correlations[half, row, atom]
    for atom in range(ATOMS):
        path.gaps[atom], path.closing[atom] = level - correlations[half, row, atom], 0.0
    path.level, path.turning = level, best
    path.since = path.until = path.fall = path.count = 0


@inline
def _turn(path: Any, grams: Doubles, half: int) -> None:
    """Walk to the next turn, and there admit or dismiss its atom."""
    step, path.since = path.until - path.since, path.until
    path.level -= step * path.fall
    for place in range(path.count):
        path.weights[place] += step * path.speeds[place]
    for atom in range(ATOMS):
        path.gaps[atom] -= step * path.closing[atom]
    if path.turning >= 0:
        _admit(path, grams, half, path.turning)
    else:
        _dismiss(path, ~path.turning)


@inline
def _admit(path: Any, grams: Doubles, half: int, atom: int) -> None:
    last, inverse = path.count, path.inverse
    pivot = grams[half, atom, atom]
    for i in range(last):
        total = 0.0
        for j in range(last):
            total += inverse[i, j] * grams[half, atom, path.active[j]]
        inverse[last, i] = total
        pivot -= total * grams[half, atom, path.active[i]]
    scale = inverse[last, last] = 1 / pivot
    for i in range(last):
        factor = inverse[i, last] = -inverse[last, i] * scale
        for j in range(last):
            inverse[i, j] -= factor * inverse[last, j]
    for i in range(last):
        inverse[last, i] = inverse[i, last]
    path.active[last], path.weights[last], path.gaps[atom] = atom, 0.0, np.inf
    path.count += 1


@inline
def _dismiss(path: Any, place: int) -> None:
    """The last active atom takes the place that is left."""
    last, inverse = path.count - 1, path.inverse
    for i in range(last + 1):
        if i != place:
            factor = inverse[i, place] / inverse[place, place]
            for j in range(last + 1):
                inverse[i, j] -= factor * inverse[place, j]
    for i in range(last + 1):
        inverse[place, i] = inverse[last, i]
    for i in range(last + 1):
        inverse[i, place] = inverse[i, last]
    path.gaps[path.active[place]] = 0.0
    path.active[place], path.weights[place] = path.active[last], path.weights[last]
    path.count -= 1


@inline
def _aim(path: Any, grams: Doubles, half: int) -> None:
    """Find the speeds, adding up to 1, at which all active atoms stay on one level."""
    total = 0.0
    for place in range(path.count):
        speed = 0.0
        for other in range(path.count):
            speed += path.inverse[place, other]
        path.speeds[place] = speed
        total += speed
    rate = 1 / total
    path.fall = rate - 1  # the Gram matrices have 1 added
    for atom in range(ATOMS):
        path.closing[atom] = rate
    for place in range(path.count):
        speed = path.speeds[place] = path.speeds[place] * rate
        source = path.active[place]
        for atom in range(ATOMS):
            path.closing[atom] -= speed * grams[half, source, atom]


@inline
def _look_ahead(path: Any, waits: Floats, wait_bits: Array) -> None:
    """Find the next turn: the first gap to close, or the first weight to reach zero."""
    for atom in range(ATOMS):
        wait = abs(np.float32(path.gaps[atom]) / np.float32(path.closing[atom]))
        waits[atom] = wait if path.closing[atom] > _TINY else np.float32(np.inf)
    # Positive floats are ordered as their bits are, and only a minimum of integers runs across vector lanes.
    least, first = wait_bits[0], np.int32(ATOMS)
    for atom in range(ATOMS):
        least = min(least, wait_bits[atom])
    for atom in range(ATOMS):
        first = min(first, np.int32(atom if wait_bits[atom] == least else ATOMS))
    step, path.turning = waits[first], first
    for place in range(path.count):
        if path.speeds[place] < 0 and path.weights[place] < -path.speeds[place] * step:
            step, path.turning = path.weights[place] / -path.speeds[place], ~place
    path.until = path.since + max(step, 0.0)
