"""Starting, evidence, cases, and what holds for the whole window."""

import shutil
import sys
from collections import Counter
from itertools import product
from pathlib import Path
from threading import Event
from unittest.mock import patch

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
)

from tiepoint.app.gui.base.theme import Tone
from tiepoint.app.gui.dialogs.case import NewCaseDialog
from tiepoint.app.gui.panels.badges import WARNING
from tiepoint.app.gui.state.warm_up import WarmUp
from tiepoint.engine import Case, sample
from tiepoint.engine.tuning import Pooling, Profile

MARKUP = "<img src=x><b>bold" if sys.platform != "win32" else "bold"


def test_the_demo_opens_with_a_search_on_show(launch):
    user = launch(demo=True)
    assert user.window.windowTitle() == "Sample case – Tiepoint"
    assert set(user.matches(verified=True)) == {path.name for path in sample.ANSWERS[sample.QUERIES[0]]}
    assert len(user.canvas.panes) == 2
    assert user.canvas.regions

    user.press("Ctrl+Shift+O")
    assert user.case.folder.name == "sample-case"
    assert len(user.entries()) == len(sample.QUERIES)


def test_from_an_empty_window_to_an_unplugged_source(launch, tmp_path):
    drive = tmp_path / "drive"
    drive.mkdir()
    shutil.copy(sample.MIRRORED, drive / f"{MARKUP}.jpg")
    (drive / "notes.txt").write_text("not a picture")
    user = launch()
    assert user.window.welcome.isVisible()

    user.drop(sample.QUERIES[0])
    assert user.page.placeholder.title.text() == "Nothing to search in yet"
    user.drop(drive)
    assert user.matches(verified=True) == [f"{MARKUP}.jpg"]
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in user.window.findChildren(QLabel))
    assert "<b>" not in user.page.results.matches.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)

    user.press("Ctrl+1")
    assert user.entries() == ["All sources\n1 picture", "drive\n1 picture  ·  1 not read"]
    user.page.tabs.setCurrentIndex(1)
    user.wait()
    assert [place for place, _ in user.page.unread.rows.items] == [str(Path("drive", "notes.txt"))]

    user.quit()
    drive.rename(tmp_path / "elsewhere")
    user = launch()
    assert user.canvas.panes[1].caption.endswith("(stored thumbnail)")
    user.press("4")
    assert user.canvas.panes
    user.press("1")

    user.press("Ctrl+1")
    user.open_entry("drive")
    with user.choosing(tmp_path / "elsewhere"):
        user.click("Locate…")
    assert user.case.sources()[0].available
    user.press("Ctrl+2")
    assert not user.canvas.panes[1].caption.endswith("(stored thumbnail)")
    user.press("Ctrl+1", "F2")
    user.dialog.findChild(QLineEdit).setText("Exhibit 7")
    user.click("Save")
    assert user.entries()[1].startswith("Exhibit 7\n1 picture")
    user.press("F")
    assert user.inspector.verdict.text() == "Identical"

    user.press("Ctrl+1", "Ctrl+Shift+Del")
    user.click("Remove", user.dialog)
    assert user.entries() == ["All sources\n0 pictures"]
    user.press("Ctrl+2")
    assert "the case now has 0" in user.page.coverage.text.text()
    assert not user.notice


def test_indexing_that_is_paused_or_closed_on_resumes(launch):
    user = launch()
    commands, index = user.window.commands, Case.index

    def index_once_stopped(*arguments, stop, **options):
        stop.wait()
        return index(*arguments, stop=stop, **options)

    with patch.object(Case, "index", index_once_stopped):
        user.drop(sample.ARCHIVE, wait=False)
        user.wait(commands.pause.isEnabled)
        user.press("Ctrl+P")
        assert commands.resume.isEnabled()
        commands.resume.trigger()
        user.quit()

    user = launch()
    user.click("Resume Indexing")
    assert user.case.status().indexed == len(list(sample.ARCHIVE.iterdir()))
    assert not user.window.commands.resume.isEnabled()


def test_indexing_waits_for_the_kernels_so_that_they_are_compiled_once(launch):
    user, compiled, began_compiled = launch(), Event(), []
    with patch.multiple(
        Case, warm_up=lambda *_: compiled.wait(), index=lambda *_, **__: began_compiled.append(compiled.is_set())
    ):
        WarmUp(user.window.session)
        user.drop(sample.ARCHIVE, wait=False)
        user.wait(lambda: user.window.evidence.sources)
        compiled.set()
        user.wait()
    assert began_compiled == [True]


def test_the_evidence_is_filtered_by_name_and_its_tiles_can_grow(user, launch):
    user.press("/")
    user.type("COFFEE")
    user.press("Return")
    assert user.page.tabs.tabText(0) == "Pictures  2"
    user.press("Right")
    assert user.page.gallery.accessibleDescription().startswith("coffee-filter.jpg")

    before = user.page.gallery.visualRect(user.page.gallery.currentIndex()).width()
    user.press("Ctrl+=")
    user.quit()
    gallery = launch().page.gallery
    assert gallery.visualRect(gallery.currentIndex()).width() > 1.3 * before


