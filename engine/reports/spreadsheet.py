"""A report as CSV: the JSON form laid flat, one row for each place where something was found."""

import csv
from collections.abc import Iterator
from pathlib import Path

from tiepoint.engine.json_forms import Json
from tiepoint.engine.reports import data
from tiepoint.engine.reports.model import Report
from tiepoint.engine.reports.phrases import settings
from tiepoint.engine.text import plain

COLUMNS = (
    *("record", "exhibit", "query", "path", "member", "relation", "verified", "description", "mark", "note"),
    *("score", "tie_points", "mirrored", "width", "height", "format", "md5", "sha1", "sha256", "frame", "file_sha256"),
    *("hash_lists", "query_member", "query_sha256", "searched", "settings", "case", "examiner", "log_hash"),
)
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def write_csv(report: Report, out: Path) -> None:
    header = data.header(report)
    on_every_row = {
        "case": report.details.number,
        "examiner": report.details.examiner,
        "log_hash": report.log_entry and report.log_entry.hash,
    }
    with out.open("w", encoding="utf-8-sig", newline="") as file:  # without the mark, Excel garbles non-Latin text
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for row in _rows(header, data.sections(report)):
            cells = row | on_every_row | dict(zip(("width", "height"), row.get("size", ()), strict=False))
            writer.writerow(_cell(cells.get(column)) for column in COLUMNS)


def _rows(header: Json, sections: dict[str, Iterator[Json]]) -> Iterator[Json]:
    for search in sections["searches"]:
        region = search["region"] and " ".join(map(str, search["region"]))
        asked = {
            "query": search["query"],
            "query_member": search["member"],
            "query_sha256": search["sha256"],
            "searched": search["searched"],
            "settings": settings(search["tuning"] | {"top": search["top"], "region": region}),
        }
        for match in search["matches"]:
            hits = "; ".join(f"{hit['flag']}: {hit['list']}" for hit in match["hits"])
            yield match | asked | {"record": "match", "description": match["sentence"], "hash_lists": hits}
        if not search["matches"]:
            outcome = "none in this report" if search["outcome"] == "found" else search["outcome"].replace("_", " ")
            yield asked | {"record": "no_match", "description": outcome}
    for group in sections["groups"]:
        yield from (member | {"record": "group_member"} for member in group["members"])
    for clones in sections["clones"]:
        yield clones | {"record": "clones", "description": f"repeated regions: {len(clones['clones'])}"}
    for file in sections["notable_files"]:
        yield file | {"record": "notable", "hash_lists": f"notable: {file['list']}", "description": file["label"]}
    for file in sections["unread"]:
        yield file | {"record": "unread", "description": file["reason"]}
    yield {
        "record": "report",
        "description": " ".join(header["warnings"] + header["summary"]),
        "settings": settings(
            header["case"]["profile"] | {"codebooks": header["case"]["codebook_hash"]} | header["versions"]
        ),
    }


def _cell(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return round(value, 3)
    if not isinstance(value, str):
        return value
    text = plain(value)
    return "'" + text if text.lstrip().startswith(_FORMULA_SIGNS) else text
