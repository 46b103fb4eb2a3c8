import gc
import weakref
from threading import Event, current_thread

import pytest

from tiepoint.app.gui.base.jobs import Lane
from tiepoint.app.gui.state.activity import describe
from tiepoint.engine.errors import CaseError
from tiepoint.engine.results import Progress


@pytest.fixture
def lane(qapp):
    lane = Lane()
    yield lane
    lane.close()
    lane.join()


def test_work_runs_elsewhere_and_its_outcome_arrives_here(lane, qtbot):
    threads = []
    lane.run(current_thread, lambda worker: threads.extend([worker, current_thread()]))
    qtbot.waitUntil(lambda: not lane.busy)
    assert [thread is current_thread() for thread in threads] == [False, True]


class Owner:
    def wait(self, release):
        release.wait()
        return self


@pytest.mark.parametrize("give_up", [lambda lane: None, lambda lane: lane.drop("topic"), Lane.close])
def test_what_a_job_holds_is_freed_on_the_interface_thread(lane, qtbot, give_up):
    owner, release, freed_on = Owner(), Event(), []
    weakref.finalize(owner, lambda: freed_on.append(current_thread()))
    lane.run(lambda owner=owner: owner.wait(release), topic="topic")
    del owner
    qtbot.wait(10)
    give_up(lane)
    release.set()
    qtbot.waitUntil(lambda: bool(freed_on))
    assert freed_on == [current_thread()]


def test_cycles_are_collected_on_the_interface_thread(lane, qtbot):
    def litter():
        owner = Owner()
        owner.itself = owner
        weakref.finalize(owner, lambda: freed_on.append(current_thread()))
        del owner
        return [[] for _ in range(3 * gc.get_threshold()[0])]

    freed_on, kept = [], []
    lane.run(litter, kept.append)
    qtbot.waitUntil(lambda: bool(freed_on))
    assert freed_on == [current_thread()]


def test_only_the_last_job_on_a_topic_is_delivered(lane, qtbot):
    delivered = []
    for number in range(5):
        lane.run(lambda number=number: number, delivered.append, topic="picture")
    qtbot.waitUntil(lambda: not lane.busy)
    assert delivered == [4]


def test_an_error_arrives_as_its_sentence(lane, qtbot):
    def work():
        raise CaseError("The disk is full. Free some space.")

    with qtbot.waitSignal(lane.failed) as failure:
        lane.run(work)
    assert failure.args == ["The disk is full. Free some space."]


@pytest.mark.parametrize(("finish_queued", "expected"), [(True, ["stored"]), (False, [])])
def test_closing_does_not_wait_and_can_keep_what_is_queued(lane, finish_queued, expected):
    release, done = Event(), []
    lane.run(release.wait)
    lane.run(lambda: done.append("stored"))
    lane.close(finish_queued=finish_queued)
    release.set()
    lane.join()
    assert done == expected


@pytest.mark.parametrize(
    ("progress", "words"),
    [
        (Progress("Listing", 1200, None), "Listing  ·  1,200"),
        (Progress("Reading", 3, 40, 42.4), "Reading  ·  3 of 40  ·  42 s left"),
        (Progress("Reading", 3, 40, 7500), "Reading  ·  3 of 40  ·  2 h 5 min left"),
    ],
)
def test_progress_reads_as_words(progress, words):
    assert describe(progress) == words
