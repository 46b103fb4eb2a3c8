"""Lists everything under a folder, without opening a file or following a link."""

import os
import stat
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from tiepoint.engine.evidence.reasons import NOT_A_FILE, link_reason, system_reason


class Entry(NamedTuple):
    path: str
    relative: str  # to the root, with "/" between names on every system
    size: int
    mtime_ns: int
    reason: str | None = None  # why it cannot be read; None for an ordinary file


def walk(root: str | os.PathLike[str]) -> Iterator[Entry]:
    """Yields each entry that is not a folder, and each folder that cannot be listed, in a fixed order.

    Links are listed but never followed, so a file is met once and the walk stays inside the evidence.
    """
    folders = [(os.fspath(root), "")]
    while folders:
        folder, prefix = folders.pop()
        try:
            with os.scandir(folder) as listing:
                children = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            yield Entry(folder, prefix.removesuffix("/"), 0, 0, f"folder cannot be listed: {system_reason(error)}")
            continue
        below = []
        for child in children:
            relative = prefix + child.name
            try:
                status = child.stat(follow_symlinks=False)
            except OSError as error:
                yield Entry(child.path, relative, 0, 0, system_reason(error))
                continue
            if stat.S_ISREG(status.st_mode):
                yield Entry(child.path, relative, status.st_size, status.st_mtime_ns)
            elif stat.S_ISDIR(status.st_mode) and not _is_junction(status):
                below.append((child.path, relative + "/"))
            else:
                yield Entry(child.path, relative, 0, status.st_mtime_ns, _why_no_file(Path(child.path), status))
        folders += reversed(below)


def _is_junction(status: os.stat_result) -> bool:
    """Windows reports this kind of link as a folder."""
    return os.name == "nt" and getattr(status, "st_reparse_tag", 0) == 0xA0000003


def _why_no_file(path: Path, status: os.stat_result) -> str:
    if not (stat.S_ISLNK(status.st_mode) or _is_junction(status)):
        return NOT_A_FILE
    try:
        return link_reason(str(path.readlink()))
    except OSError as error:
        return system_reason(error)
