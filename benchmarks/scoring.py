"""Scores a tool's answers against a set's truth. Files are told apart by base name. README.md defines the measures."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, groupby
from pathlib import Path
from statistics import fmean


def average_precision(hits: list[bool], wanted: int) -> float:
    found, total = 0, 0.0
    for rank, hit in enumerate(hits, 1):
        found += hit
        total += hit * found / rank
    return total / wanted


def pooled(pairs: list[tuple[float, bool]], wanted: int) -> tuple[float, float]:
    """microAP and R@P99. Pairs of equal score enter together, so their order gains nothing."""
    seen = found = 0
    area = recall = 0.0
    for _, tied in groupby(sorted(pairs, reverse=True), key=lambda pair: pair[0]):
        hits = [hit for _, hit in tied]
        seen, found = seen + len(hits), found + sum(hits)
        area += sum(hits) * found / seen
        if found >= 0.99 * seen:
            recall = found / wanted
    return area / wanted, recall


def score_searches(truth: dict, results: list[dict]) -> dict:
    answers = {Path(line["query"]).name: line["matches"] for line in results}
    pairs, precisions, verified, copies = [], [], [], 0
    first, proved = defaultdict(list), defaultdict(list)
    for query, expected in truth.items():
        matches = {Path(match["path"]).name: match for match in answers.get(query, [])}
        hits = [name in expected["matches"] for name in matches]
        judged = list(zip(matches.values(), hits, strict=True))
        pairs += [(match["score"], hit) for match, hit in judged]
        verified += [hit for match, hit in judged if match["verified"]]
        copies += sum(hit for match, hit in judged if match["relation"] == "copy")
        if expected["matches"]:
            precisions.append(average_precision(hits, len(expected["matches"])))
            first[expected["edit"]].append(hits[:1] == [True])
            proved[expected["edit"]].append(any(hit and match["verified"] for match, hit in judged))
    wanted = sum(len(expected["matches"]) for expected in truth.values())
    micro, recall = pooled(pairs, wanted)
    return {
        "top1": round(fmean(hit for hits in first.values() for hit in hits), 3),
        "mAP": round(fmean(precisions), 3),
        "microAP": round(micro, 3),
        "R@P99": round(recall, 3),
        "found": round(sum(verified) / wanted, 3),
        "false": verified.count(False),
        "as_copy": round(copies / wanted, 3),
        "found_by_edit": {edit: round(fmean(hits), 2) for edit, hits in sorted(proved.items())},
        "top1_by_edit": {edit: round(fmean(hits), 2) for edit, hits in sorted(first.items())},
    }


def claimed_pairs(groups: Iterable[Iterable[str]]) -> set[frozenset[str]]:
    """A group claims every pair of its members."""
    return {frozenset(pair) for group in groups for pair in combinations(set(group), 2)}


def score_groups(truth: dict, groups: list[list[str]]) -> dict:
    """Score a set grouped as one collection. Two queries may share a photograph, so their pairs go unjudged."""
    named = [{Path(path).name for path in group} for group in groups]
    claimed = {pair for pair in claimed_pairs(named) if not pair <= truth.keys()}
    true = {frozenset((query, match)) for query, expected in truth.items() for match in expected["matches"]}
    return {
        "found": round(len(claimed & true) / len(true), 3),
        "false": len(claimed - true),
        "chained": sum(len(group - truth.keys()) > 1 for group in named),
    }
