"""Compares two aligned pictures window by window.

Both are reduced to their fine detail at equal contrast, so that tone, colour and lighting drop out. Windows are then
compared by their gradients. A straight edge correlates with any other, so a window counts as evidence only by how
well it agrees in its *worst* direction.
"""

from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Floats, Pixels
from tiepoint.engine.features.blur import blurred
from tiepoint.engine.jit import kernel, lean_kernel
from tiepoint.engine.search.homography import inverse

CELL = 4  # pixels; a window is the 3 × 3 cells around one
FAINT = 1.0  # grey levels; detail below this is mostly compression noise, and is not raised to full contrast
DETAILED = 0.06  # the mean squared gradient of a window that has something to compare
SUMS = 10


@dataclass(frozen=True, eq=False)
class Windows:
    """One value a cell."""

    correlation: Floats
    evidence: Floats  # up to 1, for rich detail that agrees in every direction
    query_detail: Floats  # 1 or more where there is something to compare
    stored_detail: Floats
    sums: Floats  # of each cell alone, for `correction`


def detail(grey: Pixels) -> Floats:
    """The finest band of a picture, at even contrast."""
    values = np.ascontiguousarray(grey, np.float32)
    band = blurred(values, 0.7, 1)
    band -= blurred(values, 1.8, 4)
    power = blurred(np.square(band, out=values), 2.5, 4)
    power += FAINT**2
    band /= np.sqrt(power, out=power)
    return band


def compare(query: Floats, stored: Floats) -> Windows:
    """Compare the detail of two pictures whose sides are a whole number of cells plus a margin of one pixel."""
    sums = _cell_sums(query, stored)
    correlation, evidence, query_detail, stored_detail = _windows(sums)
    return Windows(correlation, evidence, query_detail, stored_detail, sums)


def share(flagged: Array, among: Array) -> float:
    """Of the cells in `among`, those that are flagged; 0 if there are none."""
    return int(np.count_nonzero(flagged & among)) / max(1, int(np.count_nonzero(among)))


def correction(windows: Windows, weights: Floats) -> Doubles:
    """The small homography of the canvas that best moves the query's detail onto the other's (Lucas and Kanade)."""
    system, x, y, radius = _normal_equations(windows.sums, weights)
    # Small patches cannot tell perspective from noise.
    damping = np.diag([1e-3] * 6 + [1e-3 + (40 / radius) ** 4] * 2) * (1 + 0.02 * system[2, 2] * (radius < 24))
    step = np.append(np.linalg.solve(system[:, :8] + damping, system[:, 8]), 0).reshape(3, 3)
    about = np.array([[radius, 0, x], [0, radius, y], [0, 0, 1]])
    return np.asarray(about @ (np.eye(3) + step / radius) @ inverse(about))


def _cell_sums(query: Floats, stored: Floats) -> Floats:
    rows, columns = (query.shape[0] - 2) // CELL, (query.shape[1] - 2) // CELL
    sums, room = np.empty((SUMS, rows, columns), np.float32), np.empty((SUMS + 5, columns * CELL), np.float32)
    _sum_cells(query, stored, room[:SUMS], room[SUMS:], sums)
    return sums


@lean_kernel
def _sum_cells(query: Floats, stored: Floats, strip: Floats, gradients: Floats, sums: Floats) -> None:
    _, rows, columns = sums.shape
    qx, qy, sx, sy, change = gradients[0], gradients[1], gradients[2], gradients[3], gradients[4]
    for row in range(rows):
        strip[:] = 0
        for y in range(row * CELL + 1, row * CELL + CELL + 1):
            _difference(query[y, 2:], query[y], qx)
            _difference(query[y + 1, 1:], query[y - 1, 1:], qy)
            _difference(stored[y, 2:], stored[y], sx)
            _difference(stored[y + 1, 1:], stored[y - 1, 1:], sy)
            _difference(query[y, 1:], stored[y, 1:], change)
            _add_products(qx, qx, qy, qy, strip[0])
            _add_products(sx, sx, sy, sy, strip[1])
            _add_products(qx, sx, sx, qx, strip[2])
            _add_products(qx, sy, sx, qy, strip[3])
            _add_products(qy, sy, sy, qy, strip[4])
            _add_products(qx, qx, sx, sx, strip[5])
            _add_products(qx, qy, sx, sy, strip[6])
            _add_products(qy, qy, sy, sy, strip[7])
            _add_products(qx, change, sx, change, strip[8])
            _add_products(qy, change, sy, change, strip[9])
        for k in range(SUMS):
            line, cells = strip[k], sums[k, row]
            for x in range(columns):
                cells[x] = (line[CELL * x] + line[CELL * x + 1]) + (line[CELL * x + 2] + line[CELL * x + 3])


