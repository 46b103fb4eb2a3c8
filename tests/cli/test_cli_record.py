import hashlib
import json
import shutil

from tiepoint.engine import Case, sample


def test_a_case_is_named_reported_repeated_and_verified(tiepoint, case, tmp_path):
    assert tiepoint("details", "--number", "7", "--examiner", "E", "--json", *case).lines == [
        {"number": "7", "title": "", "examiner": "E"}
    ]
    tiepoint("search", sample.QUERIES[1], *case)
    report = tmp_path / "report.json"
    assert tiepoint("report", report, "--matches", "all", *case).status == 0
    assert json.loads(report.read_text())["scope"] == "all"

    repeated = tiepoint("repeat", report, *case)
    assert (repeated.status, repeated.output) == (0, "Repeating 1 search gave the same matches as the report.\n")
    verified = tiepoint("verify", "--report", report, "--json", *case)
    assert (verified.status, verified.lines[0]["intact"]) == (0, True)
    assert [(entry["action"], entry["examiner"]) for entry in tiepoint("log", "--json", *case).lines[-3:]] == [
        ("exported", "E"),
        ("repeated", "E"),
        ("verified", "E"),
    ]


def test_verify_exits_with_1_and_names_the_change_even_beside_a_writer(tiepoint, case, tmp_path):
    moved = shutil.copytree(sample.ARCHIVE, tmp_path / "archive")
    with Case(case[1]) as writer:
        writer.relocate_source(1, moved)
        (moved / "cat.jpg").unlink()
        finished = tiepoint("verify", *case)
    assert finished.status == 1
    assert "cat.jpg: It is no longer there." in finished.output


def test_a_report_of_an_unknown_kind_is_wrong_usage(tiepoint, case, tmp_path):
    assert tiepoint("report", tmp_path / "report.docx", *case).status == 2


def test_hash_lists_are_imported_shown_exported_and_removed(tiepoint, case, tmp_path):
    line = f"{hashlib.md5(sample.MIRRORED.read_bytes()).hexdigest()}  {sample.MIRRORED}"
    (tmp_path / "list.md5").write_text(line)
    tiepoint("hashes", "import", tmp_path / "list.md5", "--as", "known", "--name", "Lab", *case)
    assert [(each["name"], each["hits"]) for each in tiepoint("hashes", "list", "--json", *case).lines] == [("Lab", 1)]
    [hit] = tiepoint("hashes", "hits", "--json", *case).lines
    assert (hit["path"], hit["flag"]) == (str(sample.MIRRORED), "known")

    tiepoint("hashes", "export", tmp_path / "own.md5", "--format", "md5sum", *case)
    assert line in (tmp_path / "own.md5").read_text().splitlines()
    tiepoint("hashes", "remove", "Lab", *case)
    assert tiepoint("hashes", "hits", "--json", *case).lines == []
