import pytest
from evidence_kit import fill, jpeg

from tiepoint.engine import Case, case, shelf_workers
from tiepoint.engine.indexing import indexer
from tiepoint.engine.store import files


@pytest.fixture
def shared_workers(lasting_workers, monkeypatch):
    for module in (case, shelf_workers, indexer):
        monkeypatch.setattr(module, "Workers", lambda: lasting_workers)


@pytest.fixture
def evidence(tmp_path):
    return fill(tmp_path / "evidence", {f"{seed}.jpg": jpeg(seed) for seed in range(4)})


@pytest.fixture
def empty_case(tmp_path, shared_workers):
    with Case(tmp_path / "case") as opened:
        yield opened


@pytest.fixture
def indexed(empty_case, evidence):
    empty_case.index(evidence, jobs=1)
    return empty_case


@pytest.fixture
def readings(monkeypatch):
    """The name of each file that is read from now on, and the number of pictures that were analysed for it."""
    seen, record = {}, files.record

    def spy(db, source_id, done):
        seen.update({file.path.decode(): len(reading.pictures) for file, reading in done})
        record(db, source_id, done)

    monkeypatch.setattr(files, "record", spy)
    return seen
