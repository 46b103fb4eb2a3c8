import json
import shutil

import pytest

from tiepoint.engine import Case, sample
from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.reports.options import ReportOptions, Scope
from tiepoint.engine.reports.repeat import repeat
from tiepoint.engine.selftest import Check, Validation, run_selftest, write_validation


@pytest.mark.parametrize("scope", [Scope.ALL, Scope.CONFIRMED])
def test_repeating_gives_the_same_matches_and_stores_no_search(case, tmp_path, scope):
    result = case.repeat(case.report(tmp_path / "report.json", ReportOptions(scope)))
    assert (result.n_searches, result.differences, result.causes) == (2, [], [])
    assert len(case.searches()) == 2
    assert case.log()[-1].action == "repeated"


def test_a_second_examiner_repeats_in_a_case_of_their_own(case, evidence, tmp_path):
    report = case.report(tmp_path / "report.json")
    report.write_text(report.read_text().replace(json.dumps(str(sample.ROOT))[:-1], '"/another/computer'))
    with Case(tmp_path / "second") as second:
        second.index(evidence.rename(tmp_path / "moved"), jobs=1)
        assert ["could not be repeated" in each.explanation for each in repeat(second, report).differences] == [
            True
        ] * 2
        assert repeat(second, report, queries=sample.ROOT / "queries").differences == []


def test_what_differs_is_named_with_its_cause(case, evidence, tmp_path):
    report = case.report(tmp_path / "report.json")
    (evidence / "mirror.jpg").unlink()
    for name in ("astronaut-turned.jpg", "rocket-crop.jpg"):
        shutil.copyfile(sample.CAPTURES / name, evidence / name)
    case.index(jobs=1)

    result = case.repeat(report)
    lost, gained = (each.explanation for each in result.differences)
    assert lost.endswith("mirror.jpg, is no longer found.")
    assert gained.endswith("astronaut-turned.jpg is found as copy, and is not in the report.")
    assert result.causes == ["A search of the report covered 4 pictures, and this case holds 5."]


def test_an_edited_relation_or_outline_is_noticed(case, tmp_path):
    path = case.report(tmp_path / "report.json")
    report = json.loads(path.read_text())
    first, second = report["searches"][0]["matches"]
    first["relation"] = "identical"
    second["outlines"][0][0][0][0] += 5
    path.write_text(json.dumps(report))
    relation, outline = (each.explanation for each in case.repeat(path).differences)
    assert "was identical and is now copy" in relation
    assert "another outline" in outline


@pytest.mark.parametrize(("text", "message"), [("<html>", "is not JSON"), ("{}", "is not a Tiepoint report")])
def test_another_file_is_refused(case, tmp_path, text, message):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(UnreadableError, match=message):
        case.repeat(tmp_path / "other.json")


def test_this_installation_passes_its_selftest():
    validation = run_selftest()
    assert [check for check in validation.checks if not check.passed] == []
    assert validation.summary == "All 16 checks gave the expected answer."


def test_a_failed_check_fails_the_record(tmp_path):
    validation = Validation("2020-01-02T03:04:05Z", {"tiepoint": "1", "system": "any"}, "0", [Check("Sum", "2", "3")])
    write_validation(validation, tmp_path / "record.html")
    write_validation(validation, tmp_path / "record.json")
    assert "1 of 1 check failed." in (tmp_path / "record.html").read_text("utf-8")
    assert json.loads((tmp_path / "record.json").read_text())["passed"] is False
