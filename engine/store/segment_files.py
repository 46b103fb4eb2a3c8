"""A segment on disk: its arrays laid end to end in one file, which is mapped and never changed."""

import mmap
import os
import uuid
import zlib
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tiepoint.engine.codes import Tables

FOLDER = "segments"
SUFFIX = ".tables"
ALIGNMENT = 64  # a cache line, and the widest vector


@dataclass(frozen=True)
class SegmentFile:
    """What the catalog records of the file."""

    name: str
    layout: dict[str, tuple[str, tuple[int, ...], int]]  # each array's type, shape and offset
    crc32: int
    stamp: str  # its size and time; while they hold, gigabytes need not be summed before every search


def save(case_folder: Path, tables: Tables) -> SegmentFile:
    path = case_folder / FOLDER / f"{uuid.uuid4().hex}{SUFFIX}"
    path.parent.mkdir(exist_ok=True)
    layout, crc32 = {}, 0
    try:
        with path.open("wb") as file:
            for name, array in tables.items():
                layout[name] = (array.dtype.str, array.shape, file.tell())
                for piece in (array.ravel().view(np.uint8).data, bytes(-array.nbytes % ALIGNMENT)):
                    file.write(piece)
                    crc32 = zlib.crc32(piece, crc32)
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        path.unlink(missing_ok=True)
        raise
    return SegmentFile(path.name, layout, crc32, _stamp(path.stat()))


def load(case_folder: Path, saved: SegmentFile, *, thorough: bool) -> tuple[Tables, str] | None:
    """The arrays and the file's present stamp, or None if it is missing or damaged."""
    try:
        with (case_folder / FOLDER / saved.name).open("rb") as file:
            stamp = _stamp(os.fstat(file.fileno()))
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):  # the second is mmap's answer to an empty file
        return None
    if (thorough or stamp != saved.stamp) and zlib.crc32(mapped) != saved.crc32:
        return None
    return {
        name: np.ndarray(shape, kind, mapped, offset) for name, (kind, shape, offset) in saved.layout.items()
    }, stamp


def sweep(case_folder: Path, keep: Container[str]) -> None:
    """Delete the files that were merged away, or whose writing was cut short."""
    for path in (case_folder / FOLDER).glob(f"*{SUFFIX}"):
        if path.name not in keep:
            with suppress(PermissionError):  # Windows keeps a file while it is mapped; a later sweep gets it
                path.unlink()


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"
