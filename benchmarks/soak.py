"""Kill indexing at random moments, and check that the finished case answers as an uninterrupted one does.

    python benchmarks/soak.py [--kills 100] [--pictures 400] [--seed 0]

A case is killed again and again until it is whole, then compared, and the next one is begun.
"""

import argparse
import hashlib
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from PIL import Image

from tiepoint.engine import Case, sample
from tiepoint.engine.json_forms import search_json

# Small segments, so that kills also land in the writing and merging of them.
INDEXER = """
import sys
from tiepoint.engine import Case
from tiepoint.engine.indexing import indexer
indexer.SHELVE_EVERY, indexer.BATCH_FILES = 8, 4
print(flush=True)
with Case(sys.argv[1]) as case:
    case.index(sys.argv[2], progress=lambda now: now.total and now.done and print(flush=True))
"""
EARLY_SHARE = 0.25  # of the kills, which land while the case is made, opened or listed
EARLY_SECONDS, LATE_SECONDS = 0.05, 0.4


def make_evidence(folder: Path, count: int, chance: random.Random) -> None:
    folder.mkdir()
    originals = [Image.open(path) for path in sorted(sample.ARCHIVE.iterdir())]
    for number in range(count):
        image = originals[number % len(originals)]
        x, y = chance.randrange(image.width - 160), chance.randrange(image.height - 160)
        image.crop((x, y, x + 160, y + 160)).save(folder / f"{number}.jpg")
        if number % 10 == 0:
            (folder / f"{number}-twin.jpg").write_bytes((folder / f"{number}.jpg").read_bytes())
            (folder / f"{number}.txt").write_text("words")


def index_until_killed(case: Path, evidence: Path, chance: random.Random) -> bool:
    """Returns whether the kill came before the end."""
    with subprocess.Popen([sys.executable, "-c", INDEXER, case, evidence], stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        early = chance.random() < EARLY_SHARE
        if not early:
            process.stdout.readline()
        time.sleep(chance.uniform(0, EARLY_SECONDS if early else LATE_SECONDS))
        if (status := process.poll()) not in (None, 0):
            raise SystemExit(f"Indexing failed by itself, with status {status}.")
        process.kill()
        return status is None


def finished_answers(folder: Path, evidence: Path) -> object:
    with Case(folder) as case:
        status = case.index(evidence)
        found = [search_json(case.search(query, top=100)) for query in sample.QUERIES[1:3]]
        return status, list(case.files()), list(case.unread()), found, case.verify().intact


def fingerprint(folder: Path) -> dict[Path, tuple[int, bytes]]:
    return {path: (path.stat().st_mtime_ns, hashlib.sha256(path.read_bytes()).digest()) for path in folder.iterdir()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--pictures", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, counts = random.Random(options.seed), Counter(kills=0, cases=0, differences=0)
    with tempfile.TemporaryDirectory() as scratch:
        evidence = Path(scratch, "evidence")
        make_evidence(evidence, options.pictures, chance)
        untouched, expected = fingerprint(evidence), finished_answers(Path(scratch, "uninterrupted"), evidence)
        while counts["kills"] < options.kills:
            case = Path(scratch, f"case-{counts['cases']}")
            while counts["kills"] < options.kills and index_until_killed(case, evidence, chance):
                counts["kills"] += 1
            counts["cases"] += 1
            counts["differences"] += finished_answers(case, evidence) != expected
        counts["differences"] += fingerprint(evidence) != untouched
    print(json.dumps(counts))
    sys.exit(bool(counts["differences"]))


if __name__ == "__main__":
    main()
