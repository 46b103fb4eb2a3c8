"""What the inspector shows: thumbnails at once, then the proof and the full pictures as they arrive."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from tiepoint.app.gui.state.session import Session
from tiepoint.app.gui.state.subjects import same
from tiepoint.app.gui.state.thumbnails import Thumbnails
from tiepoint.app.gui.viewer.alignment import align
from tiepoint.app.gui.viewer.images import Shown
from tiepoint.engine.proof import Proof, Region, Relation
from tiepoint.engine.results import Match, Picture, SearchSummary, Subject


@dataclass(frozen=True)
class Focus:
    """A picture alone, beside a match, or with the regions that it repeats."""

    subject: Subject
    match: Match | None = None
    clones: tuple[Region, ...] | None = None

    @property
    def subjects(self) -> list[Subject]:
        return [self.subject, self.match.picture] if self.match else [self.subject]

    def shows_as(self, other: "Focus") -> bool:
        """True if only the ranking differs, which is no reason to lose the zoom."""
        pairs = [focus.match and (focus.match.picture, focus.match.relation) for focus in (self, other)]
        same_subject = self.subject == other.subject or (
            isinstance(self.subject, SearchSummary) and same(self.subject, other.subject)
        )
        return same_subject and pairs[0] == pairs[1] and self.clones is other.clones


@dataclass(frozen=True)
class Side:
    subject: Subject
    picture: Shown
    metadata: Mapping[str, str] | None = None
    loading: bool = True
    unplugged: bool = False


class Comparison(QObject):
    refocused = Signal()  # another picture or pair
    rescored = Signal()  # the same pair, ranked afresh
    refined = Signal()  # more is known of the same one

    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session)
        self.focus: Focus | None = None
        self.sides: list[Side] = []
        self.proof: Proof | None = None
        self.proving = False
        self._session, self._thumbnails = session, thumbnails

    @property
    def regions(self) -> tuple[Region, ...]:
        return self.proof.regions if self.proof else (self.focus and self.focus.clones) or ()

    @property
    def names(self) -> tuple[str, str]:
        """What the two sides are called."""
        if self.focus and self.focus.clones:
            return "One place", "The other"
        return "Reference" if self.focus and isinstance(self.focus.subject, Picture) else "Query", "Match"

    def show(self, focus: Focus | None) -> None:
        if focus and self.focus and focus.shows_as(self.focus) and not any(side.unplugged for side in self.sides):
            self._session.thumbnails.drop(self)
            self.focus = focus
            self.rescored.emit()
            return
        kept = {side.subject.identity: side for side in self.sides if not side.unplugged}

        def fetch(subject: Subject) -> Side:
            side = kept.get(subject.identity) or Side(subject, self._thumbnails.fetch(subject))
            return replace(side, subject=subject)

        subjects = focus.subjects if focus else []
        self._session.thumbnails.run(lambda: list(map(fetch, subjects)), partial(self._open, focus), topic=self)

    def align(self, region: Region, done: Callable[[list[Shown]], object]) -> None:
        """Gives the query's part, the match laid over it, and their difference."""
        first, second = self.sides[0].picture, self.sides[-1].picture

        def work() -> list[Shown]:
            layers = align(first.pixels, first.size, second.pixels, second.size, region)
            return [Shown.of(layer, (layer.shape[1], layer.shape[0])) for layer in layers]

        self._session.viewing.run(work, done, topic="alignment")

    def _open(self, focus: Focus | None, sides: list[Side]) -> None:
        viewing, match = self._session.viewing, focus.match if focus else None
        for topic in (0, 1, "proof", "alignment"):
            viewing.drop(topic)
        self.focus, self.sides, self.proof = focus, sides, match.proof if match else None
        self.proving = bool(match and not match.proof.regions and match.relation is not Relation.IDENTICAL)
        for place, side in enumerate(sides):
            if side.loading:
                viewing.run(partial(self._read, side), partial(self._sharpen, place), topic=place)
        if focus and match and self.proving:
            viewing.run(partial(self._session.case.prove, focus.subject, match.picture), self._proved, topic="proof")
        self.refocused.emit()

    def _read(self, side: Side) -> Side:
        case = self._session.case
        pixels = case.pixels(side.subject)
        if pixels is None:
            return replace(side, loading=False, unplugged=True)
        return replace(
            side, picture=Shown.of(pixels, side.picture.size), metadata=case.metadata(side.subject), loading=False
        )

    def _sharpen(self, place: int, side: Side) -> None:
        self.sides[place] = side
        self.refined.emit()

    def _proved(self, proof: Proof) -> None:
        self.proof, self.proving = proof, False
        self.refined.emit()
