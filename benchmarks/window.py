"""Time the window: `python -m benchmarks.window PHOTOS...`. It needs a display, or QT_QPA_PLATFORM=offscreen.

It starts with no kernel compiled. The folders are then indexed into a new case through the window, and crops of
their photographs are dropped as queries.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice, pairwise
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QAbstractItemView, QApplication

from benchmarks.measuring import report, seconds
from benchmarks.sets import photos_in, upright
from tests.gui.driver import User
from tiepoint.app.gui import prepare_interpreter
from tiepoint.app.gui.base.lifetimes import cycles_collected_here

QUERIES = 20
LAUNCHES = 5
LONG_LIST = 100_000
SCROLL_STOPS = 50
# The whole command, cut short as its window is first painted.
UNTIL_PAINTED = """
import os, sys
from tiepoint.app.cli import main
from tiepoint.app.gui.panels.status import StatusBar
StatusBar.paintEvent = lambda *_: os._exit(0)
main()
"""


def milliseconds(name: str, samples: list[float]) -> None:
    report(name, {"median_ms": round(1000 * statistics.median(samples)), "worst_ms": round(1000 * max(samples))})


@contextmanager
def stalls(name: str) -> Iterator[None]:
    """Report the longest time for which the event loop did not turn, and the most work that it did in one turn."""
    ticks = []
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append((time.perf_counter(), time.thread_time())))
    timer.start()
    yield
    timer.stop()
    clocks = list(zip(*ticks, strict=True))
    wall, cpu = (round(1000 * max(later - earlier for earlier, later in pairwise(clock))) for clock in clocks)
    report(name, {"seconds": round(ticks[-1][0] - ticks[0][0], 1), "longest_stall_ms": wall, "longest_cpu_ms": cpu})


def until_shown(user: User, act: Callable[[], object]) -> float:
    """From an action until the results that it asks for are painted."""
    searches = user.window.searches
    before, start = searches.search, time.perf_counter()
    act()
    user.wait(lambda: searches.search is not before)
    user.page.gallery.viewport().repaint()
    elapsed = time.perf_counter() - start
    user.wait()
    return elapsed


def write_crops(photos: list[Path], folder: Path) -> list[Path]:
    folder.mkdir()
    for number, photo in enumerate(photos[:: max(1, len(photos) // QUERIES)][:QUERIES]):
        picture = upright(photo)
        picture.crop((picture.width // 5, picture.height // 5, *picture.size)).save(folder / f"{number}.jpg")
    return photos_in(folder)


def scroll_frames(user: User, view: QAbstractItemView) -> list[float]:
    bar, frames = view.verticalScrollBar(), []
    user.wait()
    for position in range(0, bar.maximum(), bar.maximum() // SCROLL_STOPS):
        bar.setValue(position)
        user.rest()
        frames.append(seconds(view.viewport().repaint))
    return frames


def scroll_long_lists(user: User) -> None:
    """The matches on show and the case's pictures, each repeated until the list is long."""
    results, search = user.page.results, user.window.searches.search
    results.show_matches(search, list(islice(cycle(search.matches), LONG_LIST)))
    milliseconds("scroll_frame_matches", scroll_frames(user, results.grid))
    user.press("T")
    milliseconds("scroll_frame_table", scroll_frames(user, results.table))
    user.press("T", "Ctrl+1")
    user.page.show_pictures(list(islice(cycle(user.page.pictures.items), LONG_LIST)))
    milliseconds("scroll_frame_evidence", scroll_frames(user, user.page.gallery))


def compiled(kernels: Path) -> set[tuple[Path, int]]:
    return {(file, file.stat().st_mtime_ns) for file in kernels.rglob("*.nbc")}


def measure(folders: list[Path], scratch: Path) -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(kernels := scratch / "kernels")
    queries = write_crops([photo for folder in folders for photo in photos_in(folder)], scratch / "queries")
    with stalls("first_start"):
        user = User(scratch / "case")
    at_first = compiled(kernels)
    with stalls("indexing"):
        user.drop(*folders)
    report("case", {"pictures": user.case.status().pictures})
    user.press("Ctrl+2")
    milliseconds("drop_to_results", [until_shown(user, partial(user.drop, query, wait=False)) for query in queries])
    slider = user.page.tuning.sliders["sift_weight"]
    milliseconds("slider_to_results", [until_shown(user, partial(slider.setValue, a)) for a in range(0, 100, 10)])
    with stalls("searching"):
        user.drop(*queries)
    scroll_long_lists(user)
    user.quit()
    report("kernels", {"compiled_at_first_start": len(at_first), "later": len(compiled(kernels) - at_first)})

    command = [sys.executable, "-c", UNTIL_PAINTED, "--case", scratch / "case"]
    launch = partial(subprocess.run, command, check=True, env=os.environ | {"XDG_CONFIG_HOME": str(scratch)})
    milliseconds("launch", [seconds(launch) for _ in range(LAUNCHES)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+", help="folders with about 2,000 JPEG photographs in all")
    arguments = parser.parse_args()
    if not all(map(photos_in, arguments.photos)):
        parser.error("each folder needs JPEG files")
    prepare_interpreter()
    app = QApplication([])
    with tempfile.TemporaryDirectory() as scratch, cycles_collected_here():
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        measure([folder.resolve() for folder in arguments.photos], Path(scratch))
