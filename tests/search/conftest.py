from contextlib import ExitStack

import pytest
from pictures import jpeg

from tiepoint.engine import Case, case, shelf_workers, standalone
from tiepoint.engine.indexing import indexer


@pytest.fixture(scope="module", autouse=True)
def _shared_workers(lasting_workers):
    with pytest.MonkeyPatch.context() as patch:
        for module in (case, shelf_workers, indexer, standalone):
            patch.setattr(module, "Workers", lambda: lasting_workers)
        yield


@pytest.fixture(scope="module")
def add(tmp_path_factory):
    """Indexes pictures, given by name, as a new source of a case."""

    def add(growing, pictures):
        folder = tmp_path_factory.mktemp("evidence")
        for name, rgb in pictures.items():
            (folder / f"{name}.jpg").write_bytes(jpeg(rgb))
        assert growing.index(folder, jobs=1).unread == 0
        return folder

    return add


@pytest.fixture(scope="module")
def case_of(tmp_path_factory, add):
    """Makes a case from pictures, given by name."""
    with ExitStack() as opened:

        def case_of(pictures):
            made = opened.enter_context(Case(tmp_path_factory.mktemp("case")))
            add(made, pictures)
            return made

        yield case_of
