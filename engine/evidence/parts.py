"""What a file is made of. Parts are listed cheaply, and cost something only when opened or decoded.

A part can be used only until the next one is asked for.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO

from tiepoint.engine.arrays import Pixels, Size

Stream = IO[bytes]  # always seekable


@dataclass(frozen=True, slots=True, eq=False)
class Decoded:
    format: str
    size: Size
    rgb: Pixels
    truncated: bool = False
    exif: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Frame:
    """One picture of a picture file or a video."""

    name: str  # "" when it is the only one
    number: int
    decode: Callable[[int | None], Decoded]  # takes the number of pixels wanted
    moving: bool = False  # of an animation or a video, where frames repeat one another


@dataclass(frozen=True, slots=True)
class Member:
    """A file inside a container."""

    name: str
    size: int  # unpacked; 0 for what was never packed
    open: Callable[[], Stream]
    structural: bool = False  # a piece of a document, which nobody misses if it is no picture


@dataclass(frozen=True, slots=True)
class Section:
    """Members that are listed, or fail, together, such as those on a page."""

    name: str
    members: Callable[[], Iterator[Member]]


Part = Frame | Member | Section


def frame_name(noun: str, number: int, count: int) -> str:
    return f"{noun} {number + 1}" if count > 1 else ""
