"""Keypoints and descriptors against plain NumPy, and under the edits that they are meant to ignore."""

import cv2
import numpy as np
import pytest
from pictures import as_pixels, photograph
from scipy import ndimage
from scipy.spatial import KDTree

from tiepoint.engine.features import keypoints, sift
from tiepoint.engine.features.blur import blurred
from tiepoint.engine.features.keypoints import BASE_SIGMA, BLURS, LEVELS, detect, resized, scale_space, size_for
from tiepoint.engine.features.sift import MIRROR, local_features

EVERY_POINT = 10**6
SIDE = 129  # halving keeps the first and last pixel of 2ⁿ + 1, so a flipped picture has the flipped octaves


def grey(seed):
    return cv2.cvtColor(photograph(seed, (SIDE, SIDE)), cv2.COLOR_RGB2GRAY)


def blob(x, y, sigma, height):
    rows, columns = np.indices((SIDE, SIDE))
    return height * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2))


def octaves_of(space):
    return [
        space.values[start:][: BLURS * rows * columns].reshape(BLURS, rows, columns)
        for start, rows, columns in space.octaves
    ]


def plain_keypoints(space):
    found = []
    for number, blurs in enumerate(octaves_of(space)):
        dog = np.diff(blurs, axis=0).astype(float)
        extreme = (dog == ndimage.maximum_filter(dog, 3)) & (dog > keypoints.LEAST_CONTRAST)
        extreme |= (dog == ndimage.minimum_filter(dog, 3)) & (dog < -keypoints.LEAST_CONTRAST)
        border = keypoints.BORDER
        for level, y, x in np.argwhere(extreme[1:-1, border:-border, border:-border]) + np.array([1, border, border]):
            (finer, value, coarser), near = dog[level - 1 : level + 2, y, x], dog[level, y - 1 : y + 2, x - 1 : x + 2]
            xy = (near[2, 2] + near[0, 0] - near[2, 0] - near[0, 2]) / 4
            hessian = np.array([[near[1] @ (1, -2, 1), xy], [xy, near[:, 1] @ (1, -2, 1)]])
            ratio = np.divide(*np.linalg.eigvalsh(hessian))
            if 1 / keypoints.EDGE_RATIO < ratio < keypoints.EDGE_RATIO:
                slope = np.array([near[1, 2] - near[1, 0], near[2, 1] - near[0, 1]]) / 2
                shift = np.linalg.solve(hessian, -slope).clip(-1, 1)
                sigma = BASE_SIGMA * 2 ** ((level + (finer - coarser) / (2 * (finer + coarser - 2 * value))) / LEVELS)
                found.append([*(np.array([x + shift[0], y + shift[1], sigma]) * 2**number), value + slope @ shift / 2])
    return np.array(found)


def plain_gradients(space, frame, dark, side, step):
    """Complex gradients on a grid in a keypoint's frame, taken as if its blob were dark."""
    x, y, sigma, angle = frame.astype(float)
    level = round(LEVELS * np.log2(sigma / BASE_SIGMA))
    octave = max(level - 1, 0) // LEVELS
    line = np.arange(side + 2) - (side + 1) / 2
    grid = (x + 1j * y + (line + 1j * line[:, None]) * step * sigma * np.exp(1j * angle)) / 2**octave
    picture = octaves_of(space)[octave][level - octave * LEVELS]
    patch = ndimage.map_coordinates(picture, [grid.imag, grid.real], float, order=1, mode="nearest")
    return (1 if dark else -1) * (patch[1:-1, 2:] - patch[1:-1, :-2] + 1j * (patch[2:, 1:-1] - patch[:-2, 1:-1]))


