"""How relations, marks, flags and outcomes look. Each has its own symbol, so colour is never the only sign."""

from typing import NamedTuple

from PySide6.QtGui import QIcon

from tiepoint.app.gui.base.theme import Tone, icon
from tiepoint.engine.proof import Relation
from tiepoint.engine.results import Mark, Outcome
from tiepoint.engine.store.hash_lists import Flag


class Badge(NamedTuple):
    symbol: str
    tone: Tone = Tone.MUTED

    @property
    def icon(self) -> QIcon:
        return icon(self.symbol, self.tone)


RELATIONS = {
    Relation.IDENTICAL: Badge("equal-box", Tone.ACCENT),
    Relation.COPY: Badge("checkbox-multiple-blank", Tone.ACCENT),
    Relation.SHARED_REGION: Badge("puzzle", Tone.ACCENT),
    Relation.SAME_SCENE: Badge("camera-outline"),
    Relation.COMMON_ELEMENT: Badge("watermark"),
    Relation.SIMILAR: Badge("approximately-equal"),
}
MARKS = {
    Mark.CONFIRMED: Badge("check-circle", Tone.GOOD),
    Mark.REJECTED: Badge("close-circle", Tone.BAD),
    Mark.UNSURE: Badge("help-circle", Tone.WARN),
}
FLAGS = {Flag.NOTABLE: Badge("flag", Tone.BAD), Flag.KNOWN: Badge("shield-check-outline")}
NOTHING = Badge("minus-circle-outline")
OUTCOMES = {
    Outcome.FOUND: Badge("check-decagram", Tone.ACCENT),
    Outcome.NO_COPY: NOTHING,
    Outcome.TOO_LITTLE_DETAIL: Badge("blur", Tone.WARN),
    Outcome.LIKENESS_ONLY: Badge("approximately-equal"),
}
REVIEWED = Badge("check-all", Tone.GOOD)
WARNING = Badge("alert-outline", Tone.WARN)
NOTE = Badge("note-text-outline")
CLONES = Badge("content-duplicate", Tone.ACCENT)
