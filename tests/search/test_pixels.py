"""The pixel check against plain NumPy, and the alignment that rests on it."""

import cv2
import numpy as np
import pytest
from pictures import as_pixels, jpeg, lattice, photograph, real, spliced, text_page
from scipy import ndimage

from tiepoint.engine.coding.points import from_bytes
from tiepoint.engine.search import pixels, traits
from tiepoint.engine.search.alignment import Canvas, align, overlap
from tiepoint.engine.search.homography import project
from tiepoint.engine.search.links import GRID, Link, Role
from tiepoint.engine.search.pairs import MIRRORED, Pairs
from tiepoint.engine.search.pixels import CELL, compare, correction, detail
from tiepoint.engine.search.sides import Side
from tiepoint.engine.search.tones import tone_vote

SIZE = (25 * CELL + 2, 19 * CELL + 2)
ROWS, COLUMNS = np.indices(SIZE[::-1], np.float32)


def grey(rgb):
    return cv2.cvtColor(np.ascontiguousarray(rgb), cv2.COLOR_RGB2GRAY)


def side(rgb):
    return Side(from_bytes(b""), rgb.shape[1::-1], grey(rgb))


def shift(x, y):
    return np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]])


def overlaid(query, stored, homography=None, looks=1, *, negative=False):
    query, stored = side(query), side(stored)
    canvas = Canvas(np.array([0, 0, *stored.extent]), 320.0)
    return align(query, stored, np.eye(3) if homography is None else homography, negative, canvas, looks)


