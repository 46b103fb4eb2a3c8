import hashlib
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from tiepoint.engine import sample
from tiepoint.engine.errors import SettingError, TiepointError, UnreadableError
from tiepoint.engine.hashlists import flagging
from tiepoint.engine.hashlists.pdq import nearest
from tiepoint.engine.hashlists.writing import export_hashes
from tiepoint.engine.reports.options import HashFormat
from tiepoint.engine.store.hash_lists import Flag

CAT = sample.ARCHIVE / "cat.jpg"


def digest(path, name="sha256"):
    return hashlib.new(name, path.read_bytes()).hexdigest()


def flagged(case):
    return [(file.path.name, file.member, file.hit.flag) for file in flagging.flagged_files(case)]


@pytest.fixture
def add_list(case, tmp_path):
    def add(text, flag=Flag.NOTABLE, name="list.txt"):
        (tmp_path / name).write_text(text)
        return flagging.import_list(case, tmp_path / name, flag)

    return add


def test_files_and_members_are_flagged_by_any_hash(case, add_list):
    added = add_list(f"{digest(sample.MIRRORED, 'md5')}  one\n{digest(CAT, 'sha1')}  two\n{'1' * 32}  absent\n")
    assert (added.entries, added.hits) == (3, 2)
    assert flagged(case) == [("backup.zip", "cat.jpg", "notable"), ("mirror.jpg", "", "notable")]

    flagging.remove_list(case, "list.txt")
    assert flagged(case) == []
    assert [entry.action for entry in case.log()[-2:]] == ["list_imported", "list_removed"]


def test_notable_outranks_known_and_known_files_stay_in_the_case(case, evidence, add_list):
    before = case.picture_ids()
    add_list(f"{digest(evidence / 'backup.zip')}  zip\n{digest(sample.MIRRORED)}  jpg\n", Flag.KNOWN, "known")
    add_list(f"{digest(sample.MIRRORED)}  jpg\n")
    flags = flagging.picture_flags(case)
    assert {each.locations[0].path.name: flags[each.id] for each in case.pictures(flags)} == {
        "backup.zip": Flag.KNOWN,
        "mirror.jpg": Flag.NOTABLE,
    }
    assert case.picture_ids() == before


def test_an_md5_collision_cannot_make_a_file_known(add_list):
    text = f"md5,sha256\n{digest(sample.MIRRORED, 'md5')},{'1' * 64}\n"
    assert add_list(text, Flag.KNOWN, "known").hits == 0
    assert add_list(text, Flag.NOTABLE, "notable").hits == 1


def test_a_list_with_a_bad_line_or_a_taken_name_adds_nothing(case, add_list):
    with pytest.raises(UnreadableError, match=r"list\.txt\. Line 2"):
        add_list(f"{digest(CAT)}  good\nbad\n")
    assert flagging.lists(case) == []
    add_list(f"{digest(CAT)}  good\n")
    with pytest.raises(SettingError, match="already has a list"):
        add_list(f"{digest(CAT)}  good\n")


def test_nsrl_is_looked_up_in_place_and_catches_up_after_being_unplugged(case, evidence, tmp_path):
    nsrl, later = tmp_path / "RDS #1?.db", sample.ARCHIVE / "coins.jpg"
    with closing(sqlite3.connect(nsrl)) as db, db:
        db.execute("CREATE TABLE FILE (sha256, sha1, md5, crc32, file_name, file_size, package_id)")
        db.executemany(
            "INSERT INTO FILE (sha256, file_name) VALUES (?, ?)", [(digest(p).upper(), p.name) for p in (CAT, later)]
        )
    untouched = digest(nsrl)
    assert flagging.import_list(case, nsrl, Flag.KNOWN).hits == 1

    away = nsrl.rename(tmp_path / "away")
    shutil.copyfile(later, evidence / "later.jpg")
    case.index(jobs=1)
    assert flagged(case) == [("backup.zip", "cat.jpg", "known")]
    assert flagging.behind(case) == {nsrl.name: 1}

    away.rename(nsrl)
    case.index(jobs=1)
    assert flagged(case)[1:] == [("later.jpg", "", "known")]
    assert (flagging.behind(case), digest(nsrl)) == ({}, untouched)


def test_another_database_is_not_taken_for_nsrl(case, worked_case):
    with pytest.raises(UnreadableError, match="NSRL RDS v3"):
        flagging.import_list(case, worked_case / "case/catalog.sqlite", Flag.KNOWN)


@pytest.mark.parametrize("format", [each for each in HashFormat if each is not HashFormat.PDQ])
def test_an_export_flags_every_hashed_file_when_imported(case, tmp_path, format):
    assert export_hashes(case, tmp_path / "out", format) == 4
    assert flagging.import_list(case, tmp_path / "out", Flag.KNOWN).hits == 4


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="needs GNU coreutils")
def test_sha256sum_accepts_an_export_with_awkward_names(case, evidence, tmp_path):
    (evidence / "mirror.jpg").rename(evidence / os.fsdecode(b"line\nbreak\\ \xff.jpg"))
    case.index(jobs=1)
    export_hashes(case, tmp_path / "out", HashFormat.SHA256SUM)
    checked = subprocess.run(["sha256sum", "--check", "--strict", tmp_path / "out"], capture_output=True, check=True)
    assert checked.stdout.count(b": OK") == 4


def test_an_export_cannot_replace_the_catalog(case):
    with pytest.raises(TiepointError, match="part of the case"):
        export_hashes(case, case.folder / "catalog.sqlite", HashFormat.MD5SUM)


def test_pdq_flags_a_resized_and_flipped_picture_and_no_other(case, tmp_path, add_list):
    pdqhash = pytest.importorskip("pdqhash")
    edited = Image.open(CAT).convert("RGB").reduce(2).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    bits, _ = pdqhash.compute(np.array(edited))
    assert add_list(f"{int(''.join(map(str, bits)), 2):064x},100,cat\n").format == "PDQ list"
    assert flagged(case) == [("backup.zip", "cat.jpg", "notable")]

    assert export_hashes(case, tmp_path / "own", HashFormat.PDQ) == 4
    assert flagging.import_list(case, tmp_path / "own", Flag.KNOWN).hits == 4


def test_pdq_waits_for_unplugged_evidence_instead_of_using_thumbnails(case, evidence, tmp_path):
    pytest.importorskip("pdqhash")
    export_hashes(case, tmp_path / "own", HashFormat.PDQ)
    evidence.rename(tmp_path / "away")
    with pytest.raises(UnreadableError, match="unplugged"):
        export_hashes(case, tmp_path / "again", HashFormat.PDQ)
    assert flagging.import_list(case, tmp_path / "own", Flag.NOTABLE).hits == 0
    assert flagging.behind(case) == {"own": 4}


def test_nearest_agrees_with_numpy_and_with_a_hand_worked_case():
    listed = np.array([[0b111, 0, 0, 1], [0b1, 0, 0, 1], [0b10, 0, 0, 1]], np.uint64)
    assert nearest(np.zeros((1, 4), np.uint64), listed) == (2, 1)
    views, listed = (np.random.default_rng(n).integers(0, 2**64, (n, 4), np.uint64) for n in (8, 50))
    distances = np.bitwise_count(listed[:, None] ^ views).sum(axis=2).min(axis=1)
    assert nearest(views, listed) == (distances.min(), distances.argmin())
