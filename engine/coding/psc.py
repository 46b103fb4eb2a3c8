"""Product Sparse Coding: the non-negative lasso on a codebook that is the product of two small ones.

    minimise ‖x − Ay‖² + λ Σy  over y ≥ 0, where column (i, j) of A is atom i of A₁ above atom j of A₂.

Ay depends only on the row sums u and the column sums v of y, so this is two small lassos, one for each half of x,
tied by Σu = Σv. As that sum grows from 0, each half's solution moves along a piecewise linear path on which its
own penalty falls. The solver walks both paths together, and stops where the two penalties add up to λ.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats
from tiepoint.engine.jit import inline, kernel
from tiepoint.engine.tuning import Pooling

ATOMS = 64  # in each half, so that a code has 4,096 dimensions
_MOST_TURNS = 16 * ATOMS  # far more than any path takes; it only guards against rounding that cycles
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class ProductCodebook:
    """Two sub-codebooks and the penalty λ."""

    atoms: Floats  # 2 × ATOMS × half of the feature's length
    penalty: float

    @cached_property
    def _grams(self) -> Floats:
        return self.atoms @ self.atoms.transpose(0, 2, 1)

    def solve(self, features: Floats) -> Floats:
        """u and v for each row, as 2 × n × ATOMS. The row's code is u ⊗ v / Σu."""
        return _walk_paths(halves(features) @ self.atoms.transpose(0, 2, 1), self._grams, self.penalty / 2)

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


@inline
def _admit(inverse: Doubles, gram: Floats, active: Array, half: int, size: int) -> None:
    """Grow the inverse of the active atoms' Gram matrix by the atom in place `size`."""
    atom = active[half, size]
    pivot = np.float64(gram[half, atom, atom])
    for i in range(size):
        total = 0.0
        for j in range(size):
            total += inverse[half, i, j] * gram[half, atom, active[half, j]]
        inverse[half, size, i] = total
        pivot -= total * gram[half, atom, active[half, i]]
    scale = 1 / max(pivot, _TINY)
    for i in range(size):
        factor = inverse[half, i, size] = -inverse[half, size, i] * scale
        for j in range(size):
            inverse[half, i, j] -= factor * inverse[half, size, j]
    for i in range(size):
        inverse[half, size, i] = inverse[half, i, size]
    inverse[half, size, size] = scale


@kernel
def _dismiss(inverse: Doubles, size: int, place: int) -> None:
    """Shrink that inverse by one atom, whose place goes to the last."""
    for i in range(size):
        if i != place:
            factor = inverse[i, place] / inverse[place, place]
            for j in range(size):
                inverse[i, j] -= factor * inverse[place, j]
    for i in range(size):
        inverse[place, i] = inverse[size - 1, i]
    for i in range(size):
        inverse[i, place] = inverse[i, size - 1]


@inline
def _first_least(bits: Array) -> int:
    """Where the least of some non-negative floats is. Their bits have their order, and integer minima vectorise."""
    least, place = bits[0], np.int32(ATOMS)
    for atom in range(ATOMS):
        least = min(least, bits[atom])
    for atom in range(ATOMS):
        place = min(place, np.int32(atom if bits[atom] == least else ATOMS))
    return int(place)


@kernel
def _walk_paths(correlations: Floats, grams: Floats, target: float) -> Floats:
    """Solve each row, given its halves' products with the atoms. `target` is λ / 2.

    A half's *level* is the correlation that its active atoms have with its residual: half of its own penalty.
    An atom's *gap* is how far its correlation lies below the level; it becomes active when the gap closes.
    """
    codes = np.zeros(correlations.shape, np.float32)
    inverses = np.empty((2, ATOMS, ATOMS))
    actives = np.empty((2, ATOMS), np.uint8)
    weights, speeds = np.empty((2, ATOMS)), np.empty((2, ATOMS))  # by place among the active atoms
    gaps, closing = np.empty((2, ATOMS), np.float32), np.empty((2, ATOMS), np.float32)  # by atom
    waits = np.empty(ATOMS, np.float32)
    wait_bits = waits.view(np.int32)
    # Of each half: the sum at its last turn, its level there, how fast that falls, and the sum at its next turn.
    since, level, fall, until = np.empty(2), np.empty(2), np.empty(2), np.empty(2)
    sizes, turning = np.empty(2, np.int64), np.empty(2, np.int64)  # turning: an atom to admit, or ~place to dismiss
    zero, tiny, never = np.float32(0), np.float32(1e-6), np.float32(np.inf)
    for row in range(correlations.shape[1]):
        for half in range(2):
            best, highest = 0, -never
            for atom in range(ATOMS):
                if correlations[half, row, atom] > highest:
                    best, highest = atom, correlations[half, row, atom]
            level[half], turning[half] = highest, best
            since[half] = until[half] = fall[half] = sizes[half] = 0
            for atom in range(ATOMS):
                gaps[half, atom], closing[half, atom] = highest - correlations[half, row, atom], zero
        if level[0] + level[1] <= target:
            continue
        end = np.inf
        for _ in range(_MOST_TURNS):
            half = int(until[1] < until[0])
            if until[half] >= end:
                break
            size, step, turn = sizes[half], until[half] - since[half], turning[half]
            since[half] = until[half]
            level[half] -= step * fall[half]
            for place in range(size):
                weights[half, place] += step * speeds[half, place]
            if turn >= 0:
                actives[half, size], weights[half, size], gaps[half, turn] = turn, 0.0, never
                _admit(inverses, grams, actives, half, size)
                size += 1
            else:
                atom = actives[half, ~turn]
                gaps[half, atom] = closing[half, atom] = zero
                _dismiss(inverses[half], size, ~turn)
                size -= 1
                actives[half, ~turn], weights[half, ~turn] = actives[half, size], weights[half, size]
            sizes[half] = size

            total = 0.0
            for place in range(size):
                speed = 0.0
                for other in range(size):
                    speed += inverses[half, place, other]
                speeds[half, place] = speed
                total += speed
            rate = fall[half] = 1 / total
            for atom in range(ATOMS):
                gaps[half, atom] -= np.float32(step) * closing[half, atom]
                closing[half, atom] = rate
            for place in range(size):
                speed = speeds[half, place] = speeds[half, place] * rate
                source = actives[half, place]
                for atom in range(ATOMS):
                    closing[half, atom] -= np.float32(speed) * grams[half, source, atom]
            for atom in range(ATOMS):
                waits[atom] = abs(gaps[half, atom] / closing[half, atom]) if closing[half, atom] > tiny else never
            turn = _first_least(wait_bits)
            step = waits[turn]
            for place in range(size):
                if speeds[half, place] < 0 and weights[half, place] < -speeds[half, place] * step:
                    step, turn = weights[half, place] / -speeds[half, place], ~place
            until[half], turning[half] = since[half] + max(step, 0.0), turn
            end = (level[0] + fall[0] * since[0] + level[1] + fall[1] * since[1] - target) / (fall[0] + fall[1])
        for half in range(2):
            for place in range(sizes[half]):
                weight = weights[half, place] + (end - since[half]) * speeds[half, place]
                codes[half, row, actives[half, place]] = max(weight, 0.0)
    return codes
