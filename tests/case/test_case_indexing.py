"""Every file is accounted for, once, and read again only when it has changed."""

import hashlib
import os
import sys
import threading
from pathlib import Path

import pytest
from evidence_kit import answer, archive, crop_of, drawing, encoded, fill, jpeg, state_of, unread, verified

from tiepoint.engine import Case
from tiepoint.engine.errors import CaseError, SettingError
from tiepoint.engine.evidence import reasons
from tiepoint.engine.evidence.walk import Entry, walk
from tiepoint.engine.indexing import batches, indexer, scanning
from tiepoint.engine.results import Status
from tiepoint.engine.store import files, segments

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such files")


def test_files_members_and_frames_are_told_apart(empty_case, tmp_path):
    pages = encoded(drawing(5), "TIFF", save_all=True, append_images=[drawing(6)])
    packed = archive({"in/0.jpg": jpeg(0), "notes.txt": b"words"})
    folder = fill(tmp_path / "e", {"0.jpg": jpeg(0), "a.zip": packed, "b.txt": b"words", "pages.tif": pages})
    before = state_of(folder)

    assert empty_case.index(folder, jobs=1) == Status(files=4, indexed=3, waiting=0, pictures=3, unread_parts=1)

    photo, first_page, second_page = empty_case.pictures(empty_case.picture_ids())
    assert [(place.path.name, place.member) for place in photo.locations] == [("0.jpg", ""), ("a.zip", "in/0.jpg")]
    assert (photo.md5, photo.sha1) == (hashlib.md5(jpeg(0)).hexdigest(), hashlib.sha1(jpeg(0)).hexdigest())
    assert photo.locations[1].file_sha256 == hashlib.sha256(packed).hexdigest()
    assert (first_page.sha256, first_page.frame, second_page.frame) == (second_page.sha256, 0, 1)
    assert unread(empty_case) == {"b.txt": reasons.NOT_A_PICTURE}
    assert [(part.path.name, part.member) for part in empty_case.unread_parts()] == [("a.zip", "notes.txt")]
    assert [file.sha256 is None for file in empty_case.files()] == [False, False, True, False]
    assert state_of(folder) == before


def test_unreadable_files_between_pairs_disturb_nothing(empty_case, tmp_path):
    broken = {"b.jpg": jpeg(9)[:40], "d.jpg": b"", "f.zip": archive({"a.txt": b"words"})}
    empty_case.index(fill(tmp_path / "e", {"a.jpg": jpeg(0), "c.jpg": jpeg(1), "e.jpg": jpeg(2)} | broken), jobs=1)

    assert unread(empty_case).keys() == broken.keys()
    assert [verified(empty_case.search(crop_of(seed))) for seed in range(3)] == [["a.jpg"], ["c.jpg"], ["e.jpg"]]


def test_a_rescan_reads_only_what_is_new_or_changed(indexed, evidence, readings):
    indexed.index(evidence)
    assert readings == {}

    (evidence / "0.jpg").unlink()
    os.utime(evidence / "2.jpg", (1, 1))
    fill(evidence, {"1.jpg": jpeg(11), "new.jpg": jpeg(12), "twin.jpg": jpeg(3)})
    status = indexed.index(jobs=1)

    assert readings == {"1.jpg": 1, "2.jpg": 0, "new.jpg": 1, "twin.jpg": 0}
    assert (status.files, status.pictures) == (5, 4)
    found = [verified(indexed.search(crop_of(seed))) for seed in (0, 1, 11, 3)]
    assert found == [[], [], ["1.jpg"], ["3.jpg", "twin.jpg"]]


def test_many_copies_and_empty_files_make_one_stack(empty_case, tmp_path, readings, monkeypatch):
    monkeypatch.setattr(files, "PAGE", 70)
    monkeypatch.setattr(scanning, "STRIDE", 90)
    icon = jpeg(0)
    folder = fill(tmp_path / "e", {f"{n}.jpg": icon for n in range(500)} | {f"{n}.txt": b"" for n in range(2000)})

    status = empty_case.index(folder, jobs=1)

    assert (status.files, status.indexed, status.pictures, len(unread(empty_case))) == (2500, 500, 1, 2000)
    assert sum(readings.values()) <= 2  # the second batch may start before the first is written
    [match] = empty_case.search(icon).matches
    assert len(match.picture.locations) == 500


