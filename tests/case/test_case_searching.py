"""Searches, what is kept of them, reviews and groups."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from evidence_kit import archive, crop_of, drawing, encoded, fill, jpeg, verified
from PIL import Image

from tiepoint.engine import Case, analysis, compare, queries, searching
from tiepoint.engine.errors import CaseError, SettingError, UnreadableError
from tiepoint.engine.json_forms import group_json, search_json
from tiepoint.engine.proof import Relation
from tiepoint.engine.results import Mark, Outcome, Review, UnreadQuery
from tiepoint.engine.shelf_workers import ShelfWorkers
from tiepoint.engine.store.shelves import CaseShelf
from tiepoint.engine.tuning import Tuning


def names(group):
    return sorted(place.path.name for member in group.members for place in member.picture.locations)


def test_the_four_outcomes(indexed):
    blank = encoded(Image.new("RGB", (200, 200), "blue"))
    assert indexed.search(crop_of(0)).outcome is Outcome.FOUND
    assert indexed.search(jpeg(99)).outcome is Outcome.NO_COPY
    assert indexed.search(blank).outcome is Outcome.TOO_LITTLE_DETAIL
    assert indexed.search(jpeg(99), tuning=Tuning(method="psc")).outcome is Outcome.LIKENESS_ONLY


def test_an_empty_case_has_no_matches(empty_case):
    assert empty_case.search(jpeg(0)).matches == ()
    assert empty_case.find_groups() == []


def test_equal_bytes_match_without_any_detail(empty_case, tmp_path):
    blue, white = (encoded(Image.new("RGB", (200, 200), colour)) for colour in ("blue", "white"))
    empty_case.index(fill(tmp_path / "e", {"blue.jpg": blue, "white.jpg": white}), jobs=1)
    assert [match.relation for match in empty_case.search(blue, top=0).matches] == [Relation.IDENTICAL]


def test_a_search_is_there_after_a_restart_and_without_its_file(indexed, tmp_path):
    query = fill(tmp_path, {"query.jpg": crop_of(1)}) / "query.jpg"
    search = indexed.search(query, top=2)
    query.unlink()
    indexed.close()

    with Case(indexed.folder) as case:
        [summary] = case.searches()
        assert (summary.query, summary.created, summary.n_verified) == (search.query, search.created, 1)
        assert json.dumps(search_json(case.stored_search(summary.id))) == json.dumps(search_json(search))
        assert search_json(case.rerank(summary, search.tuning)) == search_json(search)
        assert case.pixels(summary).shape == (160, 200, 3)

        case.remove_search(summary.id)
        with pytest.raises(CaseError, match="no search number"):
            case.stored_search(summary.id)
        with pytest.raises(CaseError, match="no search number"):
            case.rerank(summary, search.tuning, keep=True)
    assert crop_of(1)[-300:-100] not in (indexed.folder / "catalog.sqlite").read_bytes()


def test_reranking_extracts_nothing_and_is_stored_only_when_kept(indexed, monkeypatch):
    search, tuning = indexed.search(crop_of(1)), Tuning(method="multicue", sift_weight=0.1)
    monkeypatch.setattr(analysis, "describe_query", None)

    assert len(indexed.rerank(search, tuning, top=2).matches) == 2
    assert indexed.searches()[0].tuning == Tuning()
    indexed.rerank(search, tuning, keep=True)
    assert [(each.id, each.tuning) for each in indexed.searches()] == [(search.id, tuning)]
    assert indexed.prove(search, search.matches[0].picture).relation is Relation.COPY


def test_a_mark_outlives_a_rescan_and_a_repeated_search(indexed, evidence):
    search = indexed.search(crop_of(1))
    indexed.set_review(search, search.matches[0].picture, Mark.REJECTED, "another <b>day")
    indexed.remove_source(1)
    (evidence / "1.jpg").rename(evidence / "renamed.jpg")
    indexed.index(evidence, jobs=1)

    again = indexed.search(search)

    assert [each.id for each in indexed.searches()] == [again.id] == [search.id]
    assert (again.matches[0].relation, again.matches[0].review) == (
        Relation.COPY,
        Review(Mark.REJECTED, "another <b>day"),
    )
    assert again.matches[1].review == Review()
    assert indexed.verify().intact


def test_a_region_finds_only_what_lies_in_it(indexed):
    collage = Image.new("RGB", (480, 180))
    collage.paste(drawing(0), (0, 0))
    collage.paste(drawing(1), (240, 0))
    whole = indexed.search(encoded(collage))
    right = indexed.search(whole, region=(240, -5, 999, 999))

    assert (verified(whole), verified(right), right.region) == (["0.jpg", "1.jpg"], ["1.jpg"], (240, 0, 240, 180))
    x, y, scale = right.matches[0].proof.regions[0].homography @ [340, 90, 1]
    assert (x / scale, y / scale) == pytest.approx((100, 90), abs=1)
    assert len(indexed.searches()) == 2
    with pytest.raises(SettingError, match="480 × 180"):
        indexed.search(whole, region=(500, 0, 50, 50))


def test_folders_and_containers_give_a_search_for_each_picture(indexed, tmp_path):
    packed = archive({"x.jpg": crop_of(2), "y.txt": b"words", "z.jpg": crop_of(3)})
    folder = fill(tmp_path / "q", {"a.jpg": crop_of(0), "b.jpg": b"junk", "c.zip": packed, "d/e.jpg": crop_of(1)})

    results = list(indexed.search_all([folder, tmp_path / "missing.jpg"], jobs=2))

    told = [each.member or "unread" if isinstance(each, UnreadQuery) else verified(each) for each in results]
    assert told == [["0.jpg"], "unread", ["2.jpg"], "y.txt", ["3.jpg"], ["1.jpg"], "unread"]
    assert verified(indexed.search(indexed.searches()[2])) == ["3.jpg"]


def test_a_long_batch_goes_to_workers_and_gives_the_same_answers(indexed, evidence, monkeypatch):
    crops = [crop_of(seed) for seed in range(4)]
    (evidence / "3.jpg").unlink()
    indexed.index(evidence, jobs=1)
    alone = [search_json(indexed.search(crop))["matches"] for crop in crops]
    monkeypatch.setattr(searching, "MANY_QUERIES", 3)
    with monkeypatch.context() as patch:
        patch.setattr(analysis, "describe_query", None)  # in this process
        together = list(indexed.search_all(crops, jobs=2))
    assert [search_json(each)["matches"] for each in together] == alone
    assert [verified(each) for each in together] == [["0.jpg"], ["1.jpg"], ["2.jpg"], []]
    assert indexed.prove(together[0], together[0].matches[0].picture).relation is Relation.COPY


def test_work_on_a_shelf_whose_files_were_merged_away_is_done_here(indexed, tmp_path):
    shelf = indexed._shelves.current()
    indexed.index(fill(tmp_path / "more", {f"{seed}.jpg": jpeg(seed) for seed in range(4, 8)}), jobs=1)
    with ShelfWorkers(1) as workers:
        assert (shelf.address.open(), workers.call(CaseShelf.codes, shelf, 0)) == (None, shelf.codes(0))


def test_a_batch_stops_when_asked(indexed):
    stop = Event()
    assert len([stop.set() for _ in indexed.search_all([crop_of(0)] * 9, jobs=1, stop=stop)]) == 1
    assert len(indexed.searches()) == 1


def test_bad_queries_get_a_reason(indexed, tmp_path, monkeypatch):
    monkeypatch.setattr(queries, "MOST_QUERY_BYTES", 1000)
    for query, words in [(b"junk", "not a picture"), (tmp_path, "not a file"), (jpeg(0), "may have at most")]:
        with pytest.raises(UnreadableError, match=words):
            indexed.search(query)
    with pytest.raises(SettingError, match="0 or more"):
        indexed.search(jpeg(0), top=-1)


def test_a_picture_inside_a_container_is_a_query(empty_case, tmp_path):
    empty_case.index(fill(tmp_path / "e", {"a.zip": archive({"0.jpg": jpeg(0)}), "b.jpg": crop_of(0)}), jobs=1)
    packed, _ = empty_case.pictures(empty_case.picture_ids())

    search = empty_case.search(packed)

    assert [match.relation for match in search.matches] == [Relation.IDENTICAL, Relation.COPY]
    assert np.array_equal(empty_case.pixels(search), empty_case.pixels(packed))


def test_a_changed_file_is_never_shown_as_the_picture_that_was_indexed(indexed, evidence):
    [picture] = indexed.pictures(indexed.picture_ids()[:1])
    fill(evidence, {"0.jpg": jpeg(50)})
    assert indexed.pixels(picture) is None


def test_threads_share_a_case(indexed):
    with ThreadPoolExecutor(3) as threads:
        found = list(threads.map(lambda seed: verified(indexed.search(crop_of(seed))), range(4)))
    assert found == [[f"{seed}.jpg"] for seed in range(4)]
    assert [entry.action for entry in indexed.log()].count("searched") == 4


def test_groups_grow_with_the_case_and_respect_the_examiner(indexed, evidence, tmp_path):
    fill(evidence, {"twin.jpg": jpeg(3)})
    indexed.index(jobs=1)
    assert [names(group) for group in indexed.find_groups(jobs=1)] == [["3.jpg", "twin.jpg"]]

    other, totals = fill(tmp_path / "other", {"crop.jpg": encoded(drawing(0).crop((40, 20, 200, 150)))}), []
    indexed.index(other, jobs=1)
    [group] = indexed.find_groups(between=(evidence, other), jobs=1, progress=lambda now: totals.append(now.total))
    whole, crop = group_json(group)["members"]
    assert (whole["path"], crop["crop_of"], set(totals)) == (str(evidence / "0.jpg"), [whole["sha256"]], {1})
    assert len(indexed.groups()) == 2
    with pytest.raises(SettingError, match="not a folder of the case"):
        indexed.groups(between=(evidence, evidence / "misspelt"))

    indexed.set_review(group.members[1].picture, group.members[0].picture, Mark.REJECTED)
    assert indexed.review(group.members[0].picture, group.members[1].picture).mark is Mark.REJECTED
    assert [names(group) for group in indexed.groups()] == [["3.jpg", "twin.jpg"]]


def test_clones_are_stored_even_when_there_are_none(indexed):
    [picture] = indexed.pictures(indexed.picture_ids()[:1])
    indexed.find_clones(picture)
    assert [(clones.subject, clones.regions) for clones in indexed.stored_clones()] == [(picture, ())]


def test_comparing_needs_no_case(evidence, tmp_path):
    crop = fill(tmp_path, {"crop.jpg": crop_of(0)}) / "crop.jpg"
    [match] = search_json(compare(crop, evidence / "0.jpg"))["matches"]
    assert match["relation"] == "copy"
    assert np.array(match["homography"]) @ [100, 80, 1] == pytest.approx([120, 90, 1], abs=1)
