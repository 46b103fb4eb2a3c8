"""Every file, and part of one, that gave no picture, and why."""

from itertools import chain
from operator import itemgetter

from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.tables import Rows, Table
from tiepoint.app.gui.base.widgets import Choice, Placeholder, column, fill, row, stack
from tiepoint.app.gui.state.session import Session
from tiepoint.app.gui.state.subjects import place
from tiepoint.engine.text import plain

Unread = tuple[str, str]  # the place, from its source's folder on, and the reason


class UnreadList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._by_reason: dict[str | None, list[Unread]] = {None: []}
        self.rows = Rows[Unread]({"File": itemgetter(0), "Why it was not read": itemgetter(1)}, self)
        self.reason = Choice[str | None]("Filter by reason", {None: "Any reason"})
        table = Table("Files that were not read", self.rows, (290,))
        nothing = Placeholder()
        nothing.say("check-all", "Every file was read")
        self._stack = stack(nothing, column(row(self.reason, margins=(12, 8, 8, 4)), table, spacing=0))
        fill(self, self._stack)
        self.reason.currentIndexChanged.connect(self._filter)

    def load(self, source_id: int | None) -> None:
        case = self._session.case

        def read() -> dict[str | None, list[Unread]]:
            by_reason: dict[str | None, list[Unread]] = {None: []}
            above = {source.id: source.path.parent for source in case.sources()}
            for file in chain(case.unread(source_id), case.unread_parts(source_id)):
                unread = (place(str(file.path.relative_to(above[file.source_id])), file.member), plain(file.reason))
                by_reason[None].append(unread)
                by_reason.setdefault(unread[1], []).append(unread)
            return by_reason

        self._session.listing.run(read, self._show, topic=self)

    def _show(self, by_reason: dict[str | None, list[Unread]]) -> None:
        self._by_reason = by_reason
        self.reason.offer(
            {reason: f"{reason or 'Any reason'}  ({len(files):,})" for reason, files in by_reason.items()}
        )
        self._stack.setCurrentIndex(bool(by_reason[None]))
        self._filter()

    def _filter(self) -> None:
        self.rows.replace(self._by_reason[self.reason.value])
