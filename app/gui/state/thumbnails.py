"""Thumbnails, fetched as they scroll into view."""

from collections import OrderedDict
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from tiepoint.app.gui.state.session import Session
from tiepoint.app.gui.state.subjects import described
from tiepoint.app.gui.viewer.images import Shown
from tiepoint.engine.results import Subject

_MOST_KEPT = 600  # more of the smallest tiles than a listing shows on a 4K screen
_TILE_WIDTHS = {-1: 98, 0: 128, 1: 190, 2: 300}  # by size: 4, 3, 2 and 1 across a listing of the usual width


class Thumbnails(QObject):
    changed = Signal()
    resized = Signal(int)

    def __init__(self, session: Session, size: int) -> None:
        super().__init__(session)
        self._session = session
        self._blur = False
        self._size = size
        self.grow(0)
        self._kept: OrderedDict[str, Shown | None] = OrderedDict()

    @property
    def tile_width(self) -> int:
        return _TILE_WIDTHS[self._size]

    def grow(self, steps: int) -> None:
        self._size = min(max(self._size + steps, min(_TILE_WIDTHS)), max(_TILE_WIDTHS))
        self.resized.emit(self._size)

    def set_blur(self, blur: bool) -> None:
        self._blur = blur
        self.changed.emit()

    def image(self, subject: Subject, width: float) -> QImage | None:
        """None until it has arrived."""
        key = subject.identity
        if key not in self._kept:
            self._kept[key] = None
            self._session.thumbnails.run(partial(self.fetch, subject), partial(self._keep, key), topic=key)
            if len(self._kept) > _MOST_KEPT:
                self._session.thumbnails.drop(self._kept.popitem(last=False)[0])
        self._kept.move_to_end(key)
        return shown.image(width, blur=self._blur) if (shown := self._kept[key]) else None

    def fetch(self, subject: Subject) -> Shown:
        """Reads the catalog, so it belongs on a lane."""
        return Shown.of_thumbnail(self._session.case.thumbnail(subject), described(subject).size)

    def _keep(self, key: str, shown: Shown) -> None:
        self._kept[key] = shown
        self.changed.emit()
