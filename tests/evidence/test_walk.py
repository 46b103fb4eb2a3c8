import os
import sys
from pathlib import Path

import pytest
from exhibits import pictures, saved, scene, unread

from tiepoint.engine.evidence import reasons
from tiepoint.engine.evidence.walk import walk

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and arbitrary names")


def test_lists_each_file_once_in_a_fixed_order(tmp_path):
    for name in ["b/z", "b/a/x", "c", "a/y"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    listed = [(entry.relative, entry.size, entry.reason) for entry in walk(tmp_path)]
    assert listed == [("c", 1, None), ("a/y", 3, None), ("b/z", 3, None), ("b/a/x", 5, None)]


@linux_only
def test_links_are_listed_and_not_followed(tmp_path):
    (tmp_path / "a.jpg").touch()
    links = {"self": ".", "loop": "..", "twin": "a.jpg", "broken": "gone"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    expected = {name: f"a link to {target}; links are not followed" for name, target in links.items()}
    assert {entry.relative: entry.reason for entry in walk(tmp_path)} == {"a.jpg": None, **expected}


@linux_only
def test_a_pipe_is_never_opened(tmp_path):
    os.mkfifo(tmp_path / "a.jpg")
    assert [entry.reason for entry in walk(tmp_path)] == [reasons.NOT_A_FILE]
    assert unread(tmp_path / "a.jpg") == {"": reasons.NOT_A_FILE}


@linux_only
def test_odd_names_and_early_times_are_read_and_left_as_they_are(tmp_path):
    for name in ['it\'s "é"', "<b>", "=1+1", "two\nlines", os.fsdecode(b"\xff\xfe")]:
        (tmp_path / name).write_bytes(saved(scene()))
        os.utime(tmp_path / name, ns=(0, -(10**18)))
    entries = list(walk(tmp_path))
    assert [(entry.mtime_ns, list(pictures(entry.path))) for entry in entries] == [(-(10**18), [""])] * 5
    assert list(walk(tmp_path)) == entries


def test_what_vanishes_during_a_walk_gets_a_reason(tmp_path):
    (tmp_path / "z.jpg").touch()
    (tmp_path / "later").mkdir()
    entries = walk(tmp_path)
    first = Path(next(entries).path)
    first.unlink()
    (tmp_path / "later").rmdir()
    assert "file" in unread(first)[""]
    assert [(entry.relative, entry.reason.split(":")[0]) for entry in entries] == [("later", "folder cannot be listed")]
