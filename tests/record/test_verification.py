import hashlib
import json
import os
import shutil
import sqlite3

import pytest

from tiepoint.engine import Case
from tiepoint.engine.results import Mark
from tiepoint.engine.store import audit
from tiepoint.engine.tuning import Tuning


def problems(case, report=None):
    return [(each.kind, os.path.basename(each.subject)) for each in case.verify(report).problems]  # noqa: PTH119


def test_the_chain_can_be_checked_by_the_documented_recipe(case):
    previous = "0" * 64
    for entry in case.log():
        fields = [previous, entry.number, entry.time, entry.examiner, entry.action, entry.details]
        previous = hashlib.sha256(json.dumps(fields, separators=(",", ":")).encode()).hexdigest()
        assert entry.hash == previous
    assert [entry.action for entry in case.log()][:7] == [
        *("case_created", "details_changed", "source_added", "scan_started", "scan_finished", "searched", "searched")
    ]


@pytest.mark.parametrize("change", ["UPDATE audit SET examiner = ''", "DELETE FROM audit"])
def test_the_log_refuses_changes(case, change):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"), case.catalog.write() as db:
        db.execute(change)


def test_ordinary_work_leaves_a_case_intact(case, evidence):
    search = case.stored_search(1)
    case.set_review(search, search.matches[1].picture, Mark.REJECTED, "no")
    case.set_review(search, search.matches[1].picture, None)
    case.rerank(search, Tuning(sift_weight=0.1), keep=True)
    case.remove_search(2)
    case.rename_source(1, "Drive")
    (evidence / "mirror.jpg").unlink()
    (evidence / "link").symlink_to("nowhere")
    case.index(jobs=1)

    result = case.verify()
    assert (result.problems, result.n_hashed, result.n_unhashed) == ([], 3, 2)
    assert case.log()[-1].facts["intact"] is True
    case.remove_source(1)
    assert case.verify().problems == []


def test_changed_missing_and_added_files_are_named(case, evidence):
    altered = evidence / "mirror.jpg"
    before, content = altered.stat(), bytearray(altered.read_bytes())
    content[-100] ^= 1
    altered.write_bytes(content)
    os.utime(altered, ns=(before.st_atime_ns, before.st_mtime_ns))
    (evidence / "notes.txt").write_text("longer than it was before")
    (evidence / "tissue.jpg").rename(evidence / "renamed.jpg")

    assert problems(case) == [
        ("changed", "mirror.jpg"),
        ("changed", "notes.txt"),
        ("missing", "tissue.jpg"),
        ("added", "renamed.jpg"),
    ]


def test_a_file_replaced_by_a_pipe_is_not_opened(case, evidence):
    (evidence / "mirror.jpg").unlink()
    os.mkfifo(evidence / "mirror.jpg")
    assert problems(case) == [("changed", "mirror.jpg")]


def test_an_unplugged_drive_is_one_problem(case, evidence):
    shutil.rmtree(evidence)
    assert problems(case) == [("missing", "evidence")]


@pytest.mark.parametrize(
    ("edit", "explanation"),
    [
        ("UPDATE audit SET time = replace(time, 'T', 'U') WHERE number = 4", "Entry 4 does not match its hash."),
        ("UPDATE audit SET examiner = 'other' WHERE number = 5", "Entry 5 does not match its hash."),
        ("UPDATE audit SET details = CAST(x'ff' AS TEXT) WHERE number = 2", "Entry 2 does not match its hash."),
        ("DELETE FROM audit WHERE number = 3", "Entry 3 is missing."),
        ("DELETE FROM audit", "It is empty."),
    ],
)
def test_an_edited_log_is_found(case, edit_catalog, edit, explanation):
    edit_catalog(edit)
    assert [(each.kind, each.explanation) for each in case.verify().problems] == [("log", explanation)]


@pytest.mark.parametrize(
    ("edit", "subject"),
    [
        ("UPDATE reviews SET mark = 'rejected'", "The review of"),
        ("DELETE FROM reviews", "The review of"),
        ("UPDATE details SET examiner = 'other'", "The case's examiner"),
        ("UPDATE query_files SET bytes = x'00'", "The query"),
        ("DELETE FROM query_files", "Stored search 1"),
        ("UPDATE matches SET relation = 'identical' WHERE search_id = 1 AND rank = 1", "Stored search 1"),
        ("DELETE FROM searches WHERE id = 2", "Stored search 2"),
        ("UPDATE pictures SET md5 = zeroblob(16)", "Stored search 1"),
        ("UPDATE contents SET sha1 = zeroblob(20)", "evidence"),
        ("DELETE FROM files WHERE content_id IS NULL", "evidence"),
    ],
)
def test_an_edit_to_the_catalog_contradicts_the_log(case, edit_catalog, edit, subject):
    edit_catalog(edit)
    first = case.verify().problems[0]
    assert first.kind == "catalog"
    assert subject in first.subject


@pytest.mark.parametrize("suffix", ["html", "pdf", "csv", "json"])
def test_a_report_is_held_against_the_log(case, evidence, tmp_path, suffix):
    report = case.report(tmp_path / f"report.{suffix}")
    assert problems(case, report) == []
    report.write_bytes(report.read_bytes() + b" ")
    assert problems(case, report) == [("report", report.name)]


def test_a_log_rewritten_with_fresh_hashes_is_exposed_by_a_report(case, edit_catalog, tmp_path):
    report, entries = case.report(tmp_path / "report.csv"), case.log()
    edit_catalog("DELETE FROM audit")
    with case.catalog.write() as db:
        for entry in entries:
            audit.append(db, audit.Action(entry.action), "someone else", **entry.facts)
    assert problems(case) == []
    assert problems(case, report) == [("log", "The audit log")]


def test_a_case_open_for_reading_is_verified_and_left_alone(case):
    before = case.log()
    with Case(case.folder, read_only=True) as reader:
        assert reader.verify().intact
    assert case.log() == before
