"""An open case, and the threads that work on it."""

from pathlib import Path
from threading import Event, Thread
from weakref import WeakSet

from PySide6.QtCore import QObject, Signal

from tiepoint.app.gui.base.jobs import Lane
from tiepoint.engine.case import Case, is_case
from tiepoint.engine.errors import CaseBusyError, CaseError
from tiepoint.engine.text import plain


def open_case(folder: Path | None) -> Case:
    """Make it if need be. Beside another writer it is read-only."""
    try:
        return Case(folder)
    except CaseBusyError:
        return Case(folder, read_only=True)


def open_existing(folder: Path) -> Case:
    if not is_case(folder):
        raise CaseError(f"There is no case in {plain(folder)}. To search its pictures, add it as evidence.")
    return open_case(folder)


class Session(QObject):
    """Each kind of work has its own lane, so that a long job never holds up a quick one."""

    failed = Signal(str)
    announced = Signal(str)

    def __init__(self, case: Case, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.case = case
        self.records = Lane(self)  # quick reads and writes, whose order matters
        self.listing = Lane(self)  # reads that grow with the case
        self.thumbnails = Lane(self)
        self.viewing = Lane(self)  # full pictures, and what is worked out from them
        self.searching = Lane(self)
        self.indexing = Lane(self)
        self.analysing = Lane(self)  # groups and clones
        self.tasks = Lane(self)  # whatever a dialog waits for
        self._lanes = self.findChildren(Lane)
        self._stops: WeakSet[Event] = WeakSet()
        self._closing = Thread(target=self._let_go)
        for lane in self._lanes:
            lane.failed.connect(self.failed)

    @property
    def busy(self) -> bool:
        return any(lane.busy for lane in self._lanes)

    def stop_signal(self) -> Event:
        """For a long job. Closing the session sets it."""
        stop = Event()
        self._stops.add(stop)
        return stop

    def close(self) -> None:
        """Returns at once. Marks that are still queued are stored, and then the case is freed."""
        if self._closing.ident:
            return
        for stop in self._stops:
            stop.set()
        for lane in self._lanes:
            lane.close(finish_queued=lane is self.records)
        self._closing.start()

    def wait(self) -> None:
        self._closing.join()

    def _let_go(self) -> None:
        self.records.join()
        self.case.close()
        for lane in self._lanes:
            lane.join()
