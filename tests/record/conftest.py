import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from tiepoint.engine import Case, sample
from tiepoint.engine.results import Mark

AWKWARD_NAME = "=cmd() <script>&amp; Фото 写真.jpg"
AWKWARD_NOTE = "=1+1 <script>alert(1)</script> #emph[x]\nСнимок ελληνικά"


@pytest.fixture(scope="session")
def worked_case(tmp_path_factory):
    """Made once: two searches, a group, a test for clones, a container, unread files and a review."""
    folder = tmp_path_factory.mktemp("record").resolve()
    evidence = folder / "evidence"
    evidence.mkdir()
    shutil.copyfile(sample.CAPTURES / "astronaut-crop.jpg", evidence / AWKWARD_NAME)
    shutil.copyfile(sample.MIRRORED, evidence / "mirror.jpg")
    shutil.copyfile(sample.CLONED, evidence / "tissue.jpg")
    (evidence / "notes.txt").write_text("not a picture")
    with zipfile.ZipFile(evidence / "backup.zip", "w") as archive:
        archive.write(sample.ARCHIVE / "cat.jpg", "cat.jpg")
        archive.writestr("readme.txt", "not a picture either")

    with Case(folder / "case") as case:
        case.set_details(number="7/27", title="<b>Title</b>", examiner="@examiner")
        case.index(evidence, jobs=1)
        search = case.search(sample.ROOT / "queries/astronaut.jpg")
        case.search(sample.ROOT / "queries/retina.jpg")
        case.find_groups(jobs=1)
        pictures = {each.locations[0].path.name: each for each in case.pictures(case.picture_ids())}
        case.find_clones(pictures["tissue.jpg"])
        case.set_review(search, pictures[AWKWARD_NAME], Mark.CONFIRMED, AWKWARD_NOTE)
    return folder


@pytest.fixture
def evidence(worked_case, tmp_path):
    return shutil.copytree(worked_case / "evidence", tmp_path.resolve() / "evidence")


@pytest.fixture
def case(worked_case, evidence, tmp_path):
    """A copy of the worked case, with evidence of its own, that a test may spoil."""
    with Case(shutil.copytree(worked_case / "case", tmp_path / "case")) as copy:
        copy.relocate_source(1, evidence)
        yield copy


@pytest.fixture
def awkward():
    return AWKWARD_NAME, AWKWARD_NOTE


@pytest.fixture
def edit_catalog(case):
    """Runs SQL behind Tiepoint's back, as someone with an SQLite shell could."""

    def edit(script):
        with closing(sqlite3.connect(case.folder / "catalog.sqlite")) as connection:
            connection.executescript(f"DROP TRIGGER audit_refuses_update; DROP TRIGGER audit_refuses_delete; {script}")

    return edit