def test_a_large_archive_is_written_while_it_is_read(empty_case, tmp_path, readings, monkeypatch):
    monkeypatch.setattr(batches, "MOST_HELD_PICTURES", 2)
    folder = fill(tmp_path / "e", {"a.zip": archive({f"{seed}.jpg": jpeg(seed) for seed in range(5)})})

    assert empty_case.index(folder, jobs=1).pictures == 5
    assert readings == {"a.zip": 1}
    assert empty_case.search(crop_of(0)).matches[0].picture.locations[0].member == "0.jpg"


@linux_only
def test_odd_names_links_pipes_and_times(tmp_path, shared_workers):
    names = ['"quoted" é.jpg', "<b>.jpg", "=1+1.jpg", "two\nlines.jpg", os.fsdecode(b"\xff\xfe/\xe9.jpg")]
    folder = fill(tmp_path / os.fsdecode(b"drive\xfc"), dict.fromkeys(names, jpeg(0)))
    os.utime(folder / names[0], (-1e9, -1e9))
    os.mkfifo(folder / "pipe.jpg")
    (folder / "loop").symlink_to("..")
    (folder / "self").symlink_to(".")
    (folder / "alias.jpg").symlink_to(names[-1])

    with Case(tmp_path / os.fsdecode(b"case?#%\xfc")) as case:
        assert case.index(folder, jobs=1).files == 9
        assert unread(case).keys() == {"pipe.jpg", "loop", "self", "alias.jpg"}
        stored = case.stored_search(case.search(folder / names[-1]).id)

    assert stored.query.name == str(folder / names[-1])
    assert {place.path for place in stored.matches[0].picture.locations} == {folder / name for name in names}
    assert stored.matches[0].picture.locations[0].modified_ns == -(10**18)


def test_a_time_too_far_off_for_sqlite_is_held_at_its_limit(empty_case, evidence, monkeypatch, readings):
    year_1601 = -11_644_473_600 * 10**9  # what NTFS gives a file that has no time
    monkeypatch.setattr(scanning, "walk", lambda root: (entry._replace(mtime_ns=year_1601) for entry in walk(root)))
    assert empty_case.index(evidence, jobs=1).indexed == 4
    readings.clear()
    empty_case.index()
    assert readings == {}


def test_a_file_deleted_during_the_scan_is_listed_and_tried_again(empty_case, evidence):
    doomed, aside = evidence / "1.jpg", evidence.parent / "aside.jpg"

    def delete(progress):
        if progress.total and doomed.exists():
            doomed.rename(aside)

    empty_case.index(evidence, jobs=1, progress=delete)
    assert list(unread(empty_case)) == ["1.jpg"]

    aside.rename(doomed)
    assert empty_case.index(jobs=1).indexed == 4


def test_a_folder_that_cannot_be_listed_today_keeps_its_files(empty_case, tmp_path, monkeypatch):
    folder = fill(tmp_path / "e", {"shut/deep/0.jpg": jpeg(0)})
    empty_case.index(folder, jobs=1)
    with monkeypatch.context() as patch:
        patch.setattr(scanning, "walk", lambda root: [Entry(str(root / "shut"), "shut", 0, 0, "permission denied")])
        assert empty_case.index().indexed == 1
        assert unread(empty_case) == {"shut": "permission denied"}
    assert empty_case.index().files == 1