def test_a_search_of_part_of_the_evidence_says_so_and_is_repeated_on_the_whole(launch):
    user = launch()
    user.drop(sample.ARCHIVE)
    with patch.object(Case, "index", lambda *_, stop, **__: stop.wait()):
        user.drop(sample.CAPTURES, wait=False)
        user.wait(lambda: user.window.evidence.activity.progress)
        user.drop(sample.QUERIES[0], wait=False)
        user.wait(lambda: user.window.searches.search)
        user.press("Ctrl+P")
    assert user.page.headline.text() == "No copy found"
    assert user.page.coverage.text.text().startswith("This search covered 8 pictures")

    user.click("Resume Indexing")
    assert user.entries() == ["astronaut.jpg\n5 verified matches"]
    assert not user.page.coverage.isVisible()


def test_queries_that_predate_new_evidence_say_so_and_are_repeated_together(user, tmp_path):
    (tmp_path / "late").mkdir()
    shutil.copy(sample.QUERIES[3], tmp_path / "late")
    user.drop(tmp_path / "late")
    user.press("Ctrl+2")
    assert all(WARNING in user.page.entries.itemDelegate().tile_at(row).badges for row in range(4))
    user.click("Search Again", user.page.coverage)
    assert "retina.jpg\n1 verified match" in user.entries()
    assert not any(WARNING in user.page.entries.itemDelegate().tile_at(row).badges for row in range(4))


def test_a_new_case_takes_its_details_and_profile_and_the_old_one_is_recent(launch, tmp_path):
    user = launch()
    user.press("Ctrl+N")
    dialog = user.dialog
    dialog.title.setText("Harbour")
    dialog.number.setText("27/114")
    dialog.folder.setText(str(tmp_path))
    assert dialog.problem.isVisible()
    dialog.folder.setText(str(tmp_path / "harbour"))
    dialog.dimensions.choose(32)
    dialog.pooling.choose(Pooling.MAX)
    user.click("Create")
    assert user.case.details().profile == Profile(dimensions=32, pooling=Pooling.MAX)
    assert user.window.windowTitle() == "27/114  ·  Harbour – Tiepoint"
    assert [action.text() for action in user.window.commands.recent.actions()] == [str(tmp_path / "case")]

    user.press("Ctrl+I")
    user.dialog.examiner.setText("Examiner 1")
    user.click("Save")
    assert user.case.details().examiner == "Examiner 1"

    with user.choosing(sample.ARCHIVE):
        user.press("Ctrl+O")
    assert user.notice.startswith("There is no case in")
    user.press("Ctrl+K, 1")
    assert user.case.folder == tmp_path / "case"


def test_a_damaged_case_is_explained_and_another_can_be_made(launch, tmp_path):
    (tmp_path / "case").mkdir()
    (tmp_path / "case" / "catalog.sqlite").write_bytes(b"not a database" * 100)

    def make_another():
        dialog = QApplication.activeModalWidget()
        next(button for button in dialog.buttons.buttons() if button.text() == "New Case…").click()
        new = dialog.findChild(NewCaseDialog)
        new.folder.setText(str(tmp_path / "another"))
        new.accept()

    QTimer.singleShot(0, make_another)
    assert launch().case.folder == tmp_path / "another"


def test_a_case_that_is_open_elsewhere_can_be_searched_but_not_marked(launch, searched_sample, tmp_path):
    with Case(shutil.copytree(searched_sample, tmp_path / "case")):
        user = launch()
        assert "read-only" in user.notice
        user.drop(sample.QUERIES[1])
        assert user.page.headline.text() == "2 verified matches"
        user.press("C")
        assert user.page.results.matches.review(user.page.results.matches.items[0]).mark is None


def test_everything_can_be_reached_by_keyboard_and_fits_a_small_screen(user, launch):
    menus = user.window.menuBar().findChildren(QMenu)
    actions = [action for menu in menus for action in menu.actions() if not (action.isSeparator() or action.menu())]
    assert [action.text() for action in actions if action.shortcut().isEmpty()] == []
    assert max(Counter(keys.toString() for action in actions for keys in action.shortcuts()).values()) == 1

    for page in "1342":
        user.press(f"Ctrl+{page}")
        kinds = (QAbstractButton, QAbstractItemView, QAbstractSlider, QComboBox, QLineEdit)
        controls = [each for kind in kinds for each in user.window.findChildren(kind) if each.isVisible()]
        focusable = [each for each in controls if each.focusPolicy() != Qt.FocusPolicy.NoFocus]
        assert [each for each in focusable if not (each.accessibleName() or each.property("text"))] == []
        assert user.window.minimumSizeHint().width() <= 1280
        assert user.window.minimumSizeHint().height() <= 660

    user.press("B", "T", "Ctrl+K, D")
    user.quit()
    user = launch()
    assert user.canvas.blur
    assert user.page.results.table.isVisible()
    assert user.window.palette().window().color().lightness() < 60


@pytest.mark.parametrize("theme", [0, 1], ids=["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks_for(theme):
    def luminance(tone):
        channels = [value / 255 for value in bytes.fromhex(tone.value[theme][1:])]
        linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    grounds = (Tone.WINDOW, Tone.PANEL, Tone.STAGE, Tone.SELECTED)
    for pair in [*product((Tone.INK, Tone.MUTED), grounds), (Tone.ON_ACCENT, Tone.ACCENT)]:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair
