"""The benchmarks' measures, against cases worked by hand."""

import pytest

from benchmarks.scoring import score_groups, score_searches

TRUTH = {
    "q1": {"edit": "crop", "matches": ["a"]},
    "q2": {"edit": "meme", "matches": ["b"]},
    "q3": {"edit": "meme", "matches": []},
}


def match(path, score, relation):
    return {"path": path, "score": score, "relation": relation, "verified": relation != "similar"}


def test_searches():
    figures = score_searches(
        TRUTH,
        [
            {"query": "q1", "matches": [match("a", 9, "copy")]},
            {"query": "q2", "matches": [match("c", 5, "similar"), match("b", 4, "similar")]},
            {"query": "q3", "matches": [match("a", 7, "shared_region")]},
        ],
    )
    # By score the pairs run right, wrong, wrong, right: precisions of 1/1 and 2/4.
    expected = {"top1": 0.5, "mAP": 0.75, "microAP": 0.75, "R@P99": 0.5, "found": 0.5, "false": 1, "as_copy": 0.5}
    assert {key: figures[key] for key in expected} == pytest.approx(expected)
    assert figures["found_by_edit"] == {"crop": 1, "meme": 0}


def test_groups():
    groups = [["catalog/a", "queries/q1", "catalog/c"], ["queries/q2", "queries/q3"]]
    assert score_groups(TRUTH, groups) == {"found": 0.5, "false": 2, "chained": 1}
