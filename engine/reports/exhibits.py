"""The pages of a report that show pictures: searches, groups and clones."""

from collections.abc import Iterator
from pathlib import PurePath

from tiepoint.engine.proof import Proof, Region, Relation
from tiepoint.engine.reports import drawing
from tiepoint.engine.reports.blocks import Block, Column, Exhibit, Fact, Heading, Portrait, Row, Statement, tables
from tiepoint.engine.reports.drawing import Plate
from tiepoint.engine.reports.model import Finding, Overview, Report
from tiepoint.engine.reports.options import Pictures
from tiepoint.engine.reports.phrases import MARK_TITLES, moment, others, prose, settings
from tiepoint.engine.reports.plates import plate
from tiepoint.engine.results import Group, Mark, Picture, QueryPicture, Review, SearchSummary
from tiepoint.engine.text import placed
from tiepoint.engine.tuning import Tuning
from tiepoint.engine.wording import RELATION_TITLES, changes, counted, headline, sentence

_LOCATIONS_INSIDE = 6  # an icon may lie in thousands of places, and its exhibit must still fit on a page
_MARK_TONES = {Mark.CONFIRMED: "good", Mark.REJECTED: "bad", Mark.UNSURE: "open", None: "none"}
_PICTURE_NOTES = {Pictures.INCLUDE: "", Pictures.BLUR: " Pictures blurred.", Pictures.OMIT: " Pictures left out."}


def search_blocks(report: Report, overview: Overview) -> Iterator[Block]:
    search, findings = report.findings(overview)
    query = search.query
    yield Heading(f"Search {overview.number}: {short_name(query)}", level=2, anchor=f"search-{overview.number}")
    yield Portrait(
        drawing.portrait(plate(report, search, query.size, small=True), search.region),
        list(_search_facts(report, overview)),
    )
    if overview.n_exhibits:
        query_plate = plate(report, search, query.size)
        for finding in findings:
            yield _exhibit(report, search, query_plate, finding)
            yield from _more_locations(f"Exhibit {finding.exhibit}", finding.match.picture)


def group_blocks(report: Report, number: int, group: Group) -> Iterator[Block]:
    yield Heading(f"Group {number}: {counted(len(group.members), 'picture')}", level=2)
    labels = {member.picture.id: f"G{number}.{n}" for n, member in enumerate(group.members, 1)}
    first = group.members[0].picture
    for member in group.members:
        picture = member.picture
        role = "Largest and most complete" if picture is first else RELATION_TITLES[member.relation]
        if member.crop_of:
            role += f"; a crop of {', '.join(labels[whole] for whole in member.crop_of)}"
        facts = [Fact(labels[picture.id], role), *_locations(picture), *_identity(picture)]
        if picture is not first and (review := report.case.review(first, picture)) != Review():
            facts.append(Fact("Examiner", MARK_TITLES[review.mark]))
            facts += [Fact("", line) for line in review.note.splitlines()]
        yield Portrait(drawing.portrait(plate(report, picture, picture.size, small=True)), facts)
        yield from _more_locations(labels[picture.id], picture)


def clone_blocks(report: Report) -> Iterator[Block]:
    without = []
    for number, clones in report.clones():
        picture, regions = clones.picture, clones.regions
        name = placed(picture.name, picture.member)
        if not regions:
            without.append(Row([name, picture.sha256]))
            continue
        lines = [
            f"Pair {n}: {', '.join(changes(region))}; {counted(len(region.query_points), 'tie point')}."
            for n, region in enumerate(regions, 1)
        ]
        yield Exhibit(
            f"Exhibit C{number}",
            short_name(picture),
            drawing.within(plate(report, clones.subject, picture.size), regions),
            "Outlines of one colour hold the same detail." + _caption(report, regions),
            [Statement("Software’s finding", counted(len(regions), "repeated region"), "good", lines)],
            [Fact("File", name, code=True), *_identity(picture)],
        )
    yield from tables([Column("No repeated region was found in", 62, "code"), Column("SHA-256", 38, "code")], without)


def short_name(picture: QueryPicture) -> str:
    return placed(PurePath(picture.name).name, picture.member)


