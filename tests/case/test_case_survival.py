"""The case outlives kills, full disks, rivals, unplugged drives and damage."""

import errno
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from evidence_kit import answer, crop_of, fill, jpeg, state_of, verified

from tiepoint.engine import Case
from tiepoint.engine.errors import CaseBusyError, CaseError, SettingError, StoppedError, UnreadableError
from tiepoint.engine.store import segment_files, shelves
from tiepoint.engine.tuning import Profile

SOAK = Path(__file__).parents[2] / "benchmarks" / "soak.py"


def contents_of(folder):
    return {path.name: content for path, (_, content) in state_of(folder).items()}


def test_kills_at_random_moments_change_no_answer():
    soak = subprocess.run([sys.executable, SOAK, "--kills", "2", "--pictures", "24"], capture_output=True, text=True)
    assert soak.returncode == 0, soak.stderr
    assert '"differences": 0' in soak.stdout


def test_a_closed_case_is_a_catalog_and_its_segments(indexed):
    indexed.search(crop_of(0))
    indexed.close()
    with Case(indexed.folder, read_only=True) as reader:
        assert reader.status().pictures == 4
    assert {path.name for path in indexed.folder.iterdir()} - {"writer.lock"} == {"catalog.sqlite", "segments"}
    with pytest.raises(CaseError, match="closed"):
        indexed.status()
    with pytest.raises(StoppedError):
        indexed.search(crop_of(0))


def test_closing_stops_indexing_and_keeps_the_case_sound(tmp_path, evidence):
    case, reading, results = Case(tmp_path / "case"), threading.Event(), []
    thread = threading.Thread(
        target=lambda: results.append(case.index(evidence, jobs=1, progress=lambda now: now.total and reading.set()))
    )
    thread.start()
    reading.wait()
    case.close()
    thread.join()

    with Case(tmp_path / "case") as case:
        assert case.status() == results[0]
        assert case.status().waiting == 4


def test_a_second_instance_may_only_read(indexed, evidence):
    with pytest.raises(CaseBusyError, match="open in another Tiepoint"):
        Case(indexed.folder)
    with Case(indexed.folder, read_only=True) as reader:
        search = reader.search(crop_of(1))
        assert (search.id, verified(search), reader.searches()) == (0, ["1.jpg"], [])
        assert reader.pixels(reader.rerank(search, search.tuning)).shape == (160, 200, 3)
        with pytest.raises(CaseError, match="reading only"):
            reader.index(evidence)

        indexed.index(fill(evidence, {"7.jpg": jpeg(7)}), jobs=1)
        assert verified(reader.search(crop_of(7))) == ["7.jpg"]


def test_a_full_disk_loses_nothing_that_was_saved(indexed, evidence, readings):
    with indexed.catalog.write() as db:
        db.execute("PRAGMA max_page_count = 1")  # SQLite holds it at the present size, then reports a full disk
    with pytest.raises(CaseError, match="disk is full"):
        indexed.index(fill(evidence, {"7.jpg": jpeg(7), "8.jpg": jpeg(8)}), jobs=1)
    indexed.close()

    with Case(indexed.folder) as case:
        assert case.index(jobs=1).indexed == 6
        assert readings.keys() == {"7.jpg", "8.jpg"}


