import sys
from pathlib import Path

import numpy as np
import pytest

from tiepoint.engine import Case, sample

ASTRONAUT, CAT, COFFEE, RETINA = sample.QUERIES


def verified(line):
    return {Path(match["path"]) for match in line["matches"] if match["verified"]}


def test_a_folder_of_queries_gives_the_known_answers(tiepoint, case):
    lines = tiepoint("search", ASTRONAUT.parent, *case, "--json", "--top", 1, "--jobs", 1).lines
    assert {Path(line["query"]): verified(line) for line in lines} == sample.ANSWERS
    for line in lines:
        scores = [match["score"] for match in line["matches"]]
        assert scores == sorted(scores, reverse=True)
        assert len({match["sha256"] for match in line["matches"] if not match["verified"]}) == 1


def test_a_region_is_searched_alone(tiepoint, case):
    splice = sample.CAPTURES / "astronaut-splice.jpg"
    [line] = tiepoint("search", splice, *case, "--json", "--region", "0,0,260,500").lines
    assert verified(line) == {splice, sample.ARCHIVE / "galaxies.jpg"}


def test_one_paper_alone_never_says_that_there_is_no_copy(tiepoint, case):
    output = tiepoint("search", RETINA, *case, "--method", "psc", "-w", 0.5, "--stage", 50).output
    assert "Ranked by likeness only" in output
    with Case(case[1]) as opened:
        [search] = opened.searches()
    assert (search.tuning.method, search.tuning.global_weight, search.tuning.stage_percentage) == ("psc", 0.5, 50)


def test_an_unreadable_query_is_listed_and_fails_only_alone(tiepoint, case, tmp_path):
    broken = tmp_path / "broken.jpg"
    broken.write_text("no picture")
    done = tiepoint("search", broken, CAT, *case, "--json", "--jobs", 1)
    assert done.status == 0
    assert [("reason" in line, verified(line)) for line in done.lines] == [(True, set()), (False, sample.ANSWERS[CAT])]
    assert tiepoint("search", broken, *case).status == 1


def test_searching_beside_a_writer_says_that_nothing_is_stored(tiepoint, case):
    with Case(case[1]) as writer:
        done = tiepoint("search", COFFEE, *case, "--json")
        assert writer.searches() == []
    assert verified(done.lines[0]) == sample.ANSWERS[COFFEE]
    assert "will not be stored" in done.messages


def test_compare_maps_the_first_picture_to_the_second(tiepoint):
    [line] = tiepoint("compare", ASTRONAUT, sample.MIRRORED, "--json").lines
    [match] = line["matches"]
    assert (match["relation"], match["mirrored"]) == ("copy", True)
    x, y, scale = np.array(match["homography"]) @ (100, 200, 1)
    assert (x / scale, y / scale) == pytest.approx(((500 - 100) * 1.15, 200 * 1.15), abs=3)


def test_compare_does_not_call_strangers_similar(tiepoint):
    assert tiepoint("compare", CAT, COFFEE).output == "No copy found\n"


def test_groups_are_the_known_families(tiepoint, case):
    def families(*options):
        lines = tiepoint("groups", *case, "--json", "--jobs", 1, *options).lines
        return {frozenset(Path(member["path"]) for member in line["members"]) for line in lines}

    assert families() == set(sample.FAMILIES)
    assert families("--between", *sample.FOLDERS) == set(sample.FAMILIES) - {sample.ANSWERS[ASTRONAUT]}
    assert "2 pictures in 3 places" in tiepoint("groups", *case).output


def test_clones_outline_both_places(tiepoint):
    cloned, untouched = tiepoint("clones", sample.CLONED, CAT, "--json").lines
    [clone] = cloned["clones"]
    centres = sorted(np.mean([np.min(outline, 0), np.max(outline, 0)], 0).tolist() for outline in clone["outlines"])
    assert np.allclose(centres, sample.CLONE_CENTRES, atol=25)
    assert untouched["clones"] == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_demo_prints_and_reports(tiepoint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert "no display" in tiepoint().messages
    done = tiepoint("demo")
    assert done.status == 0
    assert "astronaut.jpg: 5 verified matches" in done.output
    assert "retina.jpg: No copy found" in done.output
    assert sample.MIRRORED.name in (tmp_path / "tiepoint-demo.html").read_text("utf-8")
