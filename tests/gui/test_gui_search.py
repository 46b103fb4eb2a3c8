"""Queries, results, comparison, tuning and review, on the sample."""

import re
import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest

from tiepoint.app.gui.drops import Parcel
from tiepoint.app.gui.viewer.overlays import Overlay
from tiepoint.engine import sample
from tiepoint.engine.results import Mark, Review
from tiepoint.engine.tuning import Method, Tuning

ASTRONAUT, CAT, COFFEE, RETINA = sample.QUERIES
ASTRONAUTS = sorted(path.name for path in sample.ANSWERS[ASTRONAUT])


def sharpness(widget):
    grey = widget.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    pixels = np.asarray(grey.constBits()).reshape(grey.height(), -1)[:, : grey.width()].astype(int)
    return (np.abs(np.diff(pixels)) > 20).sum()


def test_a_match_is_shown_with_its_proof_its_facts_and_its_cues(user):
    assert sorted(user.matches(verified=True)) == ASTRONAUTS
    assert user.page.headline.text() == "5 verified matches"

    user.select(sample.MIRRORED.name)
    assert user.inspector.verdict.text() == "Copy"
    assert re.fullmatch(r"Mirrored.* \d+ tie points", user.inspector.sentence.text())
    facts = {fact.name: fact for fact in user.inspector.facts.facts.items}
    assert facts["Path"].second == str(sample.MIRRORED)
    assert facts["SHA-256"].differs
    assert sum(user.inspector.cues.cues.values()) == pytest.approx(user.page.focus.match.score)
    assert [pane.picture.pixels.shape[1::-1] for pane in user.canvas.panes] == [
        Image.open(path).size for path in (ASTRONAUT, sample.MIRRORED)
    ]

    user.open_entry(COFFEE.name)
    user.select("coffee.jpg")
    assert len(user.page.focus.match.picture.locations) == 2

    user.open_entry(RETINA.name)
    assert user.page.headline.text() == "No copy found"
    user.page.gallery.setFocus()
    assert user.page.focus.match is None  # a merely similar picture is not shown unasked


def test_every_view_and_overlay_changes_what_is_seen_and_the_view_can_be_saved(user, tmp_path):
    seen = [user.canvas.grab().toImage()]
    for key in ("I", "O", "P", "+", "2", "3", "4"):
        user.press(key)
        seen.append(user.canvas.grab().toImage())
    assert all(one != other for place, one in enumerate(seen) for other in seen[:place])
    assert user.inspector.stage.pair.overlays == Overlay.KEYPOINTS

    with user.choosing(tmp_path / "view.png"):
        user.press("Ctrl+S")
    assert Image.open(tmp_path / "view.png").width == user.canvas.width()
    with user.choosing(sample.ARCHIVE / "view.png"):
        user.press("Ctrl+S")
    assert "evidence" in user.notice
    assert not (sample.ARCHIVE / "view.png").exists()

    user.press("1", "P", "0")
    before = sharpness(user.canvas)
    user.press("B")
    assert sharpness(user.canvas) < before / 5
    assert user.page.context.thumbnails.image(user.page.focus.subject, 1000).width() < 100


def test_queries_come_as_files_folders_bytes_and_pastes_but_never_as_links(user, tmp_path):
    (tmp_path / "queries").mkdir()
    Image.new("RGB", (300, 200), "blue").save(tmp_path / "queries" / "blank.png")
    (tmp_path / "queries" / "notes.txt").write_text("not a picture")
    assert user.drop(tmp_path / "queries", at=(60, 400)) == Qt.DropAction.CopyAction
    assert user.entries()[4:] == ["blank.png\nToo little detail to test", "notes.txt\nCould not be read"]
    assert len(user.case.sources()) == 2

    from_browser = QMimeData()
    from_browser.setUrls([QUrl("https://pictures.invalid/cat.jpg")])
    user.drop(data=from_browser)
    assert "never fetched" in user.notice
    from_browser.setData("application/octet-stream", CAT.read_bytes())  # as Chromium offers it
    user.drop(data=from_browser)
    assert user.entries()[6:] == ["cat.jpg\n2 verified matches"]
    assert not user.notice

    QGuiApplication.clipboard().setImage(QImage(str(ASTRONAUT)))
    user.press("Ctrl+V")
    assert sorted(user.matches(verified=True)) == ASTRONAUTS

    user.press("Ctrl+Del")
    user.click("Remove", user.dialog)
    assert len(user.entries()) == 7
    assert len(user.case.searches()) == 6


@pytest.mark.parametrize(
    ("kind", "offered", "taken"),
    [
        ("image/jpeg", b"picture", b"picture"),
        ('application/x-qt-windows-mime;value="FileContents"', b"picture", b"picture"),
        ('application/x-qt-windows-mime;value="FileContents"', b"[InternetShortcut]\r\nURL=x", b""),
        ("text/html", b"<img src=x>", b""),
    ],
)
def test_only_the_bytes_of_a_picture_are_taken_from_a_browser(kind, offered, taken):
    data = QMimeData()
    data.setData(kind, offered)
    assert Parcel.of(data) == Parcel(picture=taken)


