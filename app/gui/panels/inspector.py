"""The right of the window: the verdict, the pictures, the review and the facts."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from tiepoint.app.gui.base.widgets import ElidedLabel, Glyph, Placeholder, column, label, named, row, splitter, tool
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.panels.badges import CLONES, NOTHING, RELATIONS, Badge
from tiepoint.app.gui.panels.cues import CueBars
from tiepoint.app.gui.panels.facts import FactsTable
from tiepoint.app.gui.panels.review_bar import ReviewBar
from tiepoint.app.gui.panels.stage import Stage
from tiepoint.app.gui.state.comparison import Comparison, Focus
from tiepoint.app.gui.state.subjects import described, title
from tiepoint.engine.proof import Region, Relation
from tiepoint.engine.wording import RELATION_TITLES, changes, counted, sentence

_MEANINGS = {
    Relation.IDENTICAL: "Verified by SHA-256",
    Relation.COPY: "Verified: the points and the pixels agree",
    Relation.SHARED_REGION: "Verified: a part of each agrees in its pixels",
    Relation.SAME_SCENE: "Not verified: the points agree, but the pixels do not",
    Relation.COMMON_ELEMENT: "Not verified: many unrelated pictures carry this element",
    Relation.SIMILAR: "Not verified: likeness only",
}


class Inspector(QStackedWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._commands, self._evidence = context.commands, context.evidence
        self.comparison = Comparison(context.session, context.thumbnails)
        self.stage = Stage(self.comparison, context.commands)
        self.review = ReviewBar(context)
        self.facts, self.cues = FactsTable(), CueBars()
        self._glyph, self.verdict, self.meaning = Glyph(20), label(role="title"), ElidedLabel("muted")
        self.sentence = label(wrap=True)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.tabs = named(QTabWidget(), "About the pictures")
        self.tabs.addTab(self.facts, "Details")
        self.tabs.addTab(self.cues, "Why it ranks here")
        self._enlarge = tool(context.commands.enlarge)
        policy = self._enlarge.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # which it is in a snapshot
        self._enlarge.setSizePolicy(policy)
        verdict = row(self._glyph, self.verdict, self.meaning, self._enlarge, spacing=8, grow=self.meaning)
        self._heading = column(verdict, self.sentence, margins=(12, 6, 8, 8), spacing=0)
        above = column(self._heading, self.stage, self.review, spacing=0, grow=self.stage, role="panel")
        below = column(self.tabs, role="panel")
        self.halves = splitter(Qt.Orientation.Vertical, {above: 460, below: 200}, grow=above)
        nothing = Placeholder()
        nothing.say("compare", "", "What you select is shown here.")
        self.addWidget(nothing)
        self.addWidget(self.halves)

        context.commands.enlarge.toggled.connect(below.setHidden)
        self.comparison.refocused.connect(self._show)
        self.comparison.rescored.connect(self._show)
        self.comparison.refined.connect(self._show_facts)
        context.evidence.flags_changed.connect(self._show_facts)
        self._show()

    def snapshot(self) -> QPixmap:
        """The pictures as they are on screen, under their verdict."""
        above = self._heading.parentWidget()
        assert above
        self._enlarge.hide()
        picture = above.grab(QRect(0, 0, above.width(), self._heading.height() + self.stage.canvas.height()))
        self._enlarge.show()
        return picture

    def _show(self) -> None:
        focus, commands = self.comparison.focus, self._commands
        self.setCurrentIndex(focus is not None)
        for action in (commands.find_copies, commands.find_region, commands.find_clones, commands.save_view):
            action.setEnabled(focus is not None)
        commands.enlarge.setChecked(commands.enlarge.isChecked() and focus is not None)
        commands.enlarge.setEnabled(focus is not None)
        self.review.show_focus(focus)
        self.cues.show_cues(focus.match.cues if focus and focus.match else {})
        self.tabs.setTabVisible(1, bool(self.cues.cues))
        self._show_facts()

    def _show_facts(self) -> None:
        self.facts.show_sides(self.comparison.sides, self.comparison.names, self._evidence.flags)
        if self.comparison.focus:
            badge, verdict, meaning, words = self._describe(self.comparison.focus)
            self._glyph.show_icon(badge.icon)
            self.verdict.setText(verdict)
            self.meaning.setText(meaning)
            self.sentence.setText(words)

    def _describe(self, focus: Focus) -> tuple[Badge, str, str, str]:
        if self.comparison.proving:
            return Badge("timer-sand"), "Comparing", "", "Looking for tie points…"
        if proof := self.comparison.proof:
            words = sentence(proof, described(focus.subject).size, self.comparison.names[0].lower())
            return RELATIONS[proof.relation], RELATION_TITLES[proof.relation], _MEANINGS[proof.relation], words
        name = title(focus.subject)
        if focus.clones:
            found = counted(len(focus.clones), "repeated region")
            return CLONES, found, name, _cloned(focus.clones)
        if focus.clones is not None:
            return NOTHING, "No clones found", name, "No region of this picture was found again in it."
        return Badge("image-outline"), "Picture", name, "Drag a box on it to search for that region alone."


def _cloned(regions: Sequence[Region]) -> str:
    if len(regions) > 1:
        return "Outlines with one number hold the same pixels."
    return f"The two outlines hold the same pixels, {', '.join(changes(regions[0]))}."
