"""Results as a person reads them in a terminal."""

from tiepoint.app.cli.terminal import show
from tiepoint.engine.arrays import Floats
from tiepoint.engine.proof import Relation
from tiepoint.engine.results import Clones, Group, Picture, Search
from tiepoint.engine.text import placed
from tiepoint.engine.wording import RELATION_TITLES, counted, headline, sentence

MARGIN = max(map(len, RELATION_TITLES.values())) + 4


def show_search(search: Search) -> None:
    show(f"{placed(search.query.name, search.query.member)}: {headline(search)}", bold=True)
    if waiting := search.coverage.waiting:
        show(f"  {counted(waiting, 'file')} had not been indexed yet, and went unsearched.", "yellow")
    for match in search.matches:
        _show_picture(RELATION_TITLES[match.relation], match.picture, "green" if match.verified else None)
        if match.relation not in (Relation.IDENTICAL, Relation.SIMILAR):
            _show_remark(sentence(match.proof, search.query.size))
        if match.review.mark:
            _show_remark(f"Marked as {match.review.mark}")
    show()


def show_comparison(search: Search) -> None:
    [match] = search.matches
    if match.relation is Relation.SIMILAR:  # nothing ranked the pair, so this does not mean that they look alike
        show(headline(search), bold=True)
    else:
        show(RELATION_TITLES[match.relation], "green" if match.verified else None, bold=True)
        show(sentence(match.proof, search.query.size))


def show_group(number: int, group: Group) -> None:
    n_files = sum(len(member.picture.locations) for member in group.members)
    show(f"Group {number}: {counted(len(group.members), 'picture')} in {counted(n_files, 'place')}", bold=True)
    for member in group.members:
        _show_picture("{} × {}".format(*member.picture.size), member.picture)
    show()


def show_clones(clones: Clones) -> None:
    verdict = counted(len(clones.regions), "repeated region") if clones.regions else "No repeated region found"
    show(f"{placed(clones.picture.name, clones.picture.member)}: {verdict}", bold=True)
    for region in clones.regions:
        show(
            f"  {_extent(region.query_outline)} and {_extent(region.match_outline)}; "
            f"{'mirrored; ' if region.mirrored else ''}{counted(len(region.query_points), 'tie point')}"
        )


def _show_picture(label: str, picture: Picture, colour: str | None = None) -> None:
    for number, location in enumerate(picture.locations):
        lead = "    also at" if number else f"  {label}"
        show(lead.ljust(MARGIN) + placed(location.path, location.member), colour)


def _show_remark(text: str) -> None:
    show(" " * MARGIN + text)


def _extent(outline: Floats) -> str:
    (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
    return f"{right - left:.0f} × {bottom - top:.0f} pixels at ({left:.0f}, {top:.0f})"
