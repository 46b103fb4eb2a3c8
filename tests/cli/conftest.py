import json
import shutil
from dataclasses import dataclass

import pytest

from tiepoint.app.cli.commands import run
from tiepoint.engine import Case, sample


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    messages: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.output.splitlines()]


@pytest.fixture
def tiepoint(capsys):
    """Run a command line in this process."""

    def call(*arguments):
        with pytest.raises(SystemExit) as ending:
            run([str(argument) for argument in arguments])
        return Finished(ending.value.code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def indexed_sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli") / "case"
    with Case(folder) as case:
        case.index(*sample.FOLDERS, jobs=1)
    return folder


@pytest.fixture
def case(indexed_sample, tmp_path):
    """The `--case` option, for a copy of the indexed sample."""
    return "--case", shutil.copytree(indexed_sample, tmp_path / "case")
