"""Keeps the tests off the screen and out of the user's own folders, and lends them workers."""

import os

import pytest

from tiepoint.engine.workers import Workers

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session", autouse=True)
def _private_user_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        yield


class LastingWorkers(Workers):
    def close(self):
        """Starting a worker costs more than most tests do, so they share them."""


@pytest.fixture(scope="session")
def lasting_workers():
    workers = LastingWorkers()
    yield workers
    Workers.close(workers)
