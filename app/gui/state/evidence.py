"""The sources of a case, and their indexing."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal

from tiepoint.app.gui.state.activity import Activity
from tiepoint.app.gui.state.session import Session
from tiepoint.engine.hashlists.flagging import picture_flags
from tiepoint.engine.results import Source, Status
from tiepoint.engine.store.hash_lists import Flag
from tiepoint.engine.wording import counted

_REFRESH_MILLISECONDS = 1000


class Evidence(QObject):
    changed = Signal()  # the sources or their counts
    flags_changed = Signal()
    indexed = Signal()  # a scan ran to its end
    moved = Signal()  # files came, went or lie elsewhere, so what was read of them is stale

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sources: list[Source] = []
        self.status: Status | None = None  # None until it has been read
        self.flags: Mapping[int, Flag] = {}  # by picture id
        self.hidden: frozenset[int] = frozenset()
        self._hide_known = False
        self.activity = Activity(session, session.indexing)
        self._session, self._case = session, session.case
        self._timer = QTimer(self, interval=_REFRESH_MILLISECONDS, singleShot=True)
        self._timer.timeout.connect(self.refresh)
        self.activity.changed.connect(self._refresh_soon)
        self.activity.ended.connect(self.refresh)
        self.activity.ended.connect(self.refresh_flags)
        self.activity.ended.connect(self.moved)

    @property
    def unfinished(self) -> list[Source]:
        return [source for source in self.sources if source.available and (source.waiting or not source.scanned)]

    def hide_known(self, hide: bool) -> None:
        self._hide_known = hide
        self._show_flags(self.flags)

    def refresh_flags(self) -> None:
        self._session.listing.run(partial(picture_flags, self._case), self._show_flags)

    def refresh(self) -> None:
        self._session.listing.run(lambda: (self._case.sources(), self._case.status()), self._show, topic=self)

    def add(self, folders: Sequence[Path]) -> None:
        self._session.records.run(lambda: [self._case.add_source(folder) for folder in folders], self.scan)

    def scan(self, sources: Sequence[Source]) -> None:
        def index(stop: Event) -> Status | None:
            status = self._case.index(*(source.path for source in sources), progress=self.activity.report, stop=stop)
            return None if stop.is_set() else status

        if sources:
            self.activity.run("Indexing", index, self._scanned)
            self.refresh()

    def rename(self, source: Source, name: str) -> None:
        self._change(lambda: self._case.rename_source(source.id, name))

    def relocate(self, source: Source, folder: Path) -> None:
        self._change(lambda: self._case.relocate_source(source.id, folder))

    def remove(self, source: Source) -> None:
        """Behind any scan, which is paused for it."""
        self.activity.stop()
        self.activity.run("Removing the source", lambda _: self._case.remove_source(source.id))

    def _change(self, change: Callable[[], None]) -> None:
        def changed(_: None) -> None:
            self.refresh()
            self.moved.emit()

        self._session.records.run(change, changed)

    def _scanned(self, status: Status | None) -> None:
        if status is None:
            self._session.announced.emit("Indexing is paused.")
        elif not self.activity.progress:
            files = f"{status.indexed:,} of {counted(status.files, 'file')}"
            self._session.announced.emit(f"Indexed {files}. Drop a picture anywhere to find its copies.")
            self.indexed.emit()

    def _refresh_soon(self) -> None:
        if self.activity.progress and not (self._timer.isActive() or self._session.listing.awaits(self)):
            self._timer.start()

    def _show_flags(self, flags: Mapping[int, Flag]) -> None:
        hidden = frozenset(id for id, flag in flags.items() if flag is Flag.KNOWN and self._hide_known)
        if (flags, hidden) != (self.flags, self.hidden):
            self.flags, self.hidden = flags, hidden
            self.flags_changed.emit()

    def _show(self, found: tuple[list[Source], Status]) -> None:
        if found != (self.sources, self.status):
            self.sources, self.status = found
            self.changed.emit()
