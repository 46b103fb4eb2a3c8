"""What a report holds, whatever its format. The long parts are read from the case as they are written."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from tiepoint.engine.case import Case
from tiepoint.engine.errors import SettingError
from tiepoint.engine.hashlists import flagging
from tiepoint.engine.progress import OnCount, Steps
from tiepoint.engine.reports.options import ReportOptions, Scope
from tiepoint.engine.results import Clones, Group, Mark, Match, Search, SearchSummary, UnreadFile
from tiepoint.engine.store import audit
from tiepoint.engine.store.hash_lists import Flag, FlaggedFile, Hit
from tiepoint.engine.versions import versions


@dataclass(frozen=True)
class Overview:
    """A search, and what the report takes from it."""

    number: int
    search: SearchSummary
    marks: Counter[Mark | None]  # of its exhibits
    n_left_out: int

    @property
    def n_exhibits(self) -> int:
        return self.marks.total()


@dataclass(frozen=True)
class Finding:
    """A match as an exhibit."""

    exhibit: str  # such as "2.5", the fifth exhibit of the second search
    match: Match
    hits: list[Hit]


class Report:
    """One state of a case, narrowed to what the examiner chose."""

    def __init__(self, case: Case, options: ReportOptions, progress: OnCount | None = None) -> None:
        self.case, self.options = case, options
        self._selection = frozenset(options.selection)
        self.made = audit.now()
        self.versions = versions()
        self.details, self.status, self.sources = case.details(), case.status(), case.sources()

        db = case.catalog.read()
        self.log_entry = audit.latest(db)
        self.log_break = audit.first_break(db)
        self.last_check = audit.latest(db, audit.Action.VERIFIED)

        self.overviews = list(self._overviews())
        if options.scope is Scope.SELECTION and not self.overviews:
            raise SettingError("The selection holds no match of a stored search, so there is nothing to report.")
        # A report of chosen matches must not bring other pictures of the case along.
        whole_case = options.scope in (Scope.ALL, Scope.VERIFIED)
        self._groups = case.groups() if whole_case else list(self._confirmed_groups())
        self._clones = sorted(case.stored_clones(), key=lambda each: not each.regions) if whole_case else []
        self.hash_lists = flagging.lists(case)
        self.lists_behind = flagging.behind(case)
        self._with_notable = whole_case and any(each.flag is Flag.NOTABLE and each.hits for each in self.hash_lists)

        self.marks: Counter[Mark | None] = sum((overview.marks for overview in self.overviews), Counter())
        self.n_groups, self.n_clone_tests = len(self._groups), len(self._clones)
        self.n_with_clones = sum(bool(clones.regions) for clones in self._clones)
        n_shown = len(self.overviews) + self.marks.total() + sum(len(group.members) for group in self._groups)
        self.n_pictures = n_shown + self.n_with_clones
        self._steps = Steps(n_shown + self.n_clone_tests + self.status.unread + self.status.unread_parts, progress)

    def findings(self, overview: Overview) -> tuple[Search, Iterator[Finding]]:
        search = self.case.stored_search(overview.search.id)
        chosen = [match for match in search.matches if self._holds(search, match)]
        self._steps.advance(1)
        return search, self._steps.each(
            Finding(f"{overview.number}.{place}", match, flagging.hits_of(self.case, match.picture))
            for place, match in enumerate(chosen, 1)
        )

    def groups(self) -> Iterator[tuple[int, Group]]:
        for number, group in enumerate(self._groups, 1):
            yield number, group
            self._steps.advance(len(group.members))

    def clones(self) -> Iterator[tuple[int, Clones]]:
        return self._steps.each(enumerate(self._clones, 1))

    def notable_files(self) -> Iterator[FlaggedFile]:
        return flagging.flagged_files(self.case, Flag.NOTABLE) if self._with_notable else iter(())

    def unread(self) -> Iterator[UnreadFile]:
        return self._steps.each(chain(self.case.unread(), self.case.unread_parts()))

    def n_with_other_codebooks(self) -> int:
        """The searches that ran before the case was indexed again with today's."""
        outdated: set[int] = set()
        current: set[int] = set()
        for entry in () if self.log_break else audit.entries(self.case.catalog.read()):
            if entry.action == audit.Action.CODEBOOKS_CHANGED:
                outdated, current = outdated | current, set()
            elif entry.action in (audit.Action.SEARCHED, audit.Action.SEARCH_TUNED):
                current.add(entry.facts["search"])
        return len((outdated - current) & {overview.search.id for overview in self.overviews})

    def _overviews(self) -> Iterator[Overview]:
        summaries = self.case.searches()
        if self.options.scope is Scope.SELECTION:
            selected = {search_id for search_id, _ in self._selection}
            summaries = [summary for summary in summaries if summary.id in selected]
        for number, summary in enumerate(summaries, 1):
            matches = self.case.stored_search(summary.id).matches
            marks = Counter(match.review.mark for match in matches if self._holds(summary, match))
            yield Overview(number, summary, marks, len(matches) - marks.total())

    def _holds(self, search: SearchSummary, match: Match) -> bool:
        return {
            Scope.ALL: True,
            Scope.VERIFIED: match.verified,
            Scope.CONFIRMED: match.review.mark is Mark.CONFIRMED,
            Scope.SELECTION: (search.id, match.picture.id) in self._selection,
        }[self.options.scope]

    def _confirmed_groups(self) -> Iterator[Group]:
        for group in self.case.groups() if self.options.scope is Scope.CONFIRMED else ():
            first, *rest = group.members
            kept = [each for each in rest if self.case.review(first.picture, each.picture).mark is Mark.CONFIRMED]
            if kept:
                ids = {member.picture.id for member in (first, *kept)}
                yield Group(
                    tuple(replace(each, crop_of=tuple(sorted(ids & set(each.crop_of)))) for each in (first, *kept))
                )
