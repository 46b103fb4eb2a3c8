"""Write the hashes of a case's evidence in the formats that other tools read."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.jobs import count_jobs, in_order
from tiepoint.engine.progress import OnCount, Steps
from tiepoint.engine.reports.options import HashFormat
from tiepoint.engine.reports.output import logged_export
from tiepoint.engine.results import EvidenceFile, Picture
from tiepoint.engine.text import placed, plain

if TYPE_CHECKING:
    from tiepoint.engine.case import Case

_HASHDEEP_HEADER = "%%%% HASHDEEP-1.0\n%%%% size,md5,sha1,sha256,filename\n"
_LINE_BREAKS = str.maketrans({"\n": "\\n", "\r": "\\r"})
_PAGE = 500


def export_hashes(case: "Case", out: str | Path, format: HashFormat, progress: OnCount | None = None) -> int:
    """Write a line for each file that was hashed, or with PDQ for each place of each picture. Returns how many."""
    format, count = HashFormat(format), 0
    with logged_export(case, Path(out), what=format) as draft, draft.open("wb") as file:
        if format is HashFormat.HASHDEEP:
            file.write(_HASHDEEP_HEADER.encode())
        for line in _pdq_lines(case, progress) if format is HashFormat.PDQ else _exact_lines(case, format, progress):
            file.write(os.fsencode(line + "\n"))  # a name keeps its own bytes, so that the other tool finds the file
            count += 1
    return count


def _exact_lines(case: "Case", format: HashFormat, progress: OnCount | None) -> Iterator[str]:
    files = Steps(case.status().files, progress).each(case.files())
    return (_exact_line(file, format) for file in files if file.sha256)


def _exact_line(file: EvidenceFile, format: HashFormat) -> str:
    name = str(file.path)
    if format is HashFormat.HASHDEEP:
        return f"{file.n_bytes},{file.md5},{file.sha1},{file.sha256},{name.translate(_LINE_BREAKS)}"
    digest = {HashFormat.MD5SUM: file.md5, HashFormat.SHA1SUM: file.sha1, HashFormat.SHA256SUM: file.sha256}[format]
    escaped = name.replace("\\", "\\\\").translate(_LINE_BREAKS)
    return f"{digest}  {name}" if escaped == name else f"\\{digest}  {escaped}"


def _pdq_lines(case: "Case", progress: OnCount | None) -> Iterator[str]:
    """As the reference hasher writes them: hash, quality, name."""
    from tiepoint.engine.hashlists.pdq import PIXELS, pdq_hash

    ids = case.picture_ids()
    pages = (case.pictures(ids[start : start + _PAGE]) for start in range(0, len(ids), _PAGE))

    def lines(picture: Picture) -> list[str]:
        names = [plain(placed(location.path, location.member)) for location in picture.locations]
        if (rgb := case.pixels(picture, PIXELS)) is None:
            raise UnreadableError(f"PDQ hashes are made from the evidence, and {names[0]} is unplugged or has changed.")
        digest, quality = pdq_hash(rgb)
        return [f"{digest},{quality},{name}" for name in names]

    hashed = in_order(lines, chain.from_iterable(pages), count_jobs(None))
    return chain.from_iterable(Steps(len(ids), progress).each(hashed))
