"""A report as JSON. resources/templates/report.schema.json describes every field."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path

from tiepoint.engine.json_forms import Json, clones_json, group_json, match_json, search_json, unread_json
from tiepoint.engine.reports.model import Finding, Overview, Report
from tiepoint.engine.reports.narrative import summary_sentences, warnings
from tiepoint.engine.reports.phrases import prose
from tiepoint.engine.results import Group, Location, Picture, QueryPicture, Search
from tiepoint.engine.store.audit import utc_text
from tiepoint.engine.store.hash_lists import FlaggedFile, HashList, Hit


def schema() -> Json:
    loaded: Json = json.loads((files("tiepoint.resources") / "templates/report.schema.json").read_bytes())
    return loaded


def write_json(report: Report, out: Path) -> None:
    """Long lists are streamed, an item a line. The text is ASCII, so a name that is not UTF-8 survives as escapes."""
    with out.open("w", encoding="ascii", newline="\n") as file:
        file.write(json.dumps(header(report), indent=1).removesuffix("\n}"))
        for key, items in sections(report).items():
            file.write(f',\n "{key}": [')
            file.writelines(f"{',' if n else ''}\n  {json.dumps(item)}" for n, item in enumerate(items))
            file.write("\n ]")
        file.write("\n}\n")


def header(report: Report) -> Json:
    details, entry = report.details, report.log_entry
    return {
        "schema": schema()["properties"]["schema"]["const"],
        "made": report.made,
        "scope": report.options.scope,
        "case": {
            "number": details.number,
            "title": details.title,
            "examiner": details.examiner,
            "created": utc_text(details.created),
            "profile": details.profile.to_json(),
            "codebook_hash": details.codebook_hash,
            "format_version": details.format_version,
        },
        "versions": report.versions,
        "log": {"entries": entry.number, "hash": entry.hash, "unbroken": not report.log_break} if entry else None,
        "summary": list(summary_sentences(report)),
        "warnings": list(warnings(report)),
        "method": prose()["method"],
        "status": asdict(report.status) | {"unread": report.status.unread},
        "sources": [
            {
                "name": source.name,
                "path": str(source.path),
                "files": source.files,
                "indexed": source.indexed,
                "scanned": source.scanned and utc_text(source.scanned),
            }
            for source in report.sources
        ],
        "hash_lists": list(map(hash_list_json, report.hash_lists)),
    }


def sections(report: Report) -> dict[str, Iterator[Json]]:
    return {
        "searches": (_search(report, overview) for overview in report.overviews),
        "groups": (_group(report, number, group) for number, group in report.groups()),
        "clones": (
            {"exhibit": f"C{number}", **clones_json(clones), **_identity(clones.picture)}
            for number, clones in report.clones()
        ),
        "notable_files": map(flagged_json, report.notable_files()),
        "unread": map(unread_json, report.unread()),
    }


def hash_list_json(hash_list: HashList) -> Json:
    return asdict(hash_list) | {"path": str(hash_list.path)}


def flagged_json(file: FlaggedFile) -> Json:
    return {"path": str(file.path), "member": file.member or None, "sha256": file.sha256, **_hit(file.hit)}


def _search(report: Report, overview: Overview) -> Json:
    search, findings = report.findings(overview)
    return {
        "number": overview.number,
        **search_json(replace(search, matches=())),
        **_identity(search.query),
        "searched": utc_text(search.created),
        "pictures_searched": search.coverage.pictures,
        "tuning": search.tuning.to_json(),
        "top": search.top,
        "n_verified": search.n_verified,
        "n_left_out": overview.n_left_out,
        "matches": [row for finding in findings for row in _match(search, finding)],
    }


def _match(search: Search, finding: Finding) -> Iterator[Json]:
    picture = finding.match.picture
    more = {"exhibit": finding.exhibit, **_identity(picture), "hits": list(map(_hit, finding.hits))}
    for row, location in zip(match_json(search, finding.match), picture.locations, strict=True):
        yield row | more | {"file_sha256": location.file_sha256}
    if not picture.locations:  # it has left the case, and is still what the search found
        nowhere = replace(picture, locations=(Location(0, Path(), "", 0, 0, ""),))
        (row,) = match_json(search, replace(finding.match, picture=nowhere))
        yield row | more | {"path": None, "file_sha256": None}


def _group(report: Report, number: int, group: Group) -> Json:
    first = group.members[0].picture
    more = []
    for place, member in enumerate(group.members, 1):
        review = report.case.review(first, member.picture)
        facts = {"exhibit": f"G{number}.{place}", **_identity(member.picture), **asdict(review)}
        more += [facts] * len(member.picture.locations)
    rows = group_json(group)["members"]
    return {"number": number, "members": [row | facts for row, facts in zip(rows, more, strict=True)]}


def _identity(picture: Picture | QueryPicture) -> Json:
    return {key: getattr(picture, key) for key in ("md5", "sha1", "sha256", "frame", "format", "size", "truncated")}


def _hit(hit: Hit) -> Json:
    return {"list": hit.list_name, "flag": hit.flag, "label": hit.label}