def plain_orientation(space, frame, dark):
    gradients = plain_gradients(space, frame * (1, 1, 1, 0), dark, sift.COMPASS_PATCH, sift.COMPASS_STEP)
    distances = np.hypot(*np.indices(gradients.shape) - sift.COMPASS_PATCH // 2)
    weights = np.exp(-((distances * sift.COMPASS_STEP / sift.COMPASS_SIGMA) ** 2) / 2) * (
        distances <= sift.COMPASS_PATCH / 2
    )
    width = 2 * np.pi / sift.COMPASS_BINS
    gaps = np.abs(np.angle(gradients / np.exp(1j * width * np.arange(sift.COMPASS_BINS))[:, None, None]))
    histogram = (np.maximum(0, 1 - gaps / width) * weights * np.abs(gradients)).sum(axis=(1, 2))
    histogram = ndimage.convolve1d(histogram, (1, 6, 15, 20, 15, 6, 1), mode="wrap")
    before, peak, after = histogram.take(histogram.argmax() + np.arange(-1, 2), mode="wrap")
    return width * (histogram.argmax() + (before - after) / (2 * (before + after - 2 * peak)))


def plain_descriptor(space, frame, dark):
    gradients = plain_gradients(space, frame, dark, sift.PATCH, sift.PATCH_STEP)
    width = 2 * np.pi / sift.DIRECTIONS
    gaps = np.abs(np.angle(gradients[..., None] / np.exp(1j * width * np.arange(sift.DIRECTIONS))))
    channels = np.abs(gradients)[..., None] * np.sin(np.maximum(0, width - gaps)) / np.sin(width)  # the law of sines
    histogram = np.einsum("yr,xc,yxd->rcd", sift.POOLING, sift.POOLING, channels, optimize=True).ravel()
    histogram = np.minimum(histogram, sift.CLIP * np.linalg.norm(histogram))
    return np.sqrt(histogram / histogram.sum())


def turn_between(first, second):
    return np.abs(np.angle(np.exp(1j * (first - second))))


@pytest.mark.parametrize(
    ("size", "pixels", "stretch", "expected"),
    [((400, 300), 30_000, 1, (200, 150)), ((400, 300), 30_000, 4, (400, 75)), ((20, 10), 10**6, 1, (60, 30))],
)
def test_working_sizes(size, pixels, stretch, expected):
    assert size_for(size, pixels, stretch) == expected


def test_reducing_fine_stripes_gives_grey():
    stripes = np.tile(np.uint8([0, 255]), (400, 200))
    assert np.abs(resized(stripes, (57, 57)) - 127.5).max() < 1


@pytest.mark.parametrize("shape", [(1, 1), (2, 5), (9, 3), (37, 70)])
@pytest.mark.parametrize("reach", [1, 4, 7])
def test_the_blur_is_scipys(shape, reach):
    picture = np.random.default_rng(reach).random(shape, np.float32)
    expected = ndimage.gaussian_filter(picture, 1.7, mode="mirror", radius=reach)
    assert blurred(picture, 1.7, reach) == pytest.approx(expected, abs=1e-6)


def test_a_blurred_dot_by_hand():
    dot = np.pad(np.float32([[16]]), 2)
    halving = (2 * np.log(2)) ** -0.5  # the sigma whose taps are 1, 2, 1
    assert blurred(dot, halving, 1) == pytest.approx(np.pad(np.outer([1, 2, 1], [1, 2, 1]), 1))


def test_each_level_of_the_scale_space_has_its_blur():
    for number, blurs in enumerate(octaves_of(scale_space(grey(0)))[:3]):
        for level in (0, LEVELS, BLURS - 1):
            sigma = np.sqrt((BASE_SIGMA * 2 ** (number + level / LEVELS)) ** 2 - keypoints.CAMERA_SIGMA**2)
            expected = ndimage.gaussian_filter(grey(0).astype(float), sigma, mode="mirror")[:: 2**number, :: 2**number]
            assert np.abs(blurs[level] - expected).max() < 0.6


@pytest.mark.parametrize("seed", range(3))
def test_keypoints_are_the_extrema_that_a_plain_search_finds(seed):
    space = scale_space(grey(seed))
    found, expected = detect(space, EVERY_POINT), plain_keypoints(space)
    assert len(found) > 100
    assert KDTree(expected).query(found)[0].max() < 0.01
    assert len(found) == pytest.approx(len(expected), abs=2)  # two equal neighbours are one extremum, or none


@pytest.mark.parametrize(("sigma", "height"), [(2.5, -100), (5, 100), (9, -100)])
def test_a_blob_is_found_at_its_place_and_scale(sigma, height):
    [(x, y, scale, response)] = detect(scale_space(as_pixels(128.5 + blob(60.3, 70.6, sigma, height))), 1)
    assert (x, y) == pytest.approx((60.3, 70.6), abs=0.03 * sigma)
    # Blurs in the ratio k differ most where the finer is sigma / √k, and there by (k − 1) / (k + 1) of the height.
    k = 2 ** (1 / LEVELS)
    assert (scale, response) == pytest.approx((sigma / k**0.5, -height * (k - 1) / (k + 1)), rel=0.07)


@pytest.mark.parametrize(
    "picture", [np.full((60, 60), 90), np.tile(np.repeat([40, 200], 30), (60, 1)), np.eye(1), 255 * np.eye(5, 300)]
)
def test_a_flat_area_an_edge_and_a_sliver_have_no_keypoints(picture):
    features = local_features(as_pixels(picture), 100, rivals=True)
    assert (features.frames.shape, features.descriptors.shape) == ((0, 4), (0, 128))


def test_a_busy_corner_does_not_take_every_point():
    picture = 128 + (grey(0) - 128.0) / 2
    picture[:60, :60] = 128 + (grey(0)[:60, :60] - 128.0) * 1.5
    space = scale_space(as_pixels(picture))
    strongest = sorted(detect(space, EVERY_POINT), key=lambda point: -abs(point[3]))[:30]
    in_corner = [(np.array(points)[:, :2] < 64).all(axis=1).sum() for points in (strongest, detect(space, 30))]
    assert in_corner[0] > 26 > 22 > in_corner[1]


@pytest.mark.parametrize("seed", range(2))
def test_orientations_and_descriptors_are_the_plain_ones(seed):
    space, features = scale_space(grey(seed)), local_features(grey(seed), 70)  # two batches and a part of one
    points = list(zip(features.frames, features.dark, strict=True))
    assert len(points) == 70
    turns = turn_between(features.frames[:, 3], np.array([plain_orientation(space, *point) for point in points]))
    assert np.degrees(np.percentile(turns, 95)) < 1
    expected = np.array([plain_descriptor(space, *point) for point in points])
    assert np.abs(features.descriptors**2 - expected**2).max() < 1e-3


@pytest.mark.parametrize("degrees", [0, 50, 135, 200, 290])
def test_a_dark_blob_on_a_slope_faces_uphill(degrees):
    rows, columns = np.indices((SIDE, SIDE)) - 64
    slope = 3 * (columns * np.cos(np.radians(degrees)) + rows * np.sin(np.radians(degrees))).clip(-35, 35)
    features = local_features(as_pixels(135 + slope + blob(64, 64, 4, -60)), 5)
    nearest = np.hypot(*(features.frames[:, :2] - 64).T).argmin()
    assert features.dark[nearest]
    assert np.degrees(turn_between(features.frames[nearest, 3], np.radians(degrees))) < 4


def test_rivals_add_a_second_orientation_and_change_nothing_else():
    alone, doubled = (local_features(grey(0), 100, rivals=rivals) for rivals in (False, True))
    second = np.flatnonzero(~doubled.primary)
    assert np.array_equal(doubled.descriptors[doubled.primary], alone.descriptors)
    assert 10 < len(second) < 90
    assert np.array_equal(doubled.frames[second, :3], doubled.frames[second - 1, :3])
    assert np.degrees(turn_between(doubled.frames[second, 3], doubled.frames[second - 1, 3])).min() > 10


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("edit", "move", "bins"),
    [
        (np.invert, lambda x, y, sigma, angle: (x, y, sigma, angle), slice(None)),
        (np.fliplr, lambda x, y, sigma, angle: (SIDE - 1 - x, y, sigma, np.pi - angle), MIRROR),
        (np.rot90, lambda x, y, sigma, angle: (y, SIDE - 1 - x, sigma, angle - np.pi / 2), slice(None)),
    ],
    ids=["negative", "mirror", "turn"],
)
def test_features_follow_an_edit(seed, edit, move, bins):
    before, after = (local_features(np.ascontiguousarray(each), EVERY_POINT) for each in (grey(seed), edit(grey(seed))))
    expected = np.column_stack(move(*before.frames.T))
    gaps, partners = KDTree(after.frames[:, :3]).query(expected[:, :3])
    same = (gaps < 0.05) & (turn_between(after.frames[partners, 3], expected[:, 3]) < 0.02)
    same &= np.abs(after.descriptors[partners] - before.descriptors[:, bins]).max(axis=1) < 0.03
    same &= after.dark[partners] == before.dark ^ (edit is np.invert)
    assert same.mean() > 0.97
