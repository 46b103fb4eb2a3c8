"""Known-answer checks of this installation on the bundled pictures, and the record that a lab can file."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from tiepoint.engine import sample
from tiepoint.engine.case import Case
from tiepoint.engine.coding.codebooks import codebook_hash
from tiepoint.engine.evidence.items import Hashes
from tiepoint.engine.hashlists import flagging
from tiepoint.engine.progress import OnCount, Steps
from tiepoint.engine.reports.blocks import Block, Column, Cover, Fact, Facts, Heading, Paragraph, Row, tables
from tiepoint.engine.reports.export import checked_suffix, write_document, write_report
from tiepoint.engine.reports.output import file_sha256, whole_file
from tiepoint.engine.reports.phrases import moment, prose
from tiepoint.engine.reports.repeat import repeat
from tiepoint.engine.store import audit
from tiepoint.engine.store.hash_lists import Flag
from tiepoint.engine.verification import verify
from tiepoint.engine.versions import versions
from tiepoint.engine.wording import counted

FORMATS = (".html", ".pdf", ".json")

# The digests of "abc" that RFC 1321 and FIPS 180 publish.
_ABC = Hashes(
    "900150983cd24fb0d6963f7d28e17f72",
    "a9993e364706816aba3e25717850c26c9cd0d89d",
    "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
)
_CUT = (60, 40, 360, 280)  # left, top, right, bottom
_PLACED_WELL = "within 2 pixels"


@dataclass(frozen=True)
class Check:
    name: str
    expected: str
    found: str

    @property
    def passed(self) -> bool:
        return self.found == self.expected


@dataclass(frozen=True)
class Validation:
    made: str
    versions: dict[str, str]
    codebook_hash: str
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def summary(self) -> str:
        n_failed, checks = sum(not check.passed for check in self.checks), counted(len(self.checks), "check")
        return f"{n_failed} of {checks} failed." if n_failed else f"All {checks} gave the expected answer."


def run_selftest(progress: OnCount | None = None) -> Validation:
    """Works on a copy of the sample, in a temporary case."""
    with TemporaryDirectory(prefix="tiepoint-") as scratch, Case(Path(scratch, "case")) as case:
        stages = _Trial(case, Path(scratch).resolve()).stages()
        checks = [check for stage in Steps(len(stages), progress).each(stages) for check in stage()]
    return Validation(audit.now(), versions(), codebook_hash(), checks)


def write_validation(validation: Validation, out: str | Path) -> None:
    suffix = checked_suffix(Path(out), *FORMATS)
    with whole_file(Path(out)) as draft:
        if suffix == ".json":
            draft.write_text(json.dumps(validation_json(validation), indent=1) + "\n", "ascii")
        else:
            write_document(_document(validation), draft, suffix)


def validation_json(validation: Validation) -> dict[str, object]:
    checks = [asdict(check) | {"passed": check.passed} for check in validation.checks]
    return asdict(validation) | {"passed": validation.passed, "checks": checks}


@dataclass
class _Trial:
    """The stages build on one another, as an examiner's work does."""

    case: Case
    scratch: Path

    def stages(self) -> list[Callable[[], Iterator[Check]]]:
        return [self._hash, self._index, self._search, self._group, self._flag, self._repeat, self._align, self._verify]

    @cached_property
    def _evidence(self) -> Path:
        for folder in sample.FOLDERS:
            copy = self.scratch / "evidence" / folder.name
            copy.mkdir(parents=True)
            for file in folder.iterdir():
                shutil.copyfile(file, copy / file.name)  # without its permissions, as an installation may be read-only
        (self.scratch / "evidence/notes.jpg").write_text("No picture, whatever its name.")
        return self.scratch / "evidence"

    def _hash(self) -> Iterator[Check]:
        found = asdict(Hashes.of([b"abc"]))
        for name, expected in asdict(_ABC).items():
            yield Check(f"{name.upper()} of the text “abc”", expected, found[name])

    def _index(self) -> Iterator[Check]:
        status = self.case.index(self._evidence)
        n_pictures = sum(len(list(folder.iterdir())) for folder in sample.FOLDERS)
        yield Check("Files read", str(n_pictures), str(status.indexed))
        yield Check("Files listed as unread", "notes.jpg", _names(file.path for file in self.case.unread()))

    def _search(self) -> Iterator[Check]:
        mirrored = []
        for query, copies in sample.ANSWERS.items():
            verified = [match for match in self.case.search(query).matches if match.verified]
            found = [location.path for match in verified for location in match.picture.locations]
            yield Check(f"Verified matches of {query.name}", _names(copies), _names(found))
            mirrored += [m.picture.locations[0].path for m in verified if any(r.mirrored for r in m.proof.regions)]
        yield Check("Matches that are called mirrored", sample.MIRRORED.name, _names(mirrored))

    def _group(self) -> Iterator[Check]:
        found = (
            _names(location.path for member in group.members for location in member.picture.locations)
            for group in self.case.find_groups()
        )
        yield Check("Groups of copies", "; ".join(sorted(map(_names, sample.FAMILIES))), "; ".join(sorted(found)))

    def _flag(self) -> Iterator[Check]:
        listing = self.scratch / "notable.sha256"
        listing.write_text(f"{file_sha256(sample.MIRRORED)}  listed.jpg\n")
        flagging.import_list(self.case, listing, Flag.NOTABLE)
        found = _names(file.path for file in flagging.flagged_files(self.case))
        yield Check("Files flagged by a hash list", sample.MIRRORED.name, found)

    def _repeat(self) -> Iterator[Check]:
        repetition = repeat(self.case, write_report(self.case, self.scratch / "report.json"))
        yield Check("Differences when a report's searches are repeated", "0", str(len(repetition.differences)))

    def _align(self) -> Iterator[Check]:
        original, cut = sample.ARCHIVE / "cameraman.jpg", self.scratch / "cut.png"
        with Image.open(original) as image:
            image.crop(_CUT).save(cut)
        left, top, right, bottom = _CUT
        corners = np.array([(x, y, 1) for x in (0, right - left) for y in (0, bottom - top)])
        found = "not found"
        for match in self.case.search(cut).matches:
            if match.verified and match.picture.locations[0].path.name == original.name:
                mapped = corners @ match.proof.regions[0].homography.T
                error = np.abs(mapped[:, :2] / mapped[:, 2:] - corners[:, :2] - (left, top)).max()
                found = _PLACED_WELL if error <= 2 else f"{error:.1f} pixels out"
        yield Check(f"Place of a piece cut from {original.name}", _PLACED_WELL, found)

    def _verify(self) -> Iterator[Check]:
        yield Check("Problems in untouched evidence", "none", self._problems())
        altered = self._evidence / sample.MIRRORED.relative_to(sample.ROOT)
        content = bytearray(altered.read_bytes())
        content[len(content) // 2] ^= 1
        altered.write_bytes(content)
        yield Check("Problems after one bit of the evidence is changed", altered.name, self._problems())

    def _problems(self) -> str:
        return _names(Path(problem.subject) for problem in verify(self.case).problems)


def _names(paths: Iterable[Path]) -> str:
    return ", ".join(sorted(path.name for path in paths)) or "none"


def _document(validation: Validation) -> Iterator[Block]:
    software = f"Tiepoint {validation.versions['tiepoint']}"
    facts = [
        Fact("Result", "Passed" if validation.passed else "FAILED"),
        Fact("Run on", moment(validation.made)),
        Fact("System", validation.versions["system"]),
    ]
    footer = f"Codebooks: {validation.codebook_hash}"
    yield Cover("Validation record", f"Self-test of {software}", facts, f"Self-test of {software}", footer)
    yield Heading("Checks")
    yield Paragraph(validation.summary, warning=not validation.passed)
    yield from map(Paragraph, prose()["selftest"]["paragraphs"])
    yield from tables(
        [
            Column("Check", 24),
            Column("Expected", 33, "code"),
            Column("Found", 33, "code"),
            Column("Result", 10, "term"),
        ],
        (Row([each.name, each.expected, each.found, "Pass" if each.passed else "FAIL"]) for each in validation.checks),
    )
    yield Heading("What was tested")
    yield Facts([Fact("codebooks", validation.codebook_hash, code=True)])
    yield Facts([Fact(name, version) for name, version in validation.versions.items()])
