"""Three people's work from start to finish, through the window alone."""

import csv
import hashlib
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from tiepoint.app.gui.state.subjects import title
from tiepoint.engine import sample


def rows_of(report):
    with report.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_an_examiner_flags_reviews_verifies_reports_and_repeats(launch, tmp_path):
    drives = [shutil.copytree(folder, tmp_path / folder.name) for folder in sample.FOLDERS]
    user = launch()
    user.drop(*drives)
    user.press("Ctrl+Shift+H")
    for flag, file in (("Notable", sample.MIRRORED), ("Known", sample.CAPTURES / "astronaut-crop.jpg")):
        (tmp_path / flag).write_text(f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n")
        with user.choosing(tmp_path / flag):
            user.click(f"Import as {flag}…")
        assert user.finish_task().text == f"{flag} flags 1 file as {flag.lower()}."
    assert len(user.dialog.files.items) == 2
    user.click("Close")

    user.drop(*sample.QUERIES[:2])
    user.press("H", "B")
    assert "astronaut-crop.jpg" not in user.matches()
    user.select(sample.MIRRORED.name)
    assert any(fact.second.startswith("Notable") for fact in user.inspector.facts.facts.items)
    user.press("C")

    assert user.export(tmp_path / "report.pdf", "Those you confirmed").good
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert user.export(tmp_path / "report.json").good
    assert not user.export(drives[0] / "report.html").good
    with user.choosing(tmp_path / "report.json"):
        user.press("Ctrl+Shift+E")
    assert user.finish_task().title == "The results are the same"

    user.press("Ctrl+Shift+V")
    assert user.finish_task().title == "The case is intact"
    (drives[0] / "cat.jpg").write_bytes(b"changed")
    user.press("Ctrl+Shift+V")
    assert [what for what, _ in user.finish_task().rows] == [str(drives[0] / "cat.jpg")]
    user.press("Ctrl+L")
    assert {"Searched", "Reviewed", "Exported", "Verified"} <= {row[3] for row in user.finish_task().rows}


def test_the_self_test_passes_and_can_be_filed(launch, tmp_path):
    user = launch()
    user.press("Ctrl+Shift+T")
    assert user.dialog.outcome.title == "The self-test passed"
    with user.choosing(tmp_path / "validation.html"):
        user.click("Save the Record…")
    assert "Tiepoint" in (tmp_path / "validation.html").read_text(encoding="utf-8")


def test_an_investigator_groups_captures_with_originals(launch, tmp_path):
    originals, captures = tmp_path / "originals", tmp_path / "captures"
    for folder, files in (
        (originals, [sample.ARCHIVE / name for name in ("cat.jpg", "rocket.jpg", "coffee.jpg")]),
        (captures, [sample.CAPTURES / name for name in ("cat-meme.jpg", "rocket-crop.jpg")]),
        (captures, [sample.MIRRORED, sample.QUERIES[0]]),  # copies of each other, but of no original
    ):
        folder.mkdir(exist_ok=True)
        for file in files:
            shutil.copy(file, folder)
    user = launch()
    user.drop(originals, captures)
    user.press("Ctrl+G")
    assert len(user.entries()) == 3
    user.page.first.setCurrentText("Between originals")
    user.wait()
    assert len(user.entries()) == 2

    user.open_entry("rocket")
    assert sorted(user.matches()) == ["rocket-crop.jpg", "rocket.jpg"]
    assert user.canvas.regions
    user.press("X")
    user.open_entry("cat")
    user.press("C")
    shutil.copy(sample.CAPTURES / "coffee-filter.jpg", captures)
    user.press("F5")
    assert sorted(entry[:3] for entry in user.entries()) == ["cat", "cof"]

    assert user.export(tmp_path / "confirmed.csv", "Those you confirmed").good
    exported = str(rows_of(tmp_path / "confirmed.csv"))
    assert "cat-meme.jpg" in exported
    assert "coffee" not in exported


def test_an_analyst_finds_a_reused_figure_and_a_cloned_patch_with_their_pages(launch, tmp_path):
    papers = tmp_path / "papers"
    papers.mkdir()
    figure, other = (Image.open(sample.ARCHIVE / name) for name in ("cat.jpg", "rocket.jpg"))
    other.save(papers / "first.pdf", save_all=True, append_images=[figure], quality=92)
    ImageOps.mirror(figure).save(
        papers / "second.pdf", save_all=True, append_images=[Image.open(sample.CLONED)], quality=92
    )
    user = launch()
    user.drop(papers)

    user.press("Ctrl+G")
    assert sorted(user.matches()) == ["first.pdf > page 2/image 1", "second.pdf > page 1/image 1"]
    assert user.inspector.sentence.text().startswith("Mirrored")

    user.press("Shift+L")
    assert user.page.headline.text() == "Clones in 1 of 4 tested"
    assert title(user.page.focus.subject) == "second.pdf > page 2/image 1"
    [region] = user.canvas.regions
    centres = sorted(outline.mean(axis=0).tolist() for outline in (region.query_outline, region.match_outline))
    assert centres == pytest.approx(np.array(sample.CLONE_CENTRES), abs=40)

    assert user.export(tmp_path / "report.html").good
    assert "page 2/image 1" in (tmp_path / "report.html").read_text(encoding="utf-8")
