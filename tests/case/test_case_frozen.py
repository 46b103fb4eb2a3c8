"""A case of format version 1, kept as it was made. Every release must open it whole, whatever its codebooks."""

import re
import shutil
import tarfile
from pathlib import Path

import pytest
from evidence_kit import answer, crop_of, unread, verified

from tiepoint.engine import Case
from tiepoint.engine.errors import CaseError
from tiepoint.engine.hashlists import flagging
from tiepoint.engine.results import Mark, Review, Status
from tiepoint.engine.store import renewal

FROZEN = Path(__file__).parent / "frozen" / "version-1.tar.xz"
STATUS = Status(files=4, indexed=3, waiting=0, pictures=3, unread_parts=1)


@pytest.fixture
def case(tmp_path, shared_workers):
    with tarfile.open(FROZEN) as frozen:
        frozen.extractall(tmp_path, filter="data")
    with Case(tmp_path / "case") as opened:
        for source in opened.sources():
            opened.relocate_source(source.id, tmp_path / source.name)
        yield opened


@pytest.fixture
def other_codebooks(monkeypatch):
    return lambda: monkeypatch.setattr(renewal, "codebook_hash", lambda: "0" * 64)


def grouped(groups):
    return [sorted(each.picture.locations[0].path.name for each in group.members) for group in groups]


def check_the_record(case):
    assert (case.details().title, case.details().examiner) == ("Frozen", "The examiner")
    search = case.stored_search(1)
    assert (search.query.name, verified(search), len(search.matches)) == ("query.jpg", ["1.jpg"], 2)
    best = search.matches[0]
    assert best.review == Review(Mark.CONFIRMED, "The same shapes.")
    assert best.proof.regions[0].homography[:2, 2] == pytest.approx([20, 10], abs=1)
    assert (case.thumbnail(best.picture)[:2], case.pixels(search).shape) == (b"\xff\xd8", (160, 200, 3))
    assert [clones.picture.sha256 for clones in case.stored_clones()] == [best.picture.sha256]
    assert [(file.path.name, file.hit.label) for file in flagging.flagged_files(case)] == [("1.jpg", "listed.jpg")]
    assert [entry.action for entry in case.log()][8:14] == [
        *("searched", "reviewed", "grouped", "clones_sought", "list_imported", "exported")
    ]


def check_whole(case):
    check_the_record(case)
    assert [source.name for source in case.sources()] == ["originals", "captures"]
    assert (case.status(), unread(case)) == (STATUS, {"notes.txt": "not a picture or a container"})
    assert grouped(case.groups()) == [["0.jpg", "backup.zip"]]
    assert case.verify(case.folder.parent / "report.json").problems == []
    assert "The same shapes." in case.report(case.folder.parent / "today.html").read_text("utf-8")


def test_it_opens_whole_and_is_searched_and_verified(case):
    check_whole(case)

    assert case.index(jobs=1) == STATUS  # reads nothing, unless the codebooks have changed
    assert verified(case.search(case.searches()[0], keep=False)) == ["1.jpg"]
    assert verified(case.search(crop_of(0))) == ["0.jpg", "backup.zip"]
    assert case.verify().problems == []


def test_it_names_no_computer():
    with tarfile.open(FROZEN) as frozen:
        content = b"".join(frozen.extractfile(name).read() for name in ("case/catalog.sqlite", "report.json"))
    paths = set(re.findall(rb'"(?:root|path)": "([^"]*)"', content))
    assert {path.split(b"/")[0] for path in paths} == {b"originals", b"captures", b"notable.md5", b"report.json"}


def test_with_other_codebooks_it_is_whole_and_searched_only_once_indexed_again(case, other_codebooks, readings):
    with Case(case.folder.with_name("fresh")) as fresh:
        fresh.index(*(source.path for source in case.sources()), jobs=1)
        expected, search = answer(fresh, crop_of(0)), case.stored_search(1)
    case.close()
    other_codebooks()
    readings.clear()

    with Case(case.folder) as case:
        check_whole(case)
        for seek in (
            lambda: case.search(search),
            lambda: case.prove(search, search.matches[0].picture),
            case.find_groups,
        ):
            with pytest.raises(CaseError, match=r"other codebooks.*Index it again"):
                seek()

        case.index(case.sources()[0].path, jobs=1)

        assert readings == {"0.jpg": 1, "1.jpg": 1, "backup.zip": 1}
        assert (case.details().codebook_hash, answer(case, crop_of(0))) == ("0" * 64, expected)
        case.find_groups(jobs=1)
        check_whole(case)
        assert "1 search ran with other codebooks" in (case.folder.parent / "today.html").read_text("utf-8")


def test_with_other_codebooks_an_unplugged_source_waits_and_keeps_its_record(case, other_codebooks, tmp_path):
    other_codebooks()
    shutil.move(tmp_path / "originals", tmp_path / "away")

    assert case.index(jobs=1).waiting == 2
    check_the_record(case)
    partial = case.search(crop_of(0))
    assert (verified(partial), partial.coverage.pictures, partial.coverage.waiting) == (["backup.zip"], 1, 2)

    shutil.move(tmp_path / "away", tmp_path / "originals")
    assert case.index(jobs=1) == STATUS
    assert verified(case.search(crop_of(0))) == ["0.jpg", "backup.zip"]
    assert case.verify().problems == []


def test_with_other_codebooks_a_source_can_still_be_erased(case, other_codebooks):
    other_codebooks()
    case.remove_source(2)
    assert (case.status().pictures, list(case.folder.glob("segments/*"))) == (2, [])
    check_the_record(case)
