import base64
import csv
import hashlib
import io
import json
import os
import re
import shutil
from html.parser import HTMLParser

import numpy as np
import pikepdf
import pypdfium2
import pytest
import typst
from jsonschema import Draft202012Validator
from PIL import Image

from tiepoint.engine import Case, sample
from tiepoint.engine.errors import SettingError, TiepointError
from tiepoint.engine.hashlists.flagging import import_list
from tiepoint.engine.proof import Region
from tiepoint.engine.reports import data, drawing, pdf
from tiepoint.engine.reports.blocks import Cover, Heading, Paragraph
from tiepoint.engine.reports.options import Pictures, ReportOptions, Scope

FORMATS = ["html", "pdf", "csv", "json"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, text):
        self.text += text

    def pictures(self):
        encoded = [link.partition(",")[2] for link in self.links if link.startswith("data:image")]
        return [Image.open(io.BytesIO(base64.b64decode(each))) for each in encoded]


def pdf_text(path):
    with pypdfium2.PdfDocument(path) as document:
        return "".join(page.get_textpage().get_text_range() for page in document)


def squeezed(text):
    return re.sub(r"\s", "", text)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def as_json(case, tmp_path, options=None):
    return json.loads(case.report(tmp_path / "report.json", options).read_text())


def undocumented(value, schema, definitions):
    """The keys of a JSON value that its schema does not name."""
    referred = definitions.get(schema.get("$ref", "").rpartition("/")[2], {})
    if "properties" not in schema and referred:
        return undocumented(value, referred, definitions)
    if isinstance(value, list):
        return {key for item in value for key in undocumented(item, schema.get("items", {}), definitions)}
    if not (isinstance(value, dict) and "properties" in schema):
        return set()
    known = schema["properties"] | referred.get("properties", {})
    return (value.keys() - known).union(*(undocumented(value[k], known[k], definitions) for k in value.keys() & known))


def test_json_holds_the_whole_case_and_follows_its_schema(case, evidence, tmp_path, awkward):
    (tmp_path / "list").write_text(hashlib.md5(sample.MIRRORED.read_bytes()).hexdigest())
    import_list(case, tmp_path / "list", "notable")
    latest = case.log()[-1]
    report, schema = as_json(case, tmp_path), data.schema()
    Draft202012Validator(schema).validate(report)
    assert undocumented(report, schema, schema["$defs"]) == set()

    found, not_found = report["searches"]
    assert {(match["path"], match["mirrored"], match["mark"], match["note"]) for match in found["matches"]} == {
        (str(evidence / awkward[0]), False, "confirmed", awkward[1]),
        (str(evidence / "mirror.jpg"), True, None, ""),
    }
    assert (not_found["outcome"], not_found["matches"]) == ("no_copy", [])
    assert [len(group["members"]) for group in report["groups"]] == [2]
    assert [len(each["clones"]) for each in report["clones"]] == [1]
    assert [each["path"] for each in report["notable_files"]] == [str(evidence / "mirror.jpg")]
    assert [(each["path"], each["member"]) for each in report["unread"]] == [
        (str(evidence / "notes.txt"), None),
        (str(evidence / "backup.zip"), "readme.txt"),
    ]
    assert report["log"] == {"entries": latest.number, "hash": latest.hash, "unbroken": True}
    assert case.log()[-1].facts["sha256"] == hashlib.sha256((tmp_path / "report.json").read_bytes()).hexdigest()


def test_html_is_self_contained_and_names_stay_text(case, tmp_path, awkward):
    page = Page(case.report(tmp_path / "report.html"))
    assert not page.tags & {"script", "iframe", "object", "img"}
    assert all(link.startswith(("data:", "#")) for link in page.links)
    for text in (awkward[0], *awkward[1].splitlines(), "<b>Title</b>", "notes.txt", "No copy found", "Exhibit C1"):
        assert text in page.text