def _search_facts(report: Report, overview: Overview) -> Iterator[Fact]:
    search = overview.search
    left_out = f"; {others(overview.n_left_out, report.options.scope)} not shown" if overview.n_left_out else ""
    yield Fact("Result", headline(search) + left_out)
    yield Fact("Query", placed(search.query.name, search.query.member), code=True)
    yield from _identity(search.query)
    if search.region:
        x, y, width, height = search.region
        yield Fact("Region", f"Only the outlined part: {width} × {height} pixels at {x}, {y}")
    coverage = search.coverage
    extent = f"{moment(search.created)}, among {counted(coverage.pictures, 'picture')}"
    if coverage.waiting:
        extent += f", while {counted(coverage.waiting, 'file')} had not yet been read"
    if coverage.pictures != report.status.pictures:
        extent += f"; the case now holds {report.status.pictures:,}"
    yield Fact("Searched", extent)
    tuning = "The defaults" if search.tuning == Tuning() else settings(search.tuning.to_json())
    yield Fact("Settings", f"{tuning}; up to {counted(search.top, 'unverified result')}")


def _exhibit(report: Report, search: SearchSummary, query: Plate, finding: Finding) -> Exhibit:
    match, picture = finding.match, finding.match.picture
    hits = [
        Fact("Hash list", f"{hit.flag.title()} in “{hit.list_name}”" + (f": {hit.label}" if hit.label else ""))
        for hit in finding.hits
    ]
    regions = _telling_regions(match.proof)
    first = picture.locations[0] if picture.locations else None
    return Exhibit(
        f"Exhibit {finding.exhibit}",
        placed(first.path.name, first.member) if first else "",
        drawing.pair(query, plate(report, picture, picture.size), regions),
        f"Left: the query, {short_name(search.query)}. Right: the match." + _caption(report, regions),
        [
            _software_says(match.proof, search),
            Statement(
                "Examiner’s opinion",
                MARK_TITLES[match.review.mark],
                _MARK_TONES[match.review.mark],
                match.review.note.splitlines(),
            ),
        ],
        [*_locations(picture), *_identity(picture), *hits, Fact("Query SHA-256", search.query.sha256, code=True)],
    )


def _software_says(proof: Proof, search: SearchSummary) -> Statement:
    relation = proof.relation
    verdict = f"{RELATION_TITLES[relation]}, {'verified' if relation.verified else 'not verified'}"
    how = f" {sentence(proof, search.query.size)}." if _telling_regions(proof) else ""
    return Statement(
        "Software’s finding", verdict, "good" if relation.verified else "none", [prose()["findings"][relation] + how]
    )


def _telling_regions(proof: Proof) -> tuple[Region, ...]:
    """Equal bytes need no geometry, and a chance fit between look-alikes would pass for evidence."""
    return () if proof.relation in (Relation.IDENTICAL, Relation.SIMILAR) else proof.regions


def _caption(report: Report, regions: tuple[Region, ...]) -> str:
    drawn = sum(drawing.ties_drawn(region, len(regions)) for region in regions)
    total = sum(len(region.query_points) for region in regions)
    ties = f" Lines join {drawn} of {counted(total, 'tie point')}." if total else ""
    return ties + _PICTURE_NOTES[report.options.pictures]


def _locations(picture: Picture) -> Iterator[Fact]:
    if not picture.locations:
        yield Fact("Location", "This picture has left the case since the search.")
    for n, location in enumerate(picture.locations[:_LOCATIONS_INSIDE]):
        label = "Location" if len(picture.locations) == 1 else f"Location {n + 1}"
        yield Fact(label, placed(location.path, location.member), code=True)
        if location.file_sha256 != picture.sha256:
            yield Fact("Container", f"SHA-256 {location.file_sha256}", code=True)
    if rest := picture.locations[_LOCATIONS_INSIDE:]:
        yield Fact("", f"and {len(rest):,} more, in the table that follows")


def _more_locations(label: str, picture: Picture) -> Iterator[Block]:
    return tables(
        [Column(f"More locations of {label}", 62, "code"), Column("SHA-256 of the container", 38, "code")],
        (
            Row([placed(at.path, at.member), "" if at.file_sha256 == picture.sha256 else at.file_sha256])
            for at in picture.locations[_LOCATIONS_INSIDE:]
        ),
    )


def _identity(picture: Picture | QueryPicture) -> Iterator[Fact]:
    width, height = picture.size
    truncated = "; the file is cut short, and only its readable part was compared" if picture.truncated else ""
    yield Fact("Picture", f"{picture.format}, {width:,} × {height:,} pixels{truncated}")
    yield Fact("MD5", picture.md5, code=True)
    yield Fact("SHA-1", picture.sha1, code=True)
    yield Fact("SHA-256", picture.sha256, code=True)
