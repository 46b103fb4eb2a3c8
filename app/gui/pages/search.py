"""The queries, their matches, and the tuning."""

from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.widgets import (
    ElidedLabel,
    Glyph,
    Placeholder,
    button,
    column,
    header,
    label,
    stack,
    tool,
)
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.dialogs.prompts import confirm
from tiepoint.app.gui.pages.page import FIRST_START, Page
from tiepoint.app.gui.panels.badges import OUTCOMES, WARNING
from tiepoint.app.gui.panels.notice import Notice
from tiepoint.app.gui.panels.queries import QueryList
from tiepoint.app.gui.panels.results import Results
from tiepoint.app.gui.panels.tuning import TuningPanel
from tiepoint.app.gui.state.comparison import Focus
from tiepoint.app.gui.state.searches import Searches
from tiepoint.app.gui.state.subjects import place
from tiepoint.engine.results import Outcome, Search, UnreadQuery
from tiepoint.engine.text import plain
from tiepoint.engine.wording import counted, headline

_EXPLANATIONS = {
    Outcome.NO_COPY: "Nothing passed the test of points and pixels. These are the nearest.",
    Outcome.TOO_LITTLE_DETAIL: "Only an identical file could be proved. There may still be an edited copy.",
    Outcome.LIKENESS_ONLY: "This is a likeness ranking, so a copy may be missing from it. Select a picture to test it.",
}


class SearchPage(Page):
    def __init__(self, context: Context, searches: Searches) -> None:
        super().__init__(context)
        self.searches = searches
        commands = context.commands
        self.queries, self.tuning = QueryList(context, searches), TuningPanel(searches, commands)
        self.entries = self.queries.entries
        self.sidebar = column(self.queries, self.tuning, spacing=0, grow=self.queries, role="panel")

        self.results = Results(context)
        self.gallery = self.results.grid
        self._glyph, self.headline = Glyph(20), ElidedLabel("title")
        self.headline.setContentsMargins(5, 0, 0, 0)
        self.explanation = label(role="muted", wrap=True)
        self.explanation.setContentsMargins(12, 0, 8, 8)
        self.coverage = Notice(button("Search Again", searches.repeat_stale))
        top = header(self._glyph, self.headline, tool(commands.more), tool(commands.search_again), grow=self.headline)
        self._found = column(top, self.explanation, self.coverage, self.results, spacing=0, grow=self.results)
        self._choose = button("Choose Pictures…", commands.add_queries.trigger, primary=True)
        self.placeholder = Placeholder(self._choose)
        self._stack = stack(self.placeholder, self._found)
        self.listing = column(self._stack, role="panel")

        commands.search_again.triggered.connect(lambda: searches.repeat([searches.current]))
        commands.search_all_again.triggered.connect(lambda: searches.repeat(searches.entries))
        commands.remove_query.triggered.connect(self._remove)
        commands.more.triggered.connect(searches.show_more)
        self.results.focused.connect(self.focused)
        self.results.exhausted.connect(searches.select_next_found)
        self.results.recalled.connect(searches.select_search)
        searches.listed.connect(self._show_state)
        searches.shown.connect(self._show_search)
        for source in (searches.activity, context.evidence.activity):
            source.changed.connect(self._show_state)
        self._show_state()

    @property
    def focus(self) -> Focus | None:
        return self.results.focus

    @property
    def selection(self) -> frozenset[tuple[int, int]]:
        """Search and picture ids, as a report takes them."""
        search = self.searches.search
        return frozenset((search.id, match.picture.id) for match in self.results.selected) if search else frozenset()

    @property
    def keyboard(self) -> QWidget:
        return self.results

    def _remove(self) -> None:
        question = "Remove this query and its results from the case? Your marks and notes are kept."
        confirm(self.listing, "Remove Query", question, "Remove", self.searches.remove_current)

    def _show_search(self) -> None:
        search = self.searches.search
        self._show_state()
        self.results.show_matches(search, search.matches if search else ())

    def _show_state(self) -> None:
        search, commands = self.searches.search, self.context.commands
        for action in (commands.search_again, commands.search_all_again, commands.more):
            action.setEnabled(search is not None)
        commands.remove_query.setEnabled(self.searches.current is not None)
        self._stack.setCurrentWidget(self._found if search else self.placeholder)
        if search:
            self._glyph.show_icon(OUTCOMES[search.outcome].icon)
            self.headline.setText(headline(search) + (" for the region" if search.region else ""))
            self.explanation.setText(_EXPLANATIONS.get(search.outcome, ""))
            self.explanation.setVisible(search.outcome in _EXPLANATIONS)
            self.coverage.say(self._gap(search))
        else:
            self._show_placeholder()

    def _gap(self, search: Search) -> str:
        """What the search did not see, if anything."""
        seen, status = search.coverage, self.context.evidence.status
        if self.searches.is_partial(search):
            share = f", {int(100 * seen.share)}% of the files listed so far" if seen.waiting else ""
            return f"This search covered {counted(seen.pictures, 'picture')}{share}. It runs again when indexing ends."
        if status and self.searches.is_stale(search):
            return f"This search covered {counted(seen.pictures, 'picture')}; the case now has {status.pictures:,}."
        return ""

    def _show_placeholder(self) -> None:
        entry, searches, evidence = self.searches.current, self.searches, self.context.evidence
        starting = evidence.activity.progress and not (evidence.status and evidence.status.pictures)
        self._choose.setVisible(not (starting or searches.holding or searches.activity.progress))
        if isinstance(entry, UnreadQuery):
            self.placeholder.say(
                WARNING.symbol,
                "This query could not be read",
                f"{place(entry.name, entry.member)}\n{plain(entry.reason)}",
            )
        elif searches.activity.progress:
            self.placeholder.say("timer-sand", "Searching…")
        elif starting:
            self.placeholder.say("timer-sand", "Indexing the evidence…", FIRST_START)
        elif searches.holding:
            self.placeholder.say(
                "folder-plus-outline",
                "Nothing to search in yet",
                "Drop a folder of evidence. The search starts once it is indexed.",
            )
        else:
            advice = "Files, a whole folder or a picture from a browser will do. You can also paste one."
            self.placeholder.say("image-search-outline", "Drop a picture to find its copies", advice)