def test_overlapping_folders_hold_each_file_once(empty_case, tmp_path, readings):
    outer = fill(tmp_path / "e", {"0.jpg": jpeg(0), "é/deep/1.jpg": jpeg(1)})
    empty_case.index(outer / "é", jobs=1)
    readings.clear()

    status = empty_case.index(outer / "é", outer, outer / "é" / ".." / "é" / "deep", outer, jobs=1)

    assert [source.path for source in empty_case.sources()] == [outer]
    assert (status.files, readings) == (2, {"0.jpg": 1})
    assert empty_case.search(jpeg(1)).matches[0].picture.locations[0].path == outer / "é/deep/1.jpg"
    assert empty_case.verify().intact


def test_sources_are_counted_together_and_named_apart(empty_case, tmp_path):
    one, other = fill(tmp_path / "a/photos", {"0.jpg": jpeg(0)}), fill(tmp_path / "b/photos", {"1.jpg": jpeg(1)})
    totals = set()
    empty_case.index(one, other, jobs=1, progress=lambda now: totals.add(now.total))
    assert totals == {None, 2}
    assert [source.name for source in empty_case.sources()] == ["photos", str(Path("b/photos"))]
    empty_case.rename_source(2, " Phone ")
    assert empty_case.sources()[1].name == "Phone"


@linux_only
def test_a_link_to_a_source_is_that_source(indexed, evidence, tmp_path):
    (tmp_path / "link").symlink_to(evidence)
    assert indexed.add_source(tmp_path / "link") == indexed.sources()[0]


def test_bad_folders_and_settings_are_refused(empty_case, evidence, tmp_path):
    for folder, words in [
        (tmp_path, "lies inside"),
        (tmp_path / "no", "does not exist"),
        (evidence / "0.jpg", "a file"),
    ]:
        with pytest.raises(CaseError, match=words):
            empty_case.index(evidence, folder)
    with pytest.raises(SettingError, match="jobs"):
        empty_case.index(evidence, jobs=0)
    assert empty_case.sources() == []


def test_a_stopped_run_can_be_searched_and_resumed(empty_case, tmp_path, readings, monkeypatch):
    monkeypatch.setattr(indexer, "BATCH_FILES", 1)
    monkeypatch.setattr("tiepoint.engine.progress.REPORT_EVERY", 0)
    folder, stop, during = fill(tmp_path / "e", {f"{seed}.jpg": jpeg(seed) for seed in range(8)}), threading.Event(), []

    def search_then_stop(progress):
        if progress.total and progress.done and not stop.is_set():
            during.append(empty_case.search(crop_of(0)))
            with pytest.raises(CaseError, match="being indexed"):
                empty_case.remove_source(1)
            stop.set()

    stopped = empty_case.index(folder, jobs=1, progress=search_then_stop, stop=stop)
    assert verified(during[0]) == ["0.jpg"]
    assert 0 < during[0].coverage.share == stopped.indexed / 8 < 1
    assert set(unread(empty_case).values()) == {files.NOT_READ_YET}

    readings.clear()
    assert empty_case.index(jobs=1).indexed == 8
    assert len(readings) == stopped.waiting
    assert empty_case.search(crop_of(7)).coverage.share == 1


def test_answers_do_not_depend_on_how_a_case_grew(empty_case, tmp_path, monkeypatch):
    contents = {f"{seed}.jpg": jpeg(seed) for seed in range(12)} | {"crop.jpg": crop_of(3)}
    empty_case.index(fill(tmp_path / "at once", contents), jobs=2)

    monkeypatch.setattr(segments, "SEGMENT_PICTURES", 6)
    folder = fill(tmp_path / "by degrees", {"gone.jpg": crop_of(2)})
    with Case(tmp_path / "other") as grown:
        for name in sorted(contents, reverse=True):
            grown.index(fill(folder, {name: contents[name]}), jobs=1)
        (folder / "gone.jpg").unlink()
        grown.index()
        records = segments.records(grown.catalog.read())

        assert sum(record.n_slots for record in records) == 14  # one is dead
        assert len(records) == len(list((grown.folder / "segments").iterdir())) <= 4
        for query in (jpeg(3), crop_of(2), jpeg(99)):
            assert answer(grown, query) == answer(empty_case, query)