def test_a_case_with_no_room_for_segments_is_still_searched(empty_case, evidence, monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(segment_files.os, "fsync", no_room)
    with pytest.raises(CaseError, match="no space left"):
        empty_case.index(evidence, jobs=1)
    assert verified(empty_case.search(crop_of(2))) == ["2.jpg"]
    assert list((empty_case.folder / "segments").iterdir()) == []


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unplugged_drive_is_remembered_and_found_again(indexed, evidence, tmp_path, readings, mount_point_stays):
    [picture] = indexed.pictures(indexed.picture_ids()[:1])
    moved = evidence.rename(tmp_path / "elsewhere")
    if mount_point_stays:
        evidence.mkdir()

    with pytest.raises(CaseError):
        indexed.index(evidence)
    assert indexed.index().indexed == 4
    assert not indexed.sources()[0].available
    assert (indexed.pixels(picture), indexed.metadata(picture)) == (None, None)
    assert indexed.thumbnail(picture).startswith(b"\xff\xd8")
    assert verified(indexed.search(crop_of(0))) == verified(indexed.search(picture)) == ["0.jpg"]

    with pytest.raises(UnreadableError, match="unplugged"):
        indexed.find_clones(picture)

    with pytest.raises(CaseError, match="does not hold the files"):
        indexed.relocate_source(1, fill(tmp_path / "stranger", {"0.jpg": jpeg(50)}))
    indexed.relocate_source(1, moved)
    assert (indexed.index().indexed, readings) == (4, {})
    assert indexed.pixels(picture).shape == (180, 240, 3)


def test_a_drive_pulled_out_during_a_scan_leaves_its_files_waiting(empty_case, evidence, tmp_path):
    def pull_out(progress):
        if progress.total and evidence.exists():
            evidence.rename(tmp_path / "away")

    with pytest.raises(CaseError, match="Plug the drive in"):
        empty_case.index(evidence, jobs=1, progress=pull_out)
    assert empty_case.status().waiting == 4


def overwrite_keeping_the_time(path):
    before = path.stat()
    path.write_bytes(bytes(byte ^ 0xFF for byte in path.read_bytes()))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


DAMAGE = {
    "deleted": lambda path: shutil.rmtree(path.parent),
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:999]),
    "rotten": overwrite_keeping_the_time,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_segments_are_rebuilt(indexed, damage):
    expected = answer(indexed, crop_of(1))
    indexed.close()
    [segment] = (indexed.folder / "segments").iterdir()
    sound = segment.read_bytes()
    DAMAGE[damage](segment)

    for read_only in (True, False):
        with Case(indexed.folder, read_only=read_only) as case:
            assert answer(case, crop_of(1)) == expected
    assert [path.read_bytes() for path in (indexed.folder / "segments").iterdir()] == [sound]


def test_a_copied_case_keeps_its_segments(indexed, tmp_path, monkeypatch):
    monkeypatch.setattr(shelves, "ALWAYS_SUMMED_PICTURES", 0)
    indexed.close()
    copy = shutil.copytree(indexed.folder, tmp_path / "copy", copy_function=shutil.copy)
    with Case(copy) as case:
        assert verified(case.search(crop_of(1))) == ["1.jpg"]
    assert contents_of(copy / "segments") == contents_of(indexed.folder / "segments")


@pytest.mark.parametrize("kept", [0, 50, 40_960, -4096, -1])
def test_a_truncated_catalog_is_refused_and_left_alone(indexed, kept):
    indexed.close()
    path = indexed.folder / "catalog.sqlite"
    path.write_bytes(path.read_bytes()[:kept])
    before = contents_of(indexed.folder)

    for _ in range(2):  # the first refusal must let go of the lock
        with pytest.raises(CaseError, match="is damaged"):
            Case(indexed.folder)
    assert contents_of(indexed.folder) == before


def test_a_case_from_a_newer_version_is_refused_and_left_alone(empty_case):
    empty_case.close()
    with closing(sqlite3.connect(empty_case.folder / "catalog.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 2")
    before = contents_of(empty_case.folder)

    with pytest.raises(CaseError, match="newer Tiepoint"):
        Case(empty_case.folder)
    assert contents_of(empty_case.folder) == before


def test_a_case_keeps_to_its_profile(tmp_path):
    Case(tmp_path, profile=Profile(dimensions=64)).close()
    with Case(tmp_path) as case:
        assert case.details().profile == Profile(dimensions=64)
    with pytest.raises(SettingError, match="other cues"):
        Case(tmp_path, profile=Profile())


def test_a_case_that_is_not_there_or_cannot_be_made(tmp_path):
    with pytest.raises(CaseError, match="no case in"):
        Case(tmp_path / "none", read_only=True)
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(CaseError, match="cannot be used"):
        Case(fill(tmp_path, {"file": b"words"}) / "file")


def test_removing_a_source_erases_its_pictures(indexed, tmp_path):
    indexed.index(fill(tmp_path / "other", {"7.jpg": jpeg(7), "twin.jpg": jpeg(0)}), jobs=1)
    shown = indexed.search(crop_of(1), top=0)
    erased = indexed.thumbnail(indexed.picture_ids(1)[2])

    indexed.remove_source(1)

    assert indexed.status().pictures == 2
    assert [verified(indexed.search(crop_of(seed), keep=False)) for seed in (0, 1)] == [["twin.jpg"], []]
    [match] = indexed.stored_search(shown.id).matches
    assert (match.picture.locations, indexed.thumbnail(match.picture)[:2]) == ((), b"\xff\xd8")
    indexed.close()
    assert erased[-300:-100] not in (indexed.folder / "catalog.sqlite").read_bytes()
