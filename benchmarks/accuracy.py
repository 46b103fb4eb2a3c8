"""Score Tiepoint on edited copies of your own photographs: `python -m benchmarks.accuracy PHOTOS`."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import sets
from benchmarks.measuring import report, tiepoint
from benchmarks.scoring import score_searches

RANKED = 100  # unverified matches a query that enter the ranking measures


def searched(copies: sets.CopySet, case: Path) -> dict:
    """Add the set's catalog to the case and score its queries. The raw answers stay beside the set."""
    tiepoint("index", copies.catalog, "--case", case)
    answers = tiepoint("search", copies.queries, "--case", case, "--top", RANKED, "--json")
    (copies.folder / "answers.jsonl").write_text(answers.output)
    truth = copies.truth()
    counts = {"queries": len(truth), "catalog": len(sets.photos_in(copies.catalog))}
    return counts | answers.cost() | score_searches(truth, answers.lines())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEG photographs, no two alike")
    parser.add_argument("--sets", nargs="+", choices=sets.RECIPES, default=sets.RECIPES)
    sets.add_arguments(parser)
    arguments = parser.parse_args()
    for name in arguments.sets:
        with tempfile.TemporaryDirectory() as scratch:
            copies = sets.copy_set(name, arguments.photos, arguments.work, arguments.seed)
            report(name, searched(copies, Path(scratch, "case")))
