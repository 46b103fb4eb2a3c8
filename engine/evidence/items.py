"""What reading a file yields."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from tiepoint.engine.arrays import Pixels, Size


@dataclass(frozen=True, slots=True)
class Hashes:
    """The digests of some bytes, in lower-case hexadecimal."""

    md5: str
    sha1: str
    sha256: str

    @classmethod
    def of(cls, chunks: Iterable[bytes]) -> "Hashes":
        digests = hashlib.md5(usedforsecurity=False), hashlib.sha1(usedforsecurity=False), hashlib.sha256()
        for chunk in chunks:
            for digest in digests:
                digest.update(chunk)
        return cls(*(digest.hexdigest() for digest in digests))


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    """A decoded picture. Its identity is `hashes.sha256` and `frame`."""

    member: str  # "" for a file that is one picture; else such as "a.pdf/page 3/image 2" or "frame 4"
    frame: int
    hashes: Hashes  # of the bytes that hold it: the member's, not the container's
    format: str
    size: Size  # upright and unreduced
    truncated: bool
    rgb: Pixels  # upright, and perhaps reduced
    exif: dict[str, str]


@dataclass(frozen=True, slots=True)
class Known:
    """A single picture (frame 0) that was not decoded, because the caller has it already."""

    member: str
    hashes: Hashes


@dataclass(frozen=True, slots=True)
class Unread:
    """A file (`member` is "") or a part of one that yields no picture."""

    member: str
    reason: str


Item = Hashes | Picture | Known | Unread
