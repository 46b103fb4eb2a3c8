"""The commands that look for copies."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from tiepoint.app.cli.jobs import resumable
from tiepoint.app.cli.options import CaseOption, JobsOption, JsonOption, open_case
from tiepoint.app.cli.terminal import emit, say, show
from tiepoint.engine.errors import CaseBusyError, CaseError, UnreadableError
from tiepoint.engine.text import placed
from tiepoint.engine.tuning import FirstStage, Method, Tuning

if TYPE_CHECKING:
    from tiepoint.engine import Case
    from tiepoint.engine.arrays import Box
    from tiepoint.engine.results import UnreadQuery

Result = TypeVar("Result")
DEFAULT_TOP = 5  # in a terminal, a longer tail of mere likenesses would bury the verified matches


def search(
    queries: Annotated[list[Path], typer.Argument(metavar="QUERY", exists=True, help="Files, or folders of them.")],
    case: CaseOption = None,
    top: Annotated[int, typer.Option(metavar="N", min=0, help="The most unverified matches to list.")] = DEFAULT_TOP,
    region: Annotated[
        str | None, typer.Option(metavar="X,Y,W,H", help="Search for this part alone, in upright pixels.")
    ] = None,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
    method: Annotated[Method, typer.Option(help="Only `combined` verifies copies.")] = Tuning.method,
    sift_weight: Annotated[
        float, typer.Option("-a", "--sift-weight", help="From 0, texture layout, to 1, local detail.")
    ] = Tuning.sift_weight,
    global_weight: Annotated[
        float, typer.Option("-w", "--global-weight", help="From 0, the parts, to 1, the whole picture.")
    ] = Tuning.global_weight,
    stage: Annotated[
        float, typer.Option(help="The percentage of the case that the first stage keeps.")
    ] = Tuning.stage_percentage,
    first_stage: Annotated[FirstStage, typer.Option(help="The code that makes the first cut.")] = Tuning.first_stage,
    stage_threshold: Annotated[float | None, typer.Option(help="Cut the first stage at this distance instead.")] = None,
    final: Annotated[
        float, typer.Option(help="The percentage of the rest that the second stage keeps.")
    ] = Tuning.final_percentage,
    final_threshold: Annotated[
        float | None, typer.Option(help="Cut the second stage at this distance instead.")
    ] = None,
) -> None:
    """Find the copies of pictures in a case. Every verified match is listed."""
    from tiepoint.app.cli.listing import show_search
    from tiepoint.engine.json_forms import search_json

    tuning = Tuning(
        method=method,
        sift_weight=sift_weight,
        global_weight=global_weight,
        stage_percentage=stage,
        first_stage=first_stage,
        stage_threshold=stage_threshold,
        final_percentage=final,
        final_threshold=final_threshold,
    )
    box = None if region is None else _box(region)
    with _open_for_searching(case) as opened:
        _answer_each(
            opened.search_all(queries, region=box, tuning=tuning, top=top, jobs=jobs),
            (lambda found: emit(search_json(found))) if as_json else show_search,
            unread_keys=("query", "matches") if as_json else None,
        )


def compare(
    query: Annotated[Path, typer.Argument(metavar="A", exists=True, dir_okay=False, help="Taken as the query.")],
    other: Annotated[Path, typer.Argument(metavar="B", exists=True, dir_okay=False)],
    as_json: JsonOption = False,
) -> None:
    """Compare two pictures. No case is needed."""
    from tiepoint import engine
    from tiepoint.app.cli.listing import show_comparison
    from tiepoint.engine.json_forms import search_json

    found = engine.compare(query, other)
    if as_json:
        emit(search_json(found))
    else:
        show_comparison(found)


def groups(
    case: CaseOption = None,
    between: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="FOLDER FOLDER", help="Only the families that have a member in each."),
    ] = None,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    """List every family of copies in a case. Only pictures that are new since the last time are tested."""
    from tiepoint.app.cli.listing import show_group
    from tiepoint.engine.json_forms import group_json
    from tiepoint.engine.wording import counted

    with open_case(case) as opened, resumable("Grouping") as (progress, stop):
        families = opened.find_groups(between=between, jobs=jobs, progress=progress, stop=stop)
    for number, family in enumerate(families, 1):
        if as_json:
            emit(group_json(family))
        else:
            show_group(number, family)
    say(f"{counted(len(families), 'group')} of copies.")


def clones(
    pictures: Annotated[list[Path], typer.Argument(metavar="PICTURE", exists=True, help="Files or folders.")],
    as_json: JsonOption = False,
) -> None:
    """Find the regions that are repeated inside one picture. No case is needed."""
    from tiepoint import engine
    from tiepoint.app.cli.listing import show_clones
    from tiepoint.engine.json_forms import clones_json

    _answer_each(
        engine.clones(pictures),
        (lambda found: emit(clones_json(found))) if as_json else show_clones,
        unread_keys=("path", "clones") if as_json else None,
    )


def _box(text: str) -> "Box":
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        raise typer.BadParameter("Give four whole numbers, such as 40,20,300,200.", param_hint="--region") from None
    return x, y, width, height


def _open_for_searching(folder: Path | None) -> "Case":
    try:
        case = open_case(folder)
    except CaseBusyError:
        say("Another Tiepoint is writing to this case, so these searches will not be stored or logged.", "yellow")
        case = open_case(folder, read_only=True)
    if not case.status().pictures:
        case.close()
        raise CaseError(f"The case in {case.folder} holds no pictures yet. Add some with `tiepoint index FOLDER`.")
    return case


def _answer_each(
    results: Iterable["Result | UnreadQuery"], write: Callable[[Result], None], unread_keys: tuple[str, str] | None
) -> None:
    """Write each result as it comes. In JSON an unreadable picture gets a line with the usual two keys and a reason."""
    from tiepoint.engine.results import UnreadQuery

    answered = False
    for result in results:
        if not isinstance(result, UnreadQuery):
            write(result)
            answered = True
        elif unread_keys:
            name, findings = unread_keys
            emit({name: result.name, "member": result.member or None, "reason": result.reason, findings: []})
        else:
            show(f"{placed(result.name, result.member)}: not tested: {result.reason}", "yellow")
    if not answered:
        raise UnreadableError("None of what was given could be tested.")
