import os
import shutil
import signal
import sys

import pytest
import typer

from tiepoint.app.cli.jobs import resumable
from tiepoint.engine import Case, sample

CAT = sample.ARCHIVE / "cat.jpg"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_every_file_is_accounted_for_and_names_stay_text(tiepoint, tmp_path):
    evidence, case = tmp_path / "evidence", ("--case", tmp_path / "case")
    evidence.mkdir()
    picture, note = evidence / os.fsdecode(b"[red]caf\xe9\x1b[2J.jpg"), evidence / "two\nlines.txt"
    shutil.copyfile(CAT, picture)
    note.write_text("no picture")

    indexed = tiepoint("index", evidence, *case, "--jobs", 1)
    assert (indexed.status, indexed.output) == (0, "")
    assert "2 files: 1 indexed, 1 not read" in indexed.messages

    [status] = tiepoint("status", *case, "--json").lines
    assert (status["files"], status["indexed"]) == (2, 1)
    assert [file["path"] for file in status["unread"]] == [str(note)]
    assert f"two\\nlines.txt: {status['unread'][0]['reason']}" in tiepoint("status", *case).output

    found = tiepoint("search", picture, *case).output
    assert found.count("[red]caf\\") == found.count("\\x1b[2J.jpg") == 2


def test_no_case_is_made_inside_the_evidence(tiepoint, tmp_path):
    done = tiepoint("index", tmp_path, "--case", tmp_path / "case")
    assert (done.status, list(tmp_path.iterdir())) == (1, [])
    assert "never writes to evidence" in done.messages


def test_a_profile_is_fixed_when_the_case_is_made(tiepoint, tmp_path):
    evidence, case = tmp_path / "empty", ("--case", tmp_path / "case")
    evidence.mkdir()
    assert tiepoint("index", evidence, *case, "--dimensions", 64, "--no-colour").status == 0
    assert tiepoint("index", evidence, *case).status == 0
    assert tiepoint("index", evidence, *case, "--dimensions", 32).status == 2
    with Case(case[1]) as opened:
        assert (opened.details().profile.dimensions, opened.details().profile.colour) == (64, False)
    assert "holds no pictures" in tiepoint("search", CAT, *case).messages


def test_sources_are_renamed_relocated_and_removed(tiepoint, case, tmp_path):
    archive, captures = tiepoint("sources", *case, "--json").lines
    moved = shutil.copytree(sample.ARCHIVE, tmp_path / "moved")
    assert tiepoint("sources", "rename", archive["number"], "Drive A", *case).status == 0
    assert tiepoint("sources", "relocate", archive["number"], moved, *case).status == 0
    assert tiepoint("sources", "remove", captures["number"], *case).status == 0
    assert tiepoint("sources", *case, "--json").lines == [archive | {"name": "Drive A", "path": str(moved)}]
    assert tiepoint("sources", "remove", 99, *case).status != 0

    shutil.rmtree(moved)
    assert "unplugged" in tiepoint("sources", *case).output
    assert "What was indexed from it is kept" in tiepoint("index", *case).messages


def test_ctrl_c_asks_the_job_to_stop(capsys):
    with pytest.raises(typer.Exit) as ending, resumable("Working") as (_, stop):
        signal.raise_signal(signal.SIGINT)
    assert stop.is_set()
    assert ending.value.exit_code == 130
    assert "carries on from here" in capsys.readouterr().err
