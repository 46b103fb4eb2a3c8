"""A decoder that crashes, hangs or takes all memory costs one file."""

import os
import sys

import pytest
from evidence_kit import archive, crop_of, fill, jpeg, unread, verified

from tiepoint.engine import Case, workers
from tiepoint.engine.errors import StoppedError, UnreadableError
from tiepoint.engine.indexing import batches
from tiepoint.engine.workers import WorkerDiedError, Workers, watched

# Workers import this at start-up. A file that ends with a fault's name meets that fault after its first picture.
FAULTY_DECODER = """
import ctypes, pathlib, re, time
from tiepoint.engine.evidence import items, reading

sound = reading.read

def read(source, **options):
    data = source if isinstance(source, bytes) else pathlib.Path(source).read_bytes()
    for item in sound(source, **options):
        if isinstance(item, items.Picture) and item.member != "first.jpg":
            if data.endswith(b"crash"):
                ctypes.memset(0, 0, 1)
            if data.endswith(b"hang"):
                re.match("(a+)+b", "a" * 99)  # holds the GIL
        yield item

reading.read = read
"""


@pytest.fixture
def faulty_decoder(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(fill(tmp_path / "site", {"sitecustomize.py": FAULTY_DECODER.encode()}))


def test_a_crash_or_a_hang_costs_only_its_file(faulty_decoder, tmp_path, monkeypatch):
    hanging = jpeg(3) + b"hang"
    monkeypatch.setattr(batches, "patience", lambda n_bytes: 0.2 if n_bytes == len(hanging) else 600)
    crashing = archive({"first.jpg": jpeg(1), "second.jpg": jpeg(5)}) + b"crash"
    folder = fill(tmp_path / "e", {"0.jpg": jpeg(0), "1.zip": crashing, "3.jpg": hanging, "4.jpg": jpeg(4)})

    with Case(tmp_path / "case") as case:
        assert case.index(folder, jobs=1).indexed == 3
        assert unread(case) == {"3.jpg": "the decoder stopped responding"}
        assert [(part.path.name, "crashed" in part.reason) for part in case.unread_parts()] == [("1.zip", True)]

        with pytest.raises(UnreadableError, match="crashed"):
            case.search(jpeg(0) + b"crash")
        assert [verified(case.search(crop_of(seed))) for seed in (0, 1, 4)] == [["0.jpg"], ["1.zip"], ["4.jpg"]]


def process_id():
    print("what a decoder prints")
    yield os.getpid()


def slow_but_steady():
    import time

    return watched((time.sleep(0.05) or page for page in range(30)), 1.0)


def glutton():
    yield len(bytearray(workers.MOST_MEMORY))


def quitter():
    yield "last words"
    os._exit(9)


def test_a_worker_is_kept_until_it_dies():
    with Workers() as pool:
        [first], [second] = pool.stream(process_id), pool.stream(process_id)
        dying = pool.stream(quitter)
        assert next(dying) == "last words"
        with pytest.raises(WorkerDiedError, match="crashed"):
            next(dying)
        assert first == second != next(pool.stream(process_id))
    with pytest.raises(StoppedError):
        next(pool.stream(process_id))


def test_time_is_counted_by_the_picture_and_memory_is_capped():
    with Workers() as pool:
        assert list(pool.stream(slow_but_steady)) == list(range(30))
        if sys.platform == "linux":
            with pytest.raises(MemoryError):
                list(pool.stream(glutton))