def plain_windows(query, stored):
    """Correlation, evidence and the two pictures' detail, from the 2 × 2 covariances of gradients in each window."""

    def covariances(first, second):
        first, second = (np.stack(np.gradient(each.astype(float)), axis=-1)[1:-1, 1:-1] for each in (first, second))
        products = first[..., :, None] * second[..., None, :]
        cells = products.reshape(len(products) // CELL, CELL, -1, CELL, 2, 2).mean(axis=(1, 3))
        windows = ndimage.uniform_filter(cells, (3, 3, 1, 1), mode="nearest")
        return np.linalg.eigvalsh(windows + windows.swapaxes(2, 3)) / 2

    own, other, shared = (
        covariances(query, query).sum(axis=2),
        covariances(stored, stored).sum(axis=2),
        covariances(query, stored),
    )
    power = np.sqrt(own * other)
    evidence = 2 * np.maximum(shared[..., 0], 0) / np.maximum(power, pixels.DETAILED)
    return shared.sum(axis=2) / power, evidence, own / pixels.DETAILED, other / pixels.DETAILED


@pytest.mark.parametrize("seed", range(3))
def test_windows_are_the_plain_ones(seed):
    first, second = (grey(photograph(each, SIZE)) for each in (seed, 9))
    details = detail(first), detail(as_pixels(first * COLUMNS / SIZE[0] + second * (1 - COLUMNS / SIZE[0])))
    windows = compare(*details)
    found = windows.correlation, windows.evidence, windows.query_detail, windows.stored_detail
    assert np.allclose(found, plain_windows(*details), rtol=1e-3, atol=1e-3)


def test_windows_by_hand():
    # Waves four pixels long have differences of 1, 0, −1, 0, so each adds a half to the mean squared gradient.
    across, down = np.sin(COLUMNS * np.pi / 2), np.sin(ROWS * np.pi / 2)
    for query, stored, correlation, evidence in (
        (across + down, across + down, 1, 1),
        (across + down, across - down, 0, 0),
        (across, across, 1, 0),
        (across + down, 3 * across + down, 2 / 5**0.5, 1 / 5**0.5),
    ):
        windows = compare(query, stored)
        assert np.allclose(windows.correlation, correlation, atol=1e-3)
        assert np.allclose(windows.evidence, evidence, atol=1e-3)
    assert np.allclose(windows.query_detail, 1 / pixels.DETAILED, rtol=1e-3)


@pytest.mark.parametrize("degrees", [0, 20, 45, 90, 117])
@pytest.mark.parametrize("period", [9, 70], ids=["stripes", "edges"])
def test_straight_edges_agree_and_prove_nothing(degrees, period):
    across = COLUMNS * np.cos(np.radians(degrees)) + ROWS * np.sin(np.radians(degrees))
    edges = detail(as_pixels(128 + 80 * np.tanh(period / 8 * np.sin(2 * np.pi * across / period))))
    windows, inner = compare(edges, edges), np.s_[3:-3, 3:-3]  # reflection at the rim makes corners
    assert windows.correlation[windows.query_detail > 1].min() > 0.99
    assert windows.evidence[inner].max() < 0.05


def test_flat_and_faint_areas_have_nothing_to_compare():
    faint = detail(as_pixels(np.random.default_rng(0).normal(128, 0.4, SIZE[::-1])))
    for each in (faint, detail(np.full(SIZE[::-1], 77, np.uint8))):
        assert compare(each, each).query_detail.max() < 1


def test_tone_and_lighting_drop_out():
    picture = grey(photograph(0, SIZE))
    windows = compare(detail(picture), detail(as_pixels(255 * (picture / 255) ** 0.6 * (0.5 + COLUMNS / 250))))
    assert np.median(windows.correlation) > 0.95
    assert np.median(windows.evidence) > 0.5


@pytest.mark.parametrize("move", [(0.4, 0), (-0.2, 0.3)])
def test_a_correction_measures_a_shift(move):
    def waves(x, y):
        return np.sin(x / 3) + np.sin(y / 4) + np.sin((x + y) / 5)

    windows = compare(waves(COLUMNS, ROWS), waves(COLUMNS - move[0], ROWS - move[1]))
    corners = np.array([(0, 0), SIZE])
    assert project(correction(windows, np.ones_like(windows.evidence)), corners) == pytest.approx(
        corners + move, abs=0.03
    )


def test_overlaps_by_hand():
    wide = side(photograph(0, (200, 100)))
    found = overlap(wide, wide, shift(0.25, -0.125))
    assert sorted(found.tolist()) == [[0.25, 0], [0.25, 0.375], [1, 0], [1, 0.375]]
    assert overlap(wide, wide, shift(1.5, 0)) is None
    past_the_horizon = np.array([[1.0, 0, 0], [0, 1, 0], [-2, 0, 1]])
    assert cv2.contourArea(overlap(wide, wide, past_the_horizon).astype(np.float32)) == pytest.approx(0.5)


@pytest.mark.parametrize("negative", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_alignment_sharpens_a_rough_fit(seed, negative):
    stored = photograph(seed)
    query = stored[60:300, 120:360]
    truth, rough = (
        np.array([[0.5, 0, 0.25], [0, 0.5, 0.125], [0, 0, 1]]),
        np.array([[1.004, 0.003, -0.001], [-0.003, 1, 0], [0, 0, 1]]),
    )
    overlay = overlaid(~query if negative else query, stored, rough @ truth, looks=5, negative=negative)
    corners = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
    assert np.abs(project(overlay.homography, corners) - project(truth, corners)).max() * 480 < 0.3
    assert overlay.covered.mean() == pytest.approx(1 / 3, abs=0.02)
    assert overlay.share > 0.95


def test_only_the_shared_part_agrees():
    overlay = overlaid(photograph(0), spliced(photograph(1), photograph(0), (300, 150), (300, 150)))
    cells = project(overlay.canvas.from_cells, np.argwhere(overlay.agreeing)[:, ::-1]) * 480
    assert np.hypot(*(cells - (300, 150)).T).max() < 85
    assert overlay.share == pytest.approx(np.pi * 70**2 / (480 * 360), rel=0.2)


@pytest.mark.parametrize("seed", range(1, 4))
def test_strangers_give_next_to_no_evidence(seed):
    assert overlaid(photograph(0), photograph(seed), looks=4).evidence < 10


def test_traits_tell_photographs_from_patterns_and_print():
    photo, mesh, page = (overlaid(each, each) for each in (photograph(0), lattice(0), text_page(0)))
    assert traits.repetition(photo) < 0.3 < 0.8 < traits.repetition(mesh)
    assert traits.drawnness(photo) < 0.55 < 1 < traits.drawnness(page)
    assert traits.blankness(photo) < 0.3 < 0.6 < traits.blankness(page)
    assert traits.shading(page) < 0.05 < 0.2 < traits.shading(overlaid(*[real("chelsea.png")] * 2))


def test_ink_is_lost_only_when_each_page_has_some_of_its_own():
    page = text_page(0)
    rewritten, shortened = page.copy(), page.copy()
    rewritten[480:], shortened[480:] = text_page(1)[480:], 255
    assert traits.lost_ink(overlaid(page, shortened)) < 0.01 < 0.1 < traits.lost_ink(overlaid(page, rewritten))


def test_a_pasted_picture_has_seams_and_a_crop_has_none():
    piece, host = photograph(0)[60:300, 120:360], photograph(1).copy()
    host[60:300, 120:360] = piece
    to_piece, box = np.array([[2, 0, -0.5], [0, 2, -0.25], [0, 0, 1]]), np.array([0.0, 0, 1, 1])
    pasted, cropped = (traits.seams(side(piece), side(whole), to_piece, box) for whole in (host, photograph(0)))
    assert max(cropped) < 0.3 < min(pasted)


@pytest.mark.parametrize("variant", [0, MIRRORED])
def test_colours_speak_for_a_copy_and_not_for_a_stranger(variant):
    query = np.float32([[x, 0.4, 0.012, 0, 0, 0.012] for x in (0.2, 0.4, 0.7)])
    stored = query * np.float32([-1, 1, -1, 1, 1, -1]) + np.float32([1, 0, 0, 0, 0, 0]) if variant else query
    pairs = Pairs(np.zeros(3, int), query, stored, np.full(3, variant), np.ones(3))
    copy, stranger = (
        tone_vote(photograph(0), jpeg(photograph(seed)[:, :: -1 if variant else 1]), pairs) for seed in (0, 1)
    )
    assert (stranger, copy) == (0, pytest.approx(12, abs=1))


def test_a_link_comes_back_from_its_bytes_and_can_be_read_from_either_end():
    here, there = np.random.default_rng(0).random((2, GRID * GRID)) < 0.5
    back = Link.from_bytes(Link(Role.CROP, shift(0.25, 0.5), here, there).to_bytes()).reversed()
    assert (back.role, back.homography.tolist()) == (Role.UNCROPPED, shift(-0.25, -0.5).tolist())
    assert np.array_equal([back.here, back.there], [there, here])
