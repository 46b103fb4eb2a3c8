"""Makes the frozen case of today's format version, with its evidence: `python tests/case/frozen/make.py`.

Run it once, when a format version is released. Every later release must open what it wrote.
"""

import contextlib
import hashlib
import os
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

from tiepoint.engine import Case
from tiepoint.engine.hashlists import flagging
from tiepoint.engine.results import Mark
from tiepoint.engine.store.hash_lists import Flag
from tiepoint.engine.store.schema import FORMAT_VERSION

HERE = Path(__file__).resolve().parent
MODIFIED = 1_700_000_000  # whole seconds, which any file system keeps


def make_case() -> None:
    from evidence_kit import archive, crop_of, fill, jpeg

    fill(Path("originals"), {"0.jpg": jpeg(0), "1.jpg": jpeg(1), "notes.txt": b"words"})
    fill(Path("captures"), {"backup.zip": archive({"crop.jpg": crop_of(0), "readme.txt": b"words"})})
    Path("notable.md5").write_text(f"{hashlib.md5(jpeg(1)).hexdigest()}  listed.jpg\n")
    for file in Path().glob("*/*"):
        os.utime(file, (MODIFIED, MODIFIED))

    with Case("case") as case:
        case.set_details(number="1", title="Frozen", examiner="The examiner")
        case.index("originals", "captures")
        search = case.search(crop_of(1), name="query.jpg", top=1)
        case.set_review(search, search.matches[0].picture, Mark.CONFIRMED, "The same shapes.")
        case.find_groups()
        case.find_clones(search.matches[0].picture)
        flagging.import_list(case, "notable.md5", Flag.NOTABLE)
        case.report("report.json")
    Path("case/writer.lock").unlink(missing_ok=True)


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=MODIFIED, deep=False)


def main() -> None:
    sys.path.append(str(HERE.parent))
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        # Paths stay relative, so that the case says nothing of the computer that made it.
        with mock.patch("os.path.realpath", lambda path, **_: os.fspath(path)), mock.patch("platform.platform", str):
            make_case()
        with tarfile.open(HERE / f"version-{FORMAT_VERSION}.tar.xz", "w:xz") as frozen:
            for name in ("case", "originals", "captures", "report.json"):
                frozen.add(name, filter=anonymous)


if __name__ == "__main__":
    main()
