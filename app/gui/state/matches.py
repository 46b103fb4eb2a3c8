"""The matches of one picture, filtered and in order."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject

from tiepoint.app.gui.base.tables import Rows
from tiepoint.app.gui.state.evidence import Evidence
from tiepoint.app.gui.state.reviews import Reviews
from tiepoint.app.gui.state.subjects import places, title
from tiepoint.engine.proof import Relation
from tiepoint.engine.results import Mark, Match, Picture, Review, Subject
from tiepoint.engine.text import plain
from tiepoint.engine.wording import RELATION_TITLES, tie_points

_STRENGTH = {relation: place for place, relation in enumerate(Relation)}


@dataclass(frozen=True)
class Filter:
    relations: frozenset[Relation] = frozenset(Relation)
    source_id: int | None = None
    marks: frozenset[Mark | None] = frozenset((*Mark, None))


class Matches(Rows[Match]):
    def __init__(self, evidence: Evidence, reviews: Reviews, parent: QObject) -> None:
        super().__init__(
            {
                "Name": lambda match: title(match.picture),
                "Relation": lambda match: "Reference" if self.is_reference(match) else RELATION_TITLES[match.relation],
                "Mark": lambda match: (self.review(match).mark or "").capitalize(),
                "Score": lambda match: float(match.score),
                "Tie points": lambda match: tie_points(match.proof),
                "Width": lambda match: match.picture.size[0],
                "Height": lambda match: match.picture.size[1],
                "Files": lambda match: len(match.picture.locations),
                "Note": lambda match: plain(self.review(match).note),
                "Path": lambda match: "".join(places(match.picture)[:1]),
            },
            parent,
        )
        self.subject: Subject | None = None
        self.all: Sequence[Match] = ()
        self._evidence, self._reviews = evidence, reviews

    def is_reference(self, match: Match) -> bool:
        """In a group, the member that the others are compared with."""
        return isinstance(self.subject, Picture) and match.picture.id == self.subject.id

    def review(self, match: Match) -> Review:
        return self._reviews.of(self.subject, match) if self.subject else match.review

    def arrange(self, wanted: Filter) -> None:
        """Strongest relation first, and within each as the search ranked them."""
        kept = [match for match in self.all if match.relation in wanted.relations]
        if wanted.source_id is not None:
            kept = [match for match in kept if any(at.source_id == wanted.source_id for at in match.picture.locations)]
        if wanted.marks != Filter.marks:
            kept = [match for match in kept if self.review(match).mark in wanted.marks]
        if hidden := self._evidence.hidden:
            kept = [match for match in kept if match.picture.id not in hidden]
        self.replace(sorted(kept, key=lambda match: -1 if self.is_reference(match) else _STRENGTH[match.relation]))
