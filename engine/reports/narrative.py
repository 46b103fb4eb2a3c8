"""A report as a document: the summary first, then the exhibits, then what a second examiner needs."""

from collections import Counter
from collections.abc import Iterator

from tiepoint.engine.proof import Relation
from tiepoint.engine.reports import exhibits
from tiepoint.engine.reports.blocks import Block, Column, Cover, Fact, Facts, Heading, Paragraph, Row, Tally, tables
from tiepoint.engine.reports.model import Report
from tiepoint.engine.reports.phrases import listed, moment, others, prose, settings
from tiepoint.engine.results import Mark, Outcome
from tiepoint.engine.store.hash_lists import Flag
from tiepoint.engine.text import placed
from tiepoint.engine.tuning import Tuning
from tiepoint.engine.wording import RELATION_TITLES, counted, headline


def document(report: Report) -> Iterator[Block]:
    yield _cover(report)
    yield from _summary(report)
    yield from _findings(report)
    yield from _hash_lists(report)
    yield from _evidence(report)
    yield from _method()
    yield from _record(report)


def summary_sentences(report: Report) -> Iterator[str]:
    """What was done and found, in a paragraph each, for a reader who will read nothing else."""
    status, marks = report.status, report.marks
    unread = f" The other {status.unread:,} gave no picture and could not be searched." if status.unread else ""
    if status.unread_parts:
        unread += f" {counted(status.unread_parts, 'item')} inside the files that were read gave no picture."
    yield (
        f"The evidence is {counted(status.files, 'file')} in {counted(len(report.sources), 'folder')}. Tiepoint read "
        f"{counted(status.pictures, 'distinct picture')} from {status.indexed:,} of them.{unread}"
    )
    yield _search_sentences(report)
    if marks:
        opinions = {
            "confirmed": marks[Mark.CONFIRMED],
            "marked as not a match": marks[Mark.REJECTED],
            "marked as unsure": marks[Mark.UNSURE],
            "unmarked": marks[None],
        }
        given = listed(f"{n:,} {'is' if n == 1 else 'are'} {opinion}" for opinion, n in opinions.items() if n)
        yield f"The examiner’s opinion is kept apart from the software’s finding. Of the exhibits, {given}."
    more = []
    if report.n_groups:
        more.append(f"The evidence holds {counted(report.n_groups, 'group')} of pictures that copy one another.")
    if report.n_clone_tests:
        tested = counted(report.n_clone_tests, "picture")
        more.append(f"A test of {tested} for repeated regions found some in {report.n_with_clones or 'none'}.")
    if n_notable := sum(each.hits for each in report.hash_lists if each.flag is Flag.NOTABLE):
        more.append(f"Comparing the evidence with lists of notable files gave {counted(n_notable, 'hit')}.")
    if more:
        yield " ".join(more)
    n_left_out = sum(overview.n_left_out for overview in report.overviews)
    left_out = f" That leaves out {others(n_left_out, report.options.scope)}." if n_left_out else ""
    yield f"{prose()['scopes'][report.options.scope]}{left_out} {prose()['pictures'][report.options.pictures]}".strip()


def warnings(report: Report) -> Iterator[str]:
    if report.log_break:
        yield f"The audit log of this case has been altered. {report.log_break}"
    if report.last_check and not report.last_check.facts["intact"]:
        yield f"The last check of this case, on {moment(report.last_check.time)}, found changed or missing items."
    for name, count in report.lists_behind.items():
        yield f"The hash list “{name}” has yet to be compared with {counted(count, 'item')} of the evidence."
    if n_earlier := report.n_with_other_codebooks():
        yield (
            f"{counted(n_earlier, 'search', 'searches')} ran with other codebooks, before the evidence was indexed "
            "again, and may give other results if repeated."
        )
    if n_partial := sum(
        bool(overview.search.coverage.waiting) or overview.search.coverage.pictures < report.status.pictures
        for overview in report.overviews
    ):
        yield (
            f"{counted(n_partial, 'search', 'searches')} ran before all of the evidence had been read, and may have "
            "missed copies in the rest. Each search states how much it covered."
        )


def _search_sentences(report: Report) -> str:
    if not report.overviews:
        return "No picture has been searched for."
    searches = [overview.search for overview in report.overviews]
    outcomes = Counter(search.outcome for search in searches)
    n_verified = counted(sum(search.n_verified for search in searches), "verified match", "verified matches")
    results = {
        Outcome.FOUND: f"found {n_verified}" + " between them" * (outcomes[Outcome.FOUND] > 1),
        Outcome.NO_COPY: "found no copy",
        Outcome.TOO_LITTLE_DETAIL: "had a query with too little detail to test",
        Outcome.LIKENESS_ONLY: "only ranked by likeness, which cannot show or rule out a copy",
    }
    if len(searches) == 1:
        opening = f"Tiepoint made one search, which {results[searches[0].outcome]}."
    else:
        parts = (f"{outcomes[outcome]:,} {result}" for outcome, result in results.items() if outcomes[outcome])
        opening = f"Tiepoint made {len(searches):,} searches, each for one picture. Of these, {listed(parts)}."
    return f"{opening} {prose()['introductions']['verified']}"


def _cover(report: Report) -> Cover:
    details = report.details
    title = details.title or "Search for copies of pictures"
    facts = [
        Fact("Case number", details.number or "Not given"),
        Fact("Examiner", details.examiner or "Not given"),
        Fact("Report made", moment(report.made)),
        Fact("Software", f"Tiepoint {report.versions['tiepoint']}"),
    ]
    running_title = " · ".join(filter(None, [details.number, title]))
    seal = f"Audit log entry {report.log_entry.number}: {report.log_entry.hash}" if report.log_entry else ""
    return Cover("Picture comparison report", title, facts, running_title, seal)


