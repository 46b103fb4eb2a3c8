"""What indexing makes of one file, on its way from a worker to the catalog."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tiepoint.engine.codes import PictureCodes
from tiepoint.engine.evidence.items import Hashes

NOT_ANALYSED = "could not be analysed"


class Part(NamedTuple):
    """A member of a file: a picture that is named by its hash and frame, or else a reason."""

    member: str
    sha256: str = ""
    frame: int = 0
    reason: str | None = None


class NewPicture(NamedTuple):
    """A picture that the catalog did not have."""

    hashes: Hashes
    frame: int
    format: str
    truncated: bool
    codes: PictureCodes


@dataclass
class Reading:
    """A file with hashes and no parts has bytes that the catalog already knows."""

    hashes: Hashes | None = None
    parts: list[Part] = field(default_factory=list)
    pictures: list[NewPicture] = field(default_factory=list)
    settled: bool = True  # False when another try could end better, so that a rescan makes one
