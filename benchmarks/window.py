"""Time the window: `python -m benchmarks.window PHOTOS`. It needs a display, or QT_QPA_PLATFORM=offscreen.

The folder is indexed into a new case through the window, and crops of its photographs are dropped as queries.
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
from PySide6.QtWidgets import QApplication

from benchmarks.measuring import report, seconds, warm_up
from benchmarks.sets import photos_in, upright
from tests.gui.driver import User
from tiepoint.app.gui import prepare_interpreter

QUERIES = 20
LAUNCHES = 5
LONG_LIST = 100_000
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
    """Report the longest time for which the event loop did not turn."""
    ticks = [time.perf_counter()]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield
    timer.stop()
    report(name, {"longest_stall_ms": round(1000 * max(later - earlier for earlier, later in pairwise(ticks)))})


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


def scroll_frames(user: User) -> list[float]:
    """Through the case's pictures, repeated until the list is long."""
    user.press("Ctrl+1")
    page = user.page
    page.show_pictures(list(islice(cycle(page.pictures.items), LONG_LIST)))
    bar, frames = page.gallery.verticalScrollBar(), []
    for position in range(0, bar.maximum(), bar.maximum() // 100):
        bar.setValue(position)
        user.wait()
        frames.append(seconds(page.gallery.viewport().repaint))
    return frames


def measure(photos: Path, scratch: Path) -> None:
    queries, user = write_crops(photos_in(photos), scratch / "queries"), User(scratch / "case")
    with stalls("indexing"):
        user.drop(photos)
    report("case", {"pictures": user.case.status().pictures})
    user.press("Ctrl+2")
    milliseconds("drop_to_results", [until_shown(user, partial(user.drop, query, wait=False)) for query in queries])
    slider = user.page.tuning.sliders["sift_weight"]
    milliseconds("slider_to_results", [until_shown(user, partial(slider.setValue, a)) for a in range(0, 100, 10)])
    with stalls("searching"):
        user.drop(*queries)
    milliseconds("scroll_frame", scroll_frames(user))
    user.quit()

    command = [sys.executable, "-c", UNTIL_PAINTED, "--case", scratch / "case"]
    launch = partial(subprocess.run, command, check=True, env=os.environ | {"XDG_CONFIG_HOME": str(scratch)})
    milliseconds("launch", [seconds(launch) for _ in range(LAUNCHES)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of about 2,000 JPEG photographs")
    arguments = parser.parse_args()
    if not photos_in(arguments.photos):
        parser.error("the folder needs JPEG files")
    warm_up()
    prepare_interpreter()
    app = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        measure(arguments.photos.resolve(), Path(scratch))
