"""The pictures of a source, read a page at a time as they scroll into view."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal

from tiepoint.app.gui.base.tables import Rows
from tiepoint.app.gui.state.session import Session
from tiepoint.engine.results import Picture

_PAGE = 100
_MOST_KEPT = 20_000


class Pictures(Rows[int]):
    """Its items are picture ids."""

    arrived = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__({"Picture": lambda _: ""}, session)
        self._session = session
        self._asked: set[int] = set()  # pages
        self._known: dict[int, Picture] = {}  # outlives `replace`, so that tiles do not flicker while indexing

    def replace(self, items: Sequence[int]) -> None:
        self._asked.clear()
        super().replace(items)

    def picture(self, row: int) -> Picture | None:
        """None until it has arrived."""
        page = row // _PAGE
        if page not in self._asked:
            self._asked.add(page)
            ids = self.items[page * _PAGE : (page + 1) * _PAGE]
            self._session.thumbnails.run(partial(self._session.case.pictures, ids), self._keep)
        return self._known.get(self.items[row])

    def _keep(self, pictures: list[Picture]) -> None:
        if len(self._known) > _MOST_KEPT:
            self._known.clear()
            self._asked.clear()
        self._known.update({picture.id: picture for picture in pictures})
        self.arrived.emit()
