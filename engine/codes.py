"""What a case keeps of one picture, and how a search reads it back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from tiepoint.engine.arrays import Array, Size

Tables = Mapping[str, Array]

DECODE_PIXELS = 600**2  # that a picture is analysed at, at most
QUERY_DECODE_PIXELS = 800**2


@dataclass(frozen=True)
class PictureCodes:
    """Everything that searching needs of a picture. The store treats the bytes as opaque."""

    size: Size  # upright, at full size
    thumbnail: bytes  # a JPEG, which the pixel check compares
    points: bytes  # the keypoints of the proof route
    likeness: bytes  # the codes of the two papers and colour


@dataclass(frozen=True, eq=False)
class Segment:
    """The search tables of some pictures. Tables number the pictures by their place in `pictures`."""

    pictures: Array  # int64 catalog ids
    live: Array  # bool; False once a picture has left the case
    tables: Tables


class Shelf(Protocol):
    """A fixed view of a case's pictures. A picture's *slot* is its place in the segments laid end to end."""

    @property
    def segments(self) -> Sequence[Segment]: ...

    @property
    def order(self) -> Array:
        """A uint64 a slot, taken from the picture's content hash. Ties break by it, so file order never shows."""

    def codes(self, slot: int) -> PictureCodes: ...