def _summary(report: Report) -> Iterator[Block]:
    yield Heading("Summary")
    yield from (Paragraph(text, warning=True) for text in warnings(report))
    n_verified = sum(overview.search.n_verified for overview in report.overviews)
    counts = [
        counted(report.status.files, "file") + " in the evidence",
        counted(len(report.overviews), "search", "searches") + " made",
        counted(n_verified, "match", "matches") + " verified by the software",
        counted(report.marks[Mark.CONFIRMED], "exhibit") + " confirmed by the examiner",
    ]
    yield Tally([Fact(label, number) for number, label in (count.split(" ", 1) for count in counts)])
    yield from map(Paragraph, summary_sentences(report))
    yield from tables(
        [
            Column("Search", 10),
            Column("Query", 36),
            Column("Software’s finding", 28),
            Column("Exhibits", 12, "number"),
            Column("Confirmed", 14, "number"),
        ],
        (
            Row(
                [
                    str(overview.number),
                    exhibits.short_name(overview.search.query) + (" (a part)" if overview.search.region else ""),
                    headline(overview.search),
                    f"{overview.n_exhibits:,}",
                    f"{overview.marks[Mark.CONFIRMED]:,}",
                ],
                anchor=f"search-{overview.number}",
            )
            for overview in report.overviews
        ),
    )


def _findings(report: Report) -> Iterator[Block]:
    for heading, key, with_exhibits in (("Exhibits", "exhibits", True), ("Searches with no exhibit", "none", False)):
        if overviews := [each for each in report.overviews if bool(each.n_exhibits) is with_exhibits]:
            yield from _section(heading, key, new_page=with_exhibits)
        for overview in overviews:
            yield from exhibits.search_blocks(report, overview)
    if report.n_groups:
        yield from _section("Groups of copies", "groups")
    for number, group in report.groups():
        yield from exhibits.group_blocks(report, number, group)
    if report.n_clone_tests:
        yield from _section("Repeated regions", "clones")
    yield from exhibits.clone_blocks(report)


def _hash_lists(report: Report) -> Iterator[Block]:
    if not report.hash_lists:
        return
    yield from _section("Hash lists", "hash_lists")
    yield from tables(
        [
            Column("List", 25),
            Column("Flags as", 12),
            Column("Format", 16),
            Column("SHA-256 of the list", 38, "code"),
            Column("Hits", 9, "number"),
        ],
        (
            Row([each.name, each.flag.title(), each.format, each.sha256 or "Looked up in place", f"{each.hits:,}"])
            for each in report.hash_lists
        ),
    )
    yield from tables(
        [Column("Notable file", 56, "code"), Column("List", 20), Column("The list’s entry", 24)],
        (Row([placed(file.path, file.member), file.hit.list_name, file.hit.label]) for file in report.notable_files()),
    )


def _evidence(report: Report) -> Iterator[Block]:
    yield from _section("The evidence", "evidence")
    yield from tables(
        [
            Column("Source", 16),
            Column("Folder", 37, "code"),
            Column("Last scanned", 26),
            Column("Files", 10, "number"),
            Column("Unread", 11, "number"),
        ],
        (
            Row(
                [
                    source.name,
                    str(source.path),
                    moment(source.scanned) if source.scanned else "Not finished",
                    f"{source.files:,}",
                    f"{source.unread:,}",
                ]
            )
            for source in report.sources
        ),
    )
    yield Heading("What was not read", level=2)
    yield Paragraph(prose()["introductions"]["unread" if report.status.unread + report.status.unread_parts else "read"])
    yield from tables(
        [Column("File", 62, "code"), Column("Reason", 38)],
        (Row([placed(file.path, file.member), file.reason]) for file in report.unread()),
    )


def _method() -> Iterator[Block]:
    yield Heading("Method")
    yield from map(Paragraph, prose()["method"]["steps"])
    yield from tables(
        [Column("Finding", 20, "term"), Column("Meaning", 69), Column("Verified", 11)],
        (
            Row([RELATION_TITLES[relation], prose()["relations"][relation], "Yes" if relation.verified else "No"])
            for relation in Relation
        ),
    )
    yield Heading("Known limits", level=2)
    yield from map(Paragraph, prose()["method"]["limits"])


def _record(report: Report) -> Iterator[Block]:
    yield Heading("The record")
    yield from map(Paragraph, prose()["record"]["paragraphs"])
    facts = []
    if entry := report.log_entry:
        facts += [
            Fact("Audit log", f"{counted(entry.number, 'entry', 'entries')}, the latest on {moment(entry.time)}"),
            Fact("Latest hash", entry.hash, code=True),
            Fact("Chain", report.log_break or "Unbroken when this report was made"),
        ]
    check = report.last_check
    facts += [
        Fact("Last check", f"{moment(check.time)}. {check.facts['summary']}" if check else "None has been made"),
        Fact("Case created", moment(report.details.created)),
        Fact("Case settings", settings(report.details.profile.to_json() | {"format": report.details.format_version})),
        Fact("Search defaults", settings(Tuning().to_json())),
        Fact("Codebooks", report.details.codebook_hash, code=True),
        Fact("Versions", ", ".join(f"{name} {version}" for name, version in report.versions.items())),
    ]
    yield Facts(facts)


def _section(heading: str, key: str, *, new_page: bool = False) -> Iterator[Block]:
    yield Heading(heading, new_page=new_page)
    yield Paragraph(prose()["introductions"][key])
