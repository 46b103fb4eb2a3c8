import gc
import shutil

import pytest
from driver import User
from PySide6.QtCore import QSettings

from tiepoint.app.gui.base.lifetimes import cycles_collected_here
from tiepoint.engine import Case, sample


@pytest.fixture(scope="module", autouse=True)
def _collected_as_in_the_program(qapp):
    with cycles_collected_here():
        yield
        gc.collect()


@pytest.fixture(autouse=True)
def _fresh_preferences(tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences"))


@pytest.fixture
def launch(qapp, tmp_path, monkeypatch):
    """Opens a window, on an empty case unless given another."""
    users = []

    def launch(folder=tmp_path / "case", *paths, **options):
        if not options.get("demo"):  # a rehearsal in every window would double the time of these tests
            monkeypatch.setattr(Case, "warm_up", lambda *_: None)
        users.append(User(folder, *paths, **options))
        return users[-1]

    yield launch
    for user in users:
        user.quit()


@pytest.fixture(scope="session")
def searched_sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample") / "case"
    with Case(folder) as case:
        case.index(*sample.FOLDERS, jobs=1)
        for query in reversed(sample.QUERIES):
            case.search(query)
    return folder


@pytest.fixture
def user(launch, searched_sample, tmp_path):
    """At the window, with the sample's first query on show."""
    return launch(shutil.copytree(searched_sample, tmp_path / "case"))
