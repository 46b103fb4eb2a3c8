"""Clones are found where they were pasted, and lookalikes are left alone."""

import cv2
import numpy as np
import pytest

from tiepoint.engine import sample
from tiepoint.engine.search.clones import find_clones
from tiepoint.engine.search.clones.page import Page
from tiepoint.engine.search.homography import project

SOURCE, TARGET, RADIUS = (110, 120), (340, 250), 45
SIZE = (480, 360)
PANEL, PITCH = 200, 250
GRAVEL = sample.ARCHIVE / "gravel.jpg"  # as published, this texture shows some of its stones twice


def read(path):
    return cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)


def ground(seed=0):
    """Detail at every scale, none of it repeated."""
    random = np.random.default_rng(seed)
    layers = (cv2.GaussianBlur(random.normal(size=SIZE[::-1]), (0, 0), sigma) * sigma for sigma in (1, 2, 4, 8, 16))
    return 128 + 55 * sum(layers)


def pasted(grey, linear=((1, 0), (0, 1)), target=TARGET, radius=RADIUS):
    moved = cv2.warpAffine(grey, np.column_stack([linear, target - np.dot(linear, SOURCE)]).astype(float), SIZE)
    disc = cv2.GaussianBlur(cv2.circle(np.zeros(grey.shape), target, radius, 1, cv2.FILLED), (0, 0), 1.5)
    return disc * moved + (1 - disc) * grey


def saved(grey, quality=85):
    jpeg = cv2.imencode(".jpg", grey.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)


def photographed(scene):
    """Under uneven light, and with a sensor's noise."""
    light = 1 + cv2.GaussianBlur(ground(7) - 128, (0, 0), 8) / 200
    return saved(cv2.GaussianBlur(scene, (0, 0), 0.7) * light + np.random.default_rng(8).normal(0, 3, scene.shape))


def clones_of(rgb):
    return find_clones(rgb, rgb.shape[1::-1])


def centres(region):
    return np.array(sorted(cv2.minEnclosingCircle(each)[0] for each in (region.query_outline, region.match_outline)))


def turned(degrees, zoom=1.0):
    return cv2.getRotationMatrix2D((0, 0), degrees, zoom)[:, :2]


@pytest.mark.parametrize(
    "linear",
    [np.eye(2), turned(37), turned(180), turned(0, 0.7), turned(100, 1.4), np.diag([-1, 1]), np.diag([0.85, 1])],
    ids=["moved", "turned", "upside down", "shrunk", "turned and enlarged", "mirrored", "squeezed"],
)
def test_a_pasted_disc_is_found_once_with_its_transform(linear):
    (region,) = clones_of(saved(pasted(ground(), linear)))
    assert centres(region) == pytest.approx(np.array([SOURCE, TARGET]), abs=6)
    misses = np.abs(project(region.homography, [SOURCE, TARGET]) - [TARGET, SOURCE]).max(axis=1)
    assert misses.min() < 0.5  # which of the two is the copy cannot be told
    assert region.mirrored == (np.linalg.det(linear) < 0)
    assert region.agreement > 0.9
    assert len(region.query_points) >= 10
    assert project(region.homography, region.query_points[:, :2]) == pytest.approx(region.match_points[:, :2], abs=8)


@pytest.mark.parametrize("seed", range(4))
def test_a_small_clone_is_found_after_heavy_compression(seed):
    (region,) = clones_of(saved(pasted(ground(seed), radius=20), quality=60))
    assert centres(region) == pytest.approx(np.array([SOURCE, TARGET]), abs=6)


def test_the_outline_takes_in_the_smooth_part_of_a_clone():
    grey = ground()
    grey[SOURCE[1] : SOURCE[1] + 2 * RADIUS, SOURCE[0] - 2 * RADIUS : SOURCE[0] + 2 * RADIUS] = 220
    (region,) = clones_of(saved(pasted(grey)))
    assert cv2.contourArea(region.match_outline) == pytest.approx(np.pi * RADIUS**2, rel=0.25)


@pytest.mark.parametrize("radius", [40, 43, 45])
def test_a_brightened_clone_is_outlined_whole(radius):
    grey = 0.8 * ground()
    copy = pasted(grey, radius=radius)
    (region,) = clones_of(saved(copy + 12 * (copy != grey)))
    assert cv2.contourArea(region.match_outline) == pytest.approx(np.pi * radius**2, rel=0.3)


def test_a_clone_on_a_facade_is_found_among_its_windows():
    grey = facade()[..., 0].astype(float)
    cv2.copyTo(ground(), cv2.circle(np.zeros(grey.shape, np.uint8), SOURCE, RADIUS, 1, cv2.FILLED), grey)
    (region,) = clones_of(saved(pasted(grey)))
    assert centres(region) == pytest.approx(np.array([SOURCE, TARGET]), abs=8)


def test_three_copies_are_two_pairs():
    third = (330, 80)
    first, second = clones_of(saved(pasted(pasted(ground()), target=third)))
    outlined = np.vstack([centres(first), centres(second)])
    assert all(np.hypot(*(outlined - place).T).min() < 6 for place in (SOURCE, TARGET, third))