def test_pdf_keeps_names_notes_and_hashes_as_text(case, tmp_path, awkward):
    latest = case.log()[-1].hash
    text = pdf_text(case.report(tmp_path / "report.pdf"))
    for wanted in ("=cmd() <script>&amp; Фото", *awkward[1].splitlines(), "<b>Title</b>", "notes.txt"):
        assert squeezed(wanted) in squeezed(text)
    assert hashlib.sha256(sample.MIRRORED.read_bytes()).hexdigest() in text
    assert text.count(latest) > text.count("Page ") > 3


def test_csv_cells_cannot_run_as_formulas(case, evidence, tmp_path, awkward):
    table = rows(case.report(tmp_path / "report.csv"))
    assert [row["record"] for row in table] == [
        *("match", "match", "no_match", "group_member", "group_member", "clones", "unread", "unread", "report")
    ]
    [confirmed] = [row for row in table if row["mark"] == "confirmed"]
    assert confirmed["path"] == str(evidence / awkward[0])
    assert (confirmed["note"], confirmed["examiner"]) == ("'" + awkward[1].replace("\n", "\\n"), "'@examiner")


def test_a_name_that_is_not_text_is_spelled_out_in_every_format(case, evidence, tmp_path):
    name = os.fsdecode(b"a\xff\n\xe2\x80\xaegpj.txt")
    (evidence / name).write_text("not a picture")
    case.index(jobs=1)
    options, spelled = ReportOptions(pictures=Pictures.OMIT), r"a\udcff\n\u202egpj.txt"
    assert spelled in Page(case.report(tmp_path / "report.html", options)).text
    assert spelled in squeezed(pdf_text(case.report(tmp_path / "report.pdf", options)))
    assert str(evidence / spelled) in [row["path"] for row in rows(case.report(tmp_path / "report.csv"))]
    assert str(evidence / name) in [each["path"] for each in as_json(case, tmp_path)["unread"]]


def test_every_location_of_a_much_copied_picture_is_listed(case, evidence, tmp_path):
    copies = [shutil.copyfile(sample.MIRRORED, evidence / f"copy-{number}.jpg") for number in range(9)]
    case.index(jobs=1)
    text = Page(case.report(tmp_path / "report.html", ReportOptions(pictures=Pictures.OMIT))).text
    assert [text.count(str(copy)) for copy in copies] == [2] * 9  # in its exhibit and in its group


def test_each_scope_holds_its_matches_and_a_narrow_one_no_other_picture(case, tmp_path):
    matches = case.stored_search(1).matches
    [confirmed] = [match for match in matches if match.review.mark]
    expected = {
        Scope.ALL: matches,
        Scope.VERIFIED: matches[:2],
        Scope.CONFIRMED: [confirmed],
        Scope.SELECTION: matches[-1:],
    }
    for scope, wanted in expected.items():
        report = as_json(case, tmp_path, ReportOptions(scope, selection={(1, matches[-1].picture.id)}))
        first = report["searches"][0]
        assert [match["sha256"] for match in first["matches"]] == [match.picture.sha256 for match in wanted]
        assert first["n_left_out"] == len(matches) - len(wanted)
        assert bool(report["groups"] or report["clones"]) is (scope in (Scope.ALL, Scope.VERIFIED))
    with pytest.raises(SettingError, match="nothing to report"):
        as_json(case, tmp_path, ReportOptions(Scope.SELECTION))


def test_blurring_destroys_the_detail_and_omitting_leaves_no_picture(case, tmp_path):
    def steepest(pictures):
        page = Page(case.report(tmp_path / "report.html", ReportOptions(pictures=pictures)))
        return [np.abs(np.diff(np.asarray(each.convert("L"), int))).max() for each in page.pictures()]

    assert min(steepest(Pictures.INCLUDE)) > 30 > max(steepest(Pictures.BLUR))
    assert steepest(Pictures.OMIT) == []
    with pikepdf.open(case.report(tmp_path / "report.pdf", ReportOptions(pictures=Pictures.OMIT))) as document:
        assert not any(
            isinstance(each, pikepdf.Stream) and each.get("/Subtype") == "/Image" for each in document.objects
        )