def test_enlarged_pictures_fill_the_window_and_the_review_goes_on(user):
    before = user.canvas.size()
    user.press("E")
    assert user.canvas.width() > 0.95 * user.window.width()
    assert user.canvas.height() > 1.3 * before.height()
    user.press("C", "Right")
    assert user.page.gallery.row == 2
    assert user.entries()[-1] == "astronaut.jpg\n5 verified  ·  1 marked"
    user.press("Esc")
    assert user.canvas.size() == before


def test_a_picture_named_at_the_launch_is_searched_for(launch, searched_sample, tmp_path):
    user = launch(None, shutil.copytree(searched_sample, tmp_path / "case"), sample.MIRRORED)
    assert user.inspector.verdict.text() == "Identical"


def test_a_box_searches_for_that_region_alone(user):
    user.select("astronaut-splice")
    outline = user.inspector.comparison.regions[0].query_outline
    corners = np.array([outline.min(axis=0), outline.max(axis=0)])
    user.box(corners)

    x, y, width, height = user.window.searches.search.region
    assert np.array([[x, y], [x + width, y + height]]) == pytest.approx(corners, abs=3)
    assert user.entries()[-1].startswith("Region of astronaut.jpg")
    assert "astronaut-splice.jpg" in user.matches(verified=True)

    user.press("+", "+", "+", "Shift+F")
    x, y, width, height = user.window.searches.search.region
    assert (x + width / 2, y + height / 2, width) == pytest.approx((256, 256, 250), abs=30)


def test_sliders_reorder_the_similar_and_keep_the_verified(user, launch):
    tuning, before = user.page.tuning, user.matches()
    user.press("+")
    for slider, key in zip(tuning.sliders.values(), ("Home", "End", "Home"), strict=True):
        QTest.keyClick(slider, getattr(Qt.Key, f"Key_{key}"))
    user.wait()
    assert user.matches() != before
    assert sorted(user.matches(verified=True)) == ASTRONAUTS
    assert not user.canvas.panes[0].fitted
    assert tuning.preset.currentText() == "Custom"

    tuning.method.choose(Method.MULTICUE)
    user.wait()
    assert user.page.headline.text() == "Ranked by likeness only"
    assert not tuning.sliders["global_weight"].isEnabled()
    user.select(sample.MIRRORED.name)
    assert user.inspector.verdict.text() == "Copy"
    assert len(user.canvas.regions[0].query_points) > 20

    user.quit()
    user = launch()
    assert user.case.searches()[-1].tuning == Tuning(Method.MULTICUE, 0, 1, 1)
    assert user.page.tuning.method.value is Method.COMBINED


def test_review_by_keyboard_is_stored_filtered_and_undone(user):
    first, second, third = user.page.results.matches.items[:3]
    query = user.window.searches.search
    user.press("N")
    user.type("<b>seen</b> in x")
    user.press("Return", "C", "X", "U")
    assert user.page.gallery.row == 3
    assert [user.case.review(query, match.picture) for match in (first, second, third)] == [
        Review(Mark.CONFIRMED, "<b>seen</b> in x"),
        Review(Mark.REJECTED),
        Review(Mark.UNSURE),
    ]

    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.page.gallery.row == 1
    assert user.case.review(query, second.picture) == Review()
    user.press("Ctrl+Shift+Z")
    assert user.inspector.review.buttons[Mark.REJECTED].isChecked()
    assert user.inspector.verdict.text() == "Copy"

    user.press("C", "C", "C", "C")  # to the end of the last query
    assert user.window.searches.search.id == query.id
    user.open_entry(COFFEE.name)
    user.press("U", "U")
    assert "coffee.jpg\n2 verified  ·  all marked" in user.entries()
    assert user.window.searches.search.query.name == str(CAT)
    user.press("Ctrl+Z")
    assert (user.window.searches.search.query.name, user.page.gallery.row) == (str(COFFEE), 1)
    user.press(*["Ctrl+Z"] * 5)

    results = user.page.results
    results.mark.choose(frozenset({Mark.CONFIRMED}))
    assert [match.picture for match in results.matches.items] == [first.picture]
    results.mark.setCurrentIndex(0)
    results.source.setCurrentText(sample.ARCHIVE.name)
    assert set(user.matches()) <= {path.name for path in sample.ARCHIVE.iterdir()}
    results.source.setCurrentIndex(0)
    results.relation.setCurrentText("Verified")
    user.press("T")
    results.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    assert user.matches() == ASTRONAUTS[::-1]


def test_a_note_being_typed_is_kept_when_the_window_closes(user, launch):
    user.press("N")
    user.type("half a thought")
    user.quit()
    assert launch().inspector.review.note.text() == "half a thought"
