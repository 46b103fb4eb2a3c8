"""Time reports, `verify` and hash lists on a case of many matches: `python -m benchmarks.record --work DIR`."""

import argparse
import hashlib
import json
import random
from pathlib import Path

from PIL import Image

from benchmarks.measuring import report, tiepoint
from tiepoint.engine import sample

ORIGINALS = sorted([*sample.ARCHIVE.iterdir(), sample.QUERIES[0], sample.CLONED])


def write_copies(folder: Path, count: int) -> None:
    """Crops of the sample, no two with the same bytes."""
    folder.mkdir(parents=True)
    rng = random.Random(0)
    for number in range(count):
        picture = Image.open(ORIGINALS[number % len(ORIGINALS)])
        left, top, right, bottom = (rng.randrange(50) for _ in range(4))
        picture.crop((left, top, picture.width - right, picture.height - bottom)).save(folder / f"{number}.jpg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--matches", type=int, default=5000)
    parser.add_argument("--entries", type=int, default=1_000_000, help="of the hash list")
    arguments = parser.parse_args()
    work, case = arguments.work, ("--case", arguments.work / "case")

    if not (work / "case").exists():
        write_copies(work / "evidence", arguments.matches)
        tiepoint("index", work / "evidence", *case)
        tiepoint("search", *ORIGINALS, *case)
    for suffix in ("json", "csv", "html", "pdf"):
        out = work / f"report.{suffix}"
        report(suffix, tiepoint("report", out, *case).cost() | {"file_MB": round(out.stat().st_size / 1e6, 1)})
    searches = json.loads((work / "report.json").read_text())["searches"]
    report("held", {"matches": sum(len(search["matches"]) for search in searches)})
    report("verify", tiepoint("verify", *case).cost())

    with (work / "list.md5").open("w") as file:
        file.writelines(f"{hashlib.md5(b'%d' % n).hexdigest()}  {n}.jpg\n" for n in range(arguments.entries))
    report("import", tiepoint("hashes", "import", work / "list.md5", *case).cost())
    tiepoint("hashes", "remove", "list.md5", *case)


if __name__ == "__main__":
    main()