def test_a_report_outlives_its_evidence(case, evidence, tmp_path):
    shutil.rmtree(evidence)
    assert len(Page(case.report(tmp_path / "unplugged.html")).pictures()) > 3
    case.remove_source(1)
    assert "This picture has left the case" in Page(case.report(tmp_path / "removed.html")).text
    assert [match["path"] for match in as_json(case, tmp_path)["searches"][0]["matches"]] == [None, None]


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_empty_case_is_reported(tmp_path, suffix):
    with Case(tmp_path / "case") as empty:
        out = empty.report(tmp_path / f"report.{suffix}")
    assert "No picture has been searched for." in (pdf_text(out) if suffix == "pdf" else out.read_text("utf-8"))


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_cancelled_export_leaves_the_old_file_and_nothing_else(case, tmp_path, suffix):
    def cancel(done, total):
        if done == total:
            raise KeyboardInterrupt

    (tmp_path / "out").mkdir()
    out, before = tmp_path / f"out/report.{suffix}", case.log()
    out.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        case.report(out, ReportOptions(pictures=Pictures.OMIT), cancel)
    assert (list(out.parent.iterdir()), out.read_text(), case.log()) == ([out], "old", before)


def test_a_report_is_refused_in_the_evidence_and_where_it_cannot_be_written(case, evidence, tmp_path):
    (tmp_path / "link").symlink_to(evidence)
    before = evidence.stat().st_mtime_ns
    for out, message in [
        (tmp_path / "link/report.html", "inside the evidence"),
        (tmp_path / "absent/report.html", "Cannot write .*no such file"),
        (tmp_path / "report.docx", r"must end in \.html"),
    ]:
        with pytest.raises(TiepointError, match=message):
            case.report(out)
    assert evidence.stat().st_mtime_ns == before


def test_a_report_warns_of_a_broken_log_and_of_searches_that_missed_later_evidence(
    case, evidence, edit_catalog, tmp_path
):
    assert as_json(case, tmp_path)["warnings"] == []
    shutil.copyfile(sample.ARCHIVE / "coins.jpg", evidence / "later.jpg")
    case.index(jobs=1)
    edit_catalog("UPDATE audit SET examiner = 'other' WHERE number = 3")
    altered, partial = as_json(case, tmp_path)["warnings"]
    assert "Entry 3 does not match" in altered
    assert partial.startswith("2 searches ran before")


def test_a_long_pdf_is_numbered_and_bookmarked_across_its_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "_PART_WEIGHT", 1)
    blocks = [Cover("Kind", "Title", [], "", ""), Heading("A"), Paragraph("a"), Heading("B", 2), Paragraph("b")]
    pdf.write_pdf([*blocks, Heading("C"), Paragraph("c")], tmp_path / "out.pdf")
    assert re.findall(r"Page \d|End of", pdf_text(tmp_path / "out.pdf")) == ["Page 1", "Page 2", "End of", "Page 3"]
    with pypdfium2.PdfDocument(tmp_path / "out.pdf") as document:
        marks = [(mark.level, mark.get_title(), mark.get_dest().get_index()) for mark in document.get_toc()]
    assert marks == [(0, "A", 0), (1, "B", 1), (0, "C", 2)]


def test_a_character_that_no_font_has_is_spelled_out_and_not_lost(tmp_path, monkeypatch):
    bundled = typst.Fonts(include_system_fonts=False)
    monkeypatch.setattr(typst, "Fonts", lambda: bundled)
    pdf.write_pdf([Cover("Kind", "Title", [], "", ""), Paragraph("Фото 写真")], tmp_path / "out.pdf")
    assert r"Фото \u5199\u771f" in pdf_text(tmp_path / "out.pdf")


def test_marks_are_drawn_where_their_pixels_are():
    """Each half is 480 wide, and the right one starts at 520: the query is drawn at half size, the match at double."""
    point, corner = np.array([[99.5, 49.5, 1, 0]]), np.array([[-0.5, -0.5]])
    region = Region(np.eye(3), point, point, corner, corner, agreement=1)
    marks = drawing.pair(drawing.Plate((960, 480), None), drawing.Plate((240, 120), None), [region]).marks
    assert 'd="M50.0 25.0L720.0 100.0"' in marks
    assert 'd="M0.0 0.0ZM520.0 0.0Z"' in marks
