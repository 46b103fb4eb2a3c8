import math

import cv2
import numpy as np
import pytest

from tiepoint.engine.features import lssd


def clouds(side, seed=0):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).standard_normal((side, side)), (0, 0), 4)
    return cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)


def literal_code(grey, y, x):
    """LBP riu2 (8, 1), with the diagonal neighbours interpolated in 256ths."""
    patch, bits = grey[y - 1 : y + 2, x - 1 : x + 2].astype(int), []
    for row, column in [(0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0), (0, 0)]:
        value = patch[row, column]
        if row != 1 and column != 1:
            value = (128 * value + 53 * (patch[row, 1] + patch[1, column]) + 22 * patch[1, 1]) / 256
        bits.append(value >= patch[1, 1])
    return sum(bits) if sum(bits[i] != bits[i - 1] for i in range(8)) <= 2 else 9


def literal_lssd(grey, x, y, angle):
    """Section 2.2, a pixel at a time."""
    around = np.pad(grey, 24, mode="reflect")[y : y + 49, x : x + 49]
    codes = np.pad([[literal_code(around, row, column) for column in range(1, 48)] for row in range(1, 48)], 1)

    def histogram(dy, dx):
        return np.bincount(codes[21 + dy : 28 + dy, 21 + dx : 28 + dx].ravel(), minlength=10) / 49

    bins = [[] for _ in range(64)]
    for dy in range(-20, 21):
        for dx in range(-20, 21):
            if 0 < math.hypot(dx, dy) < 20:
                pairs = zip(histogram(0, 0), histogram(dy, dx), strict=True)
                texture = sum((p - q) ** 2 / (p + q) for p, q in pairs if p + q)
                luminance = math.sin(abs(int(around[24, 24]) - int(around[24 + dy, 24 + dx])) / 255 * math.pi / 2)
                turn = (round(math.atan2(dy, dx) / math.tau * 256) - round(angle / math.tau * 256)) % 256
                bins[int(math.hypot(dx, dy) / 5) * 16 + turn // 16].append(texture + lssd.LUMINANCE_WEIGHT * luminance)
    seconds = np.array([sorted(values)[-2] for values in bins])
    return (seconds - seconds.min()) / np.ptp(seconds)


@pytest.mark.parametrize("point", [(40, 35, 0.0), (23, 51, 2.2), (0, 0, -1.0), (79, 69, 6.2)])
def test_equals_the_literal_version(point):
    grey = clouds(80)[:70]
    descriptors, informative = lssd.describe(grey, np.float32([point]))
    assert informative.all()
    assert descriptors[0] == pytest.approx(literal_lssd(grey, *point), abs=1e-3)


def test_a_bright_half_fills_the_sectors_that_face_it():
    grey = np.zeros((60, 60), np.uint8)
    grey[36:] = 255
    outer_ring = lssd.describe(grey, np.float32([[30, 30, 0]]))[0][0, 48:]
    assert (outer_ring[1:7] > 0.9).all()  # clockwise from the right, these look down
    assert (outer_ring[8:] < 0.1).all()


def test_a_quarter_turn_changes_nothing():
    grey = clouds(81)
    before, _ = lssd.describe(grey, np.float32([[30, 45, 0.7]]))
    after, _ = lssd.describe(np.rot90(grey, -1), np.float32([[80 - 45, 30, 0.7 + np.pi / 2]]))
    assert after == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize("degrees", [17, 45, 130, 250])
def test_points_are_recognised_after_any_turn(degrees):
    grey, random = clouds(200), np.random.default_rng(degrees)
    points = np.column_stack([random.integers(55, 145, (40, 2)), random.uniform(0, 6, 40)]).astype(np.float32)
    turn = cv2.getRotationMatrix2D((100, 100), degrees, 1)
    moved = np.column_stack([points[:, :2] @ turn[:, :2].T + turn[:, 2], points[:, 2] - np.radians(degrees)])
    before, _ = lssd.describe(grey, points)
    after, _ = lssd.describe(cv2.warpAffine(grey, turn, (200, 200)), moved.astype(np.float32))
    nearest = np.linalg.norm(after[:, None] - before, axis=2).argmin(axis=1)
    assert (nearest == np.arange(40)).mean() >= 0.95


def test_the_filters_drop_a_flat_disc_and_a_lone_speck():
    grey = np.zeros((60, 180), np.uint8)
    grey[30, 90] = 255
    grey[:, 120:] = clouds(60)
    _, informative = lssd.describe(grey, np.float32([[30, 30, 0], [90, 30, 0], [150, 30, 0]]))
    assert informative.tolist() == [False, False, True]


def test_a_single_pixel_and_no_points_are_ordinary():
    grey = np.zeros((1, 1), np.uint8)
    assert lssd.describe(grey, np.zeros((0, 3), np.float32))[0].shape == (0, 64)
    assert not lssd.describe(grey, np.float32([[3, -2, 0]]))[1].any()
