"""Measure Tiepoint on large synthetic cases: `python -m benchmarks.scale`."""

import argparse
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks import sets, synthetic
from benchmarks.accuracy import searched
from benchmarks.measuring import kilobytes, report, seconds, tiepoint, warm_up
from tiepoint.engine import Case
from tiepoint.engine.tuning import Tuning

STRANGERS = 300  # generated pictures that stand in for photographs when none are given
TIMED_QUERIES = 40
PAGE = 100  # thumbnails: about what a large window shows at once


@dataclass(frozen=True)
class Trial:
    """One case, and a method for each thing that is measured on it."""

    folder: Path
    size: int
    copies: sets.CopySet
    donor: Path | None = None  # the case whose codes are resampled; None for a case of generated pictures

    @property
    def case(self) -> Path:
        return self.folder / "case"

    @property
    def evidence(self) -> Path:
        return self.folder / "evidence"

    def build(self) -> dict:
        shutil.rmtree(self.case, ignore_errors=True)
        if self.donor:
            with Case(self.case) as case, Case(self.donor, read_only=True) as donor:
                synthetic.add_resampled(case, donor, self.evidence, self.size)
        else:
            synthetic.write_pictures(self.evidence, self.size)
        cost = tiepoint("index", self.evidence, "--case", self.case).cost()
        return cost | {"kB_a_picture": round(kilobytes(self.case) / self.size, 1)}

    def rescan(self) -> dict:
        def plain_walk() -> None:
            for folder, _, names in os.walk(self.evidence):
                for name in names:
                    os.lstat(f"{folder}/{name}")

        plain_walk()  # fills the system's cache for both
        with Case(self.case) as case:
            rescan = seconds(case.index, self.evidence)
        return {"seconds": round(rescan, 2), "over_a_walk": round(rescan / seconds(plain_walk), 2)}

    def group(self) -> dict:
        if self.donor:
            return {"skipped": "resampled codes hold no copies"}
        done = tiepoint("groups", "--case", self.case, "--json")
        return done.cost() | {"groups": len(done.lines()), "planted": self.size // synthetic.COPY_EVERY}

    def search(self) -> dict:
        figures = searched(self.copies, self.case)
        return {name: figures[name] for name in ("queries", "seconds", "peak_MB", "top1", "found", "false")}

    def respond(self) -> dict:
        """What the window waits for, in milliseconds."""
        queries, waits = sets.photos_in(self.copies.queries)[:TIMED_QUERIES], {}
        waits["open"] = seconds(self._open)
        with Case(self.case, read_only=True) as case:
            case.warm_up()
            waits["first_search"] = seconds(case.search, queries[0])
            waits["search"] = median(seconds(case.search, query) for query in queries[1:])
            found = case.search(queries[0])
            waits["slider"] = median(seconds(case.rerank, found, Tuning(sift_weight=step / 10)) for step in range(11))
            waits["list_pictures"] = seconds(case.picture_ids)
            ids = case.picture_ids()
            pages = [ids[start : start + PAGE] for start in range(0, len(ids), max(1, len(ids) // 20))]
            waits["scroll_a_page"] = median(seconds(_thumbnails, case, page) for page in pages)
        return {f"{name}_ms": round(1000 * wait, 1) for name, wait in waits.items()}

    def export(self) -> dict:
        out = self.folder / "report.html"
        out.unlink(missing_ok=True)
        return tiepoint("report", out, "--case", self.case).cost() | {"report_MB": round(out.stat().st_size / 1e6, 1)}

    def _open(self) -> None:
        with Case(self.case) as case:
            case.status(), case.sources(), case.searches()


STEPS = ("build", "rescan", "group", "search", "respond", "export")


def _thumbnails(case: Case, ids: list[int]) -> list[bytes]:
    return [case.thumbnail(picture) for picture in case.pictures(ids)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generated", type=int, nargs="*", default=[10_000, 100_000], help="sizes of real cases")
    parser.add_argument("--resampled", type=int, nargs="*", default=[1_000_000], help="sizes of cases of codes alone")
    parser.add_argument("--donor", type=int, default=10_000, help="the generated case, built before, to resample from")
    parser.add_argument("--photos", type=Path, help="photographs for the `common` set that is searched in each case")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS, help="without `build`, cases are reused")
    sets.add_arguments(parser)
    arguments = parser.parse_args()
    work = arguments.work
    photos = arguments.photos or synthetic.write_strangers(work / "strangers", STRANGERS)
    copies = sets.copy_set("common", photos, work, arguments.seed)
    donor = work / f"generated-{arguments.donor}" / "case"
    trials = [Trial(work / f"generated-{size}", size, copies) for size in arguments.generated]
    trials += [Trial(work / f"resampled-{size}", size, copies, donor) for size in arguments.resampled]
    warm_up()
    for trial in trials:
        for step in arguments.steps:
            report(f"synthetic {trial.folder.name} {step}", getattr(trial, step)())
