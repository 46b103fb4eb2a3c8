"""Run the searches of a JSON report again, and say what differs and why."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from jsonschema import Draft202012Validator, ValidationError

from tiepoint.engine.case import Case
from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence.reasons import system_reason
from tiepoint.engine.evidence.walk import walk
from tiepoint.engine.json_forms import Json, search_json
from tiepoint.engine.originals import Query
from tiepoint.engine.progress import OnCount, Steps
from tiepoint.engine.reports.data import schema
from tiepoint.engine.reports.options import Scope
from tiepoint.engine.reports.output import file_sha256
from tiepoint.engine.reports.phrases import settings
from tiepoint.engine.results import Search
from tiepoint.engine.store.audit import Action
from tiepoint.engine.text import placed
from tiepoint.engine.tuning import Tuning
from tiepoint.engine.versions import versions
from tiepoint.engine.wording import counted

# Processors round differently in the last digit, which can move an outline by a fraction of a pixel.
_OUTLINE_TOLERANCE = 1.0


@dataclass(frozen=True)
class Difference:
    query: str
    explanation: str


@dataclass(frozen=True)
class Repetition:
    n_searches: int
    differences: list[Difference]
    causes: list[str]  # how this case and software differ from the report's; empty when the results are the same

    @property
    def same(self) -> bool:
        return not self.differences

    @property
    def summary(self) -> str:
        searches = counted(self.n_searches, "search", "searches")
        if self.same:
            return f"Repeating {searches} gave the same matches as the report."
        return f"Repeating {searches} gave {counted(len(self.differences), 'difference')} from the report."


def repeat(
    case: Case, report: str | Path, progress: OnCount | None = None, *, queries: Path | None = None
) -> Repetition:
    """Pictures are matched by content, so the case may be another one, made from the same evidence at any path.

    A query is taken from the case's own copy, else from where the report says it lay, else from the `queries` folder.
    """
    reported = _load(Path(report))
    differences: list[Difference] = []
    with Case(case.folder, read_only=True) as reader:  # which stores no search
        finder = _Queries(reader, queries)
        for before in Steps(len(reported["searches"]), progress).each(reported["searches"]):
            after = finder.search_again(before)
            explanations = (
                _differences(before, after, Scope(reported["scope"]))
                if after
                else [f"It could not be repeated: no query with SHA-256 {before['sha256']} was found."]
            )
            differences += [Difference(placed(before["query"], before["member"]), text) for text in explanations]
    result = Repetition(len(reported["searches"]), differences, _causes(case, reported) if differences else [])
    if not case.read_only:
        case.catalog.log(Action.REPEATED, sha256=file_sha256(Path(report)), same=result.same, summary=result.summary)
    return result


class _Queries:
    """Finds the picture that a reported search was for."""

    def __init__(self, case: Case, folder: Path | None) -> None:
        self._case = case
        self._kept = {(search.query.sha256, search.query.frame): search for search in case.searches()}
        paths = [Path(entry.path) for entry in walk(folder) if not entry.reason] if folder else []
        self._by_hash = {file_sha256(path): path for path in paths}
        self._by_name = {path.name: path for path in paths}  # for a container, whose own hash is not the picture's

    def search_again(self, before: Json) -> Search | None:
        identity, path = (before["sha256"], before["frame"]), Path(before["query"])
        region = tuple(before["region"]) if before["region"] else None
        tuning = Tuning.from_json(before["tuning"])
        is_here = not path.drive.startswith("\\") and path.is_file()  # a report must not send Windows to a server
        candidates: list[Query | None] = [
            self._kept.get(identity),
            self._by_hash.get(before["sha256"]),
            path if is_here else None,
            self._by_name.get(path.name),
        ]
        for query in filter(None, candidates):
            for found in self._case.search_all([query], region=region, tuning=tuning, top=before["top"]):
                if isinstance(found, Search) and (found.query.sha256, found.query.frame) == identity:
                    return found
        return None


def _differences(before: Json, search: Search, scope: Scope) -> Iterator[str]:
    after = search_json(search)
    then, now = _by_picture(before["matches"]), _by_picture(after["matches"])
    for identity, old in then.items():
        name, new = f"Exhibit {old['exhibit']}, {placed(old['path'], old['member'])},", now.get(identity)
        if new is None:
            yield f"{name} is no longer found."
        elif new["relation"] != old["relation"]:
            yield f"{name} was {old['relation']} and is now {new['relation']}."
        elif not _same_outlines(old["outlines"], new["outlines"]):
            yield f"{name} is found with another outline."
    if scope in (Scope.ALL, Scope.VERIFIED):
        for identity, new in now.items():
            if identity not in then and (new["verified"] or scope is Scope.ALL):
                yield f"{placed(new['path'], new['member'])} is found as {new['relation']}, and is not in the report."
    elif search.n_verified != before["n_verified"]:  # the report names only some of them
        yield f"Its verified matches numbered {before['n_verified']:,}, and now {search.n_verified:,}."
    if after["outcome"] != before["outcome"] and search.n_verified == before["n_verified"]:
        yield f"Its outcome was {before['outcome']} and is now {after['outcome']}."


def _by_picture(matches: Iterable[Json]) -> dict[tuple[str, int], Json]:
    return {(match["sha256"], match["frame"]): match for match in matches}


def _same_outlines(old: list[Any], new: list[Any]) -> bool:
    old_polygons, new_polygons = ([np.array(polygon) for pair in pairs for polygon in pair] for pairs in (old, new))
    return len(old_polygons) == len(new_polygons) and all(
        first.shape == second.shape and np.allclose(first, second, rtol=0, atol=_OUTLINE_TOLERANCE)
        for first, second in zip(old_polygons, new_polygons, strict=True)
    )


def _causes(case: Case, reported: Json) -> list[str]:
    details, n_pictures = case.details(), case.status().pictures
    causes = [
        f"The report was made with {name} {reported['versions'].get(name)}, and this is {version}."
        for name, version in versions().items()
        if reported["versions"].get(name) != version
    ]
    if reported["case"]["codebook_hash"] != details.codebook_hash:
        causes.append("The report's case was indexed with other codebooks.")
    if reported["case"]["profile"] != details.profile.to_json():
        causes.append(f"The report's case was made with other settings: {settings(reported['case']['profile'])}.")
    causes += [
        f"A search of the report covered {counted(count, 'picture')}, and this case holds {n_pictures:,}."
        for count in sorted({search["pictures_searched"] for search in reported["searches"]} - {n_pictures})
    ]
    return causes or [
        "The software, the settings and the number of pictures are the same. Verify the report and the evidence."
    ]


def _load(path: Path) -> Json:
    try:
        reported: Json = json.loads(path.read_bytes())
        Draft202012Validator(schema()).validate(reported)
    except OSError as error:
        raise UnreadableError(f"Cannot read {path}: {system_reason(error)}.") from error
    except ValueError as error:
        raise UnreadableError(f"{path} is not JSON. Searches are repeated from the .json form of a report.") from error
    except ValidationError as error:
        raise UnreadableError(
            f"{path} is not a Tiepoint report: at {error.json_path}, {error.message:.200}."
        ) from error
    return reported
