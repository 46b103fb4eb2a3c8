"""One pair of keypoints fixes a transform. A picture scores the weight of the pairs that agree with its best one."""

import numpy as np

from tiepoint.engine.arrays import Array, Floats
from tiepoint.engine.jit import inline, kernel
from tiepoint.engine.search.pairs import MIRRORED, Pairs

HYPOTHESES = 24  # of a picture's heaviest pairs are tried
# How far one pair's rough transform may miss another pair: its place, as a share of the distance between
# the two, and its orientation and scale, as a share of its size.
TIGHT, LOOSE = (0.25, 0.5), (0.65, 0.75)
SPOT = 1.5  # sigmas; points closer than this are the same detail, and vote once


def vote(pairs: Pairs, *, loosely: bool = False) -> tuple[Array, Floats, Array]:
    """The slots that have pairs, their scores, and which pairs make up those scores.

    `loosely` makes up for the lack of stretched views: pairs then agree though the picture is squeezed or slanted.
    """
    bounds = np.flatnonzero(np.diff(pairs.slots, prepend=-1, append=-2))
    scores, agreeing = _vote(
        bounds, pairs.query, pairs.stored, pairs.variants, pairs.weights, LOOSE if loosely else TIGHT
    )
    return pairs.slots[bounds[:-1]], scores, agreeing


@inline
def _same_spot(frames: Floats, i: int, j: int) -> bool:
    gap = (frames[i, 0] - frames[j, 0]) ** 2 + (frames[i, 1] - frames[j, 1]) ** 2
    return bool(gap < SPOT**2 * min(frames[i, 2] ** 2 + frames[i, 3] ** 2, frames[j, 2] ** 2 + frames[j, 3] ** 2))


@kernel
def _supporters(
    query: Floats, stored: Floats, variants: Array, slack: tuple[float, float], seed: int, rows: Array
) -> int:
    """Write the pairs that agree with pair `seed` into `rows`, and count them."""
    x, y, ax, ay, bx, by = query[seed]
    u, v, cx, cy, dx, dy = stored[seed]
    if variants[seed] & MIRRORED:
        dx, dy = -dx, -dy
    area = ax * by - ay * bx
    xx, xy = (cx * by - dx * ay) / area, (dx * ax - cx * bx) / area
    yx, yy = (cy * by - dy * ay) / area, (dy * ax - cy * bx) / area
    count = 0
    for i in range(len(query)):
        if variants[i] != variants[seed]:
            continue
        from_x, from_y, to_x, to_y = query[i, 0] - x, query[i, 1] - y, stored[i, 0] - u, stored[i, 1] - v
        size = stored[i, 2] ** 2 + stored[i, 3] ** 2
        miss = (xx * from_x + xy * from_y - to_x) ** 2 + (yx * from_x + yy * from_y - to_y) ** 2
        if miss > slack[0] ** 2 * (to_x**2 + to_y**2) + size:
            continue
        axis_x, axis_y = xx * query[i, 2] + xy * query[i, 3], yx * query[i, 2] + yy * query[i, 3]
        if (axis_x - stored[i, 2]) ** 2 + (axis_y - stored[i, 3]) ** 2 < slack[1] ** 2 * size:
            rows[count] = i
            count += 1
    return count


@kernel
def _score(query: Floats, stored: Floats, weights: Floats, rows: Array) -> float:
    """The weight of the distinct details among `rows`."""
    total = 0.0
    for place, i in enumerate(rows):
        for j in rows[:place]:
            if _same_spot(stored, i, j) or _same_spot(query, i, j):
                break
        else:
            total += weights[i]
    return total


@kernel
def _vote(
    bounds: Array, query: Floats, stored: Floats, variants: Array, weights: Floats, slack: tuple[float, float]
) -> tuple[Floats, Array]:
    scores, agreeing = np.zeros(len(bounds) - 1, np.float32), np.zeros(len(weights), np.bool_)
    rows, best_rows = np.empty(len(weights), np.int64), np.empty(len(weights), np.int64)
    for picture in range(len(scores)):
        own = slice(bounds[picture], bounds[picture + 1])
        first, second, kinds, heft, chosen = query[own], stored[own], variants[own], weights[own], agreeing[own]
        best, tried = 0, 0
        for seed in range(len(heft)):
            if chosen[seed] and best > HYPOTHESES:
                continue  # a large consensus would only be found again
            count = _supporters(first, second, kinds, slack, seed, rows)
            score = _score(first, second, heft, rows[:count])
            if score > scores[picture]:
                chosen[best_rows[:best]] = False
                chosen[rows[:count]] = True
                scores[picture], best, rows, best_rows = score, count, best_rows, rows
            tried += 1
            if tried == HYPOTHESES:
                break
    return scores, agreeing