def test_places_are_given_at_full_size():
    (region,) = find_clones(saved(pasted(ground())), (4 * SIZE[0], 4 * SIZE[1]))
    assert centres(region) == pytest.approx(4 * np.array([SOURCE, TARGET]), abs=24)


def test_the_same_picture_gives_the_same_clones():
    (first,), (second,) = (clones_of(saved(pasted(ground(), turned(20)))) for _ in range(2))
    assert np.array_equal(first.homography, second.homography)
    assert np.array_equal(first.match_outline, second.match_outline)


def test_the_sample_has_its_clone_and_its_untouched_pictures_have_none():
    (region,) = clones_of(read(sample.CLONED))
    assert centres(region) == pytest.approx(np.array(sample.CLONE_CENTRES), abs=10)
    assert [path.name for path in sample.ARCHIVE.iterdir() if path != GRAVEL and clones_of(read(path))] == []


def test_the_stones_that_the_gravel_texture_repeats_are_found():
    (region,) = clones_of(read(GRAVEL))
    assert np.abs(region.homography[:2, 2]) == pytest.approx((35, 272), abs=1)


def nuclei(seed):
    """Stained, and far apart on a dark ground."""
    random, stain = np.random.default_rng(seed), np.zeros((PANEL, PANEL))
    for centre in random.integers(0, PANEL, (25, 2)).tolist():
        cv2.ellipse(stain, centre, random.integers(5, 11, 2).tolist(), random.uniform(0, 180), 0, 360, 1, cv2.FILLED)
    return 3 + cv2.GaussianBlur(stain * random.normal(110, 70, stain.shape), (0, 0), 1.2)


def tissue(seed):
    return 0.8 * ground(seed)[:PANEL, :PANEL]


def figure(panels):
    """Four panels on white paper, all with the same frame, title and scale bar."""
    page = np.full((2 * PITCH, 2 * PITCH), 255, np.uint8)
    for number, panel in enumerate(panels):
        tile = page[number // 2 * PITCH :, number % 2 * PITCH :]
        tile[30 : 30 + PANEL, 30 : 30 + PANEL] = panel.clip(0, 255)
        cv2.rectangle(tile, (30, 30), (30 + PANEL, 30 + PANEL), 0, 2)
        cv2.putText(tile, "Treated", (80, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 0, 2, cv2.LINE_AA)
        cv2.putText(tile, "50 um", (160, 205), cv2.FONT_HERSHEY_SIMPLEX, 0.55, 255, 1, cv2.LINE_AA)
        tile[211:215, 160:215] = 255
    return saved(page)


@pytest.mark.parametrize("panel", [nuclei, tissue])
@pytest.mark.parametrize("step", [1, -1], ids=["upright", "upside down"])
def test_a_panel_used_twice_is_outlined_without_the_rest_of_the_figure(panel, step):
    (region,) = clones_of(figure([panel(0), panel(1), panel(2), panel(0)[::step, ::step]]))
    assert centres(region) == pytest.approx(30 + PANEL / 2 + np.array([(0, 0), (PITCH, PITCH)]), abs=12)
    assert 0.65 < cv2.contourArea(region.match_outline) / PANEL**2 < 1


@pytest.mark.parametrize("panel", [nuclei, tissue])
def test_the_frames_and_labels_of_a_figure_are_no_clones(panel):
    assert clones_of(figure(map(panel, range(4)))) == []


def test_paper_is_a_large_white_area_and_its_rim():
    grey = np.full((100, 200), 90, np.uint8)
    grey[:, :50] = grey[40:50, 140:150] = 255
    page = Page(None, (200, 100), grey)
    paper, rim, picture, highlight, outside = page.shows(np.array([(x, 45.5) for x in (9, 55, 57, 145, 201)]) / 200)
    assert (paper, rim, picture, highlight, outside) == (False, False, True, True, False)


def facade():
    window = np.full((60, 48), 170.0)
    window[10:50, 10:38] = ground()[:40, :28] / 2
    window[28:31, 10:38] = window[10:50, 23:26] = 230
    return photographed(np.tile(window, (6, 10)))


def reflection():
    shore = ground()[: SIZE[1] // 2]
    return photographed(np.vstack([shore, 0.8 * shore[::-1]]))


def symmetric_object():
    half = ground()[:, : SIZE[0] // 2]
    return photographed(np.hstack([half, half[:, ::-1]]))


def text():
    page = np.full(SIZE[::-1], 255, np.uint8)
    for row, line in enumerate(["Invoice 2041, paid in full", "Nothing is owed", "Invoice 2042, paid in full"] * 2):
        cv2.putText(page, line, (15, 40 + 55 * row), cv2.FONT_HERSHEY_SIMPLEX, 1, 0, 2, cv2.LINE_AA)
    return saved(page)


def stripes():
    return saved(np.tile(ground()[0], (SIZE[1], 1)))


@pytest.mark.parametrize("lookalike", [facade, reflection, symmetric_object, text, stripes])
def test_lookalikes_are_no_clones(lookalike):
    assert clones_of(lookalike()) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (12, 12), (3000, 14)])
def test_a_sliver_of_a_picture_has_no_clones(shape):
    assert clones_of(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)) == []


def test_a_blank_picture_has_no_clones():
    assert clones_of(np.full((200, 300, 3), 90, np.uint8)) == []
