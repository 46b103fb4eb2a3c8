"""Three people's work from start to finish, through the window alone, on pictures made from the sample's."""

import csv
import hashlib
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageOps

from tiepoint.app.gui.state.subjects import title
from tiepoint.engine import sample
from tiepoint.engine.results import Mark


def photo(name):
    return Image.open(sample.ARCHIVE / f"{name}.jpg").convert("RGB")


def folder_of(folder, pictures):
    folder.mkdir(exist_ok=True)
    for name, picture in pictures.items():
        picture.save(folder / name)
    return folder


def cropped(picture, share):
    return picture.crop((round(share * picture.width), 0, picture.width, round((1 - share) * picture.height)))


def figure(*panels):
    sheet = Image.new("RGB", (410 * len(panels) + 10, 320), "white")
    for place, panel in enumerate(panels):
        sheet.paste(ImageOps.fit(panel, (400, 300)), (10 + 410 * place, 10))
    return sheet


def three_drives(root):
    formats = folder_of(root / "formats", {"coffee.webp": photo("coffee"), "coins.tiff": photo("coins")})
    with zipfile.ZipFile(formats / "packed.zip", "w") as packed:
        packed.write(sample.ARCHIVE / "cameraman.jpg", "cameraman.dat")
    (formats / "broken.png").write_bytes(b"\x89PNG\r\n\x1a\n and no more")
    phone = folder_of(root / "phone", {"cat.jpg": photo("cat"), "cat-mirrored.png": ImageOps.mirror(photo("cat"))})
    return phone, folder_of(root / "laptop", {"rocket.jpg": photo("rocket"), "bricks.jpg": photo("bricks")}), formats


def forty_queries(folder):
    """Four crops of the evidence, and then plain colours, which are quick to search for."""
    wanted = ("cat", "coffee", "coins", "cameraman")
    crops = {f"{number}-{name}.jpg": cropped(photo(name), 0.2) for number, name in enumerate(wanted)}
    plain = {f"plain-{number}.png": Image.new("RGB", (64, 48), (7 * number, 90, 160)) for number in range(36)}
    return folder_of(folder, crops | plain)


def test_an_examiner_works_a_case_from_the_self_test_to_its_repetition(launch, tmp_path):
    phone, laptop, formats = three_drives(tmp_path)
    user = launch()
    user.press("Ctrl+Shift+T")
    assert user.dialog.outcome.title == "The self-test passed"
    with user.choosing(tmp_path / "validation.html"):
        user.click("Save the Record…")
    assert user.finish_task().good
    assert "Tiepoint" in (tmp_path / "validation.html").read_text(encoding="utf-8")
    user.finish_task()

    user.press("Ctrl+N")
    user.dialog.title.setText("Harbour")
    user.dialog.folder.setText(str(tmp_path / "harbour"))
    user.click("Create")
    user.drop(phone, laptop, formats)
    assert "formats\n3 pictures  ·  1 not read" in user.entries()

    user.press("Ctrl+Shift+H")
    for flag, file in (("Notable", phone / "cat-mirrored.png"), ("Known", laptop / "bricks.jpg")):
        (tmp_path / flag).write_text(f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n")
        with user.choosing(tmp_path / flag):
            user.click(f"Import as {flag}…")
        assert user.finish_task().text == f"{flag} flags 1 file as {flag.lower()}."
    assert len(user.dialog.files.items) == 2
    user.click("Close")

    user.drop(*sorted(forty_queries(tmp_path / "queries").iterdir()))
    assert len(user.entries()) == 40
    user.pick(user.page.queries.filter, "With verified matches  (4)")
    assert len(user.entries()) == 4
    assert "bricks.jpg" in user.matches()
    user.press("H", "B")
    assert "bricks.jpg" not in user.matches()
    user.select("cat-mirrored")
    assert any(fact.second == "Notable" for fact in user.inspector.facts.facts.items)
    user.press("Home", "C", "C", "X", "U", "C")
    assert user.canvas.blur
    assert all(entry.endswith("all marked") for entry in user.entries())

    user.open_entry("0-cat")
    user.box([(40, 40), (280, 220)])
    assert user.page.headline.text() == "2 verified matches for the region"

    user.quit()
    phone.rename(tmp_path / "drawer")
    user = launch(tmp_path / "harbour")
    assert len(user.entries()) == 41
    assert user.inspector.review.buttons[Mark.CONFIRMED].isChecked()
    assert user.canvas.blur
    assert user.canvas.panes[1].caption.endswith("(stored thumbnail)")
    user.press("Ctrl+Shift+V")
    assert [what for what, _ in user.finish_task().rows] == [str(phone)]
    (tmp_path / "drawer").rename(phone)
    user.press("Ctrl+Shift+V")
    assert user.finish_task().title == "The case is intact"

    assert user.export(tmp_path / "report.pdf", "Those you confirmed").good
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert not user.export(laptop / "report.html").good
    assert user.export(tmp_path / "report.json").good
    with user.choosing(tmp_path / "report.json"):
        user.press("Ctrl+Shift+E")
    assert user.finish_task().title == "The results are the same"
    user.press("Ctrl+L")
    assert {"Searched", "Reviewed", "Exported", "Verified", "Repeated"} <= {row[3] for row in user.finish_task().rows}


def test_an_investigator_groups_captures_with_originals(launch, tmp_path):
    originals = folder_of(tmp_path / "originals", {f"{name}.jpg": photo(name) for name in ("cat", "coins", "coffee")})
    edits = {f"{name}-crop.jpg": cropped(photo(name), 0.25) for name in ("cat", "coins")}
    captures = folder_of(tmp_path / "captures", edits)
    for file in (sample.MIRRORED, sample.QUERIES[0]):  # copies of each other, but of no original
        shutil.copy(file, captures)
    user = launch()
    user.drop(originals, captures)
    user.press("Ctrl+G")
    assert len(user.entries()) == 3
    user.pick(user.page.first, "Between originals")
    assert len(user.entries()) == 2

    user.open_entry("coins")
    assert user.matches() == ["coins.jpg", "coins-crop.jpg"]
    assert user.page.gallery.accessibleDescription() == "coins-crop.jpg\nCrop of coins.jpg · captures"
    assert "of the reference" in user.inspector.sentence.text()
    user.press("X")
    user.open_entry("cat")
    user.press("C")
    folder_of(captures, {"coffee-grey.jpg": ImageOps.grayscale(photo("coffee"))})
    user.press("F5")
    assert sorted(entry[:3] for entry in user.entries()) == ["cat", "cof"]

    for report in (tmp_path / "confirmed.html", tmp_path / "confirmed.csv"):
        assert user.export(report, "Those you confirmed").good
        exported = report.read_text(encoding="utf-8")
        assert [name in exported for name in ("cat-crop.jpg", "coins-crop.jpg", "coffee-grey.jpg")] == [1, 0, 0]


def test_an_analyst_finds_a_mirrored_panel_and_a_cloned_patch_with_their_pages(launch, tmp_path):
    (papers := tmp_path / "papers").mkdir()
    for name, pages in {
        "first.pdf": [photo("rocket"), figure(photo("coins"), photo("cat"))],
        "second.pdf": [figure(ImageOps.mirror(photo("cat")), photo("coffee")), Image.open(sample.CLONED)],
    }.items():
        pages[0].save(papers / name, save_all=True, append_images=pages[1:], quality=92)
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

    assert user.export(tmp_path / "report.csv").good
    with (tmp_path / "report.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {"page 1/image 1", "page 2/image 1"} <= {cell for row in csv.reader(file) for cell in row}