@lean_kernel
def _difference(first: Floats, second: Floats, out: Floats) -> None:
    for x in range(len(out)):
        out[x] = first[x] - second[x]


@lean_kernel
def _add_products(a: Floats, b: Floats, c: Floats, d: Floats, total: Floats) -> None:
    for x in range(len(total)):
        total[x] += a[x] * b[x] + c[x] * d[x]


@kernel
def _windows(sums: Floats) -> Floats:
    _, rows, columns = sums.shape
    found = np.empty((4, rows, columns), np.float32)
    tall, wide = np.empty(columns + 2, np.float32), np.empty((5, columns), np.float32)
    # Nine cells, and differences that span two pixels.
    scale, floor = np.float32(1 / (9 * CELL**2 * 4)), np.float32(DETAILED)
    for row in range(rows):
        for k in range(5):
            above, here, below = sums[k, max(row - 1, 0)], sums[k, row], sums[k, min(row + 1, rows - 1)]
            for x in range(columns):
                tall[x + 1] = above[x] + here[x] + below[x]
            tall[0], tall[columns + 1] = tall[1], tall[columns]
            for x in range(columns):
                wide[k, x] = scale * (tall[x] + tall[x + 1] + tall[x + 2])
        for x in range(columns):
            power = np.sqrt(wide[0, x] * wide[1, x]) + np.float32(1e-6)
            mean = np.float32(0.5) * (wide[2, x] + wide[4, x])
            half_gap = np.float32(0.5) * (wide[2, x] - wide[4, x])
            worst = mean - np.sqrt(half_gap * half_gap + wide[3, x] * wide[3, x])
            found[0, row, x], found[1, row, x] = mean / power, max(worst, np.float32(0)) / max(power, floor)
            found[2, row, x], found[3, row, x] = wide[0, x] / floor, wide[1, x] / floor
    return found


@kernel
def _normal_equations(sums: Floats, weights: Floats) -> tuple[Array, float, float, float]:
    """Eight equations in coordinates about the weighted cells' centre and radius, which are returned too."""
    total = 1e-9
    x0 = y0 = square = 0.0
    for row in range(weights.shape[0]):
        for column in range(weights.shape[1]):
            weight = weights[row, column]
            total, square = total + weight, square + weight * (row * row + column * column)
            x0, y0 = x0 + weight * column, y0 + weight * row
    x0, y0 = x0 / total, y0 / total
    radius = np.sqrt(max(square / total - x0 * x0 - y0 * y0, 1.0))
    system = np.zeros((8, 9))
    for row in range(weights.shape[0]):
        for column in range(weights.shape[1]):
            weight = np.float64(weights[row, column])
            if weight == 0:
                continue
            x, y = (column - x0) / radius, (row - y0) / radius
            across, down = (x, y, 1.0, 0.0, 0.0, 0.0, -x * x, -x * y), (0.0, 0.0, 0.0, x, y, 1.0, -x * y, -y * y)
            # The outer product of the two pictures' mean gradient, and that gradient times their difference.
            xx = (sums[5, row, column] + sums[2, row, column]) * weight / 16
            xy = (sums[6, row, column] + sums[3, row, column]) * weight / 16
            yy = (sums[7, row, column] + sums[4, row, column]) * weight / 16
            pull_x, pull_y = sums[8, row, column] * weight / 4, sums[9, row, column] * weight / 4
            for j in range(8):
                along_x, along_y = xx * across[j] + xy * down[j], xy * across[j] + yy * down[j]
                for k in range(8):
                    system[j, k] += along_x * across[k] + along_y * down[k]
                system[j, 8] += pull_x * across[j] + pull_y * down[j]
    return system, CELL * x0 + (CELL + 1) / 2, CELL * y0 + (CELL + 1) / 2, CELL * radius
