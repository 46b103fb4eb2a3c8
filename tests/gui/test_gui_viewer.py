import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tiepoint.app.gui.viewer.aligned_canvas import AlignedCanvas, Layers, View
from tiepoint.app.gui.viewer.alignment import align
from tiepoint.app.gui.viewer.canvas import Canvas
from tiepoint.app.gui.viewer.geometry import magnification, project
from tiepoint.app.gui.viewer.images import Shown
from tiepoint.app.gui.viewer.pane import Pane
from tiepoint.engine.proof import Region

SIZE, HALF = (400, 300), (200, 150)
MIRROR_AND_HALVE = np.array([[-0.5, 0, 199.25], [0, 0.5, -0.25], [0, 0, 1]])


def texture():
    return cv2.resize(np.random.default_rng(0).integers(0, 200, (30, 40, 3), np.uint8), SIZE)


def region(homography=MIRROR_AND_HALVE):
    outline = np.float32([[0, 0], [399, 0], [399, 299], [0, 299]])
    points = np.zeros((0, 4), np.float32)
    return Region(homography, points, points, outline, project(homography, outline), 1.0)


def flat(level, size=SIZE):
    return Shown.of(np.full((size[1], size[0], 3), level, np.uint8), size)


def glowing(difference):
    return np.ptp(difference, axis=2) > 40


@pytest.fixture
def canvas(qtbot):
    canvas = Canvas("Pictures")
    qtbot.addWidget(canvas)
    canvas.resize(836, 400)  # which shows the first picture at 100%
    canvas.show_panes([Pane(flat(0), ""), Pane(flat(0, HALF), "")])
    canvas.regions = [region()]
    canvas.show()
    return canvas


def test_magnification_is_that_of_a_small_square():
    homography, point = np.array([[2, 0.3, 5], [0.1, 1, 7], [1e-3, 2e-3, 1]]), np.array([40.0, 90.0])
    origin, across, down = project(homography, point + np.array([[0, 0], [1e-4, 0], [0, 1e-4]]))
    area = abs(np.linalg.det([across - origin, down - origin]))
    assert magnification(homography, point) == pytest.approx(np.sqrt(area) / 1e-4, rel=1e-4)


@pytest.mark.parametrize("leader", [0, 1])
def test_zooming_either_picture_brings_the_other_to_the_same_spot(canvas, leader):
    pane = canvas.panes[leader]
    pointer = pane.frame.center() + QPointF(60, -40)
    under_pointer = pane.to_picture(pointer)
    keys = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    wheel = QWheelEvent(pointer, pointer, QPoint(), QPoint(0, 600), *keys, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(canvas, wheel)

    query, match = canvas.panes
    centres = [pane.to_picture(pane.frame.center()) for pane in canvas.panes]
    assert pane.to_picture(pointer) == pytest.approx(under_pointer)
    assert project(MIRROR_AND_HALVE, centres[0]) == pytest.approx(centres[1])
    assert match.scale == pytest.approx(2 * query.scale)
    assert not query.fitted


def test_a_box_is_given_in_the_pixels_of_the_picture_and_stays_inside_it(canvas, qtbot):
    canvas.takes_boxes = True
    corner = canvas.panes[0].bounds.topLeft().toPoint()
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=corner + QPoint(100, 50))
    with qtbot.waitSignal(canvas.boxed) as boxed:
        QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=corner + QPoint(600, 200))
    assert list(boxed.args[0]) == [100, 50, 300, 150]


def test_the_wipe_shows_the_query_left_of_the_divider_and_the_match_right_of_it(qtbot):
    canvas = AlignedCanvas()
    qtbot.addWidget(canvas)
    canvas.resize(424, 336)
    canvas.show_layers(Layers(flat(10), flat(200), flat(99), ("Query", "Match")), View.WIPE)
    QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=QPoint(112, 150))
    shown = canvas.grab().toImage()
    assert [shown.pixelColor(x, 250).red() for x in (100, 125)] == [10, 200]


def test_the_blink_shows_each_in_turn(qtbot):
    canvas = AlignedCanvas()
    qtbot.addWidget(canvas)
    canvas.show_layers(Layers(flat(10), flat(200), flat(99), ("Query", "Match")), View.BLINK)
    canvas.show()
    seen = set()
    qtbot.waitUntil(lambda: seen.add(canvas.grab().toImage().pixelColor(canvas.rect().center()).red()) or len(seen) > 1)
    assert seen == {10, 200}


@pytest.mark.parametrize("tone", [lambda rgb: rgb + 40, lambda rgb: 255 - rgb, lambda rgb: rgb[..., [1, 1, 1]]])
def test_the_difference_shows_an_edit_and_not_a_change_of_tone(tone):
    edited = texture()
    edited[100:160, 40:120] = 255 - 40
    match = cv2.resize(tone(edited)[:, ::-1], HALF, interpolation=cv2.INTER_AREA)
    changed = glowing(align(texture(), SIZE, match, HALF, region()).difference)
    assert changed[100:160, 40:120].mean() > 0.9
    changed[90:170, 30:130] = False
    assert changed.mean() < 0.001


def test_a_crop_is_aligned_with_just_its_part_of_the_query():
    shift = np.array([[1.0, 0, -100], [0, 1, -50], [0, 0, 1]])
    outline, points = np.float32([[110, 60], [290, 60], [290, 190]]), np.zeros((0, 4), np.float32)
    crop = texture()[50:200, 100:300]
    aligned = align(texture(), SIZE, crop, HALF, Region(shift, points, points, outline, outline - (100, 50), 1.0))
    assert np.array_equal(aligned.query, crop)
    assert np.array_equal(aligned.match, crop)


def test_a_thumbnail_aligns_as_its_full_picture_would():
    thumbnail = cv2.resize(texture(), HALF, interpolation=cv2.INTER_AREA)
    aligned = align(texture(), SIZE, thumbnail, SIZE, region(np.eye(3)))
    assert cv2.absdiff(aligned.query, aligned.match)[2:-2, 2:-2].mean() < 2
    assert not glowing(aligned.difference).any()


@pytest.mark.parametrize(("size", "stacked"), [((900, 400), False), ((400, 900), True)])
def test_a_pair_is_laid_out_whichever_way_shows_it_larger(canvas, size, stacked):
    canvas.resize(*size)
    first, second = canvas.panes
    assert (first.frame.bottom() < second.frame.top()) == stacked
    assert (first.frame.right() < second.frame.left()) != stacked
