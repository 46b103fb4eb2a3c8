"""A verified tie between two stored pictures, in the few bytes that grouping needs. It needs no compiled code."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from tiepoint.engine.arrays import Array, Doubles
from tiepoint.engine.proof import Relation
from tiepoint.engine.search.homography import inverse

GRID = 32  # tiles across and down a picture
CENTRES = (np.indices((GRID, GRID))[::-1].reshape(2, -1).T + 0.5) / GRID


class Role(IntEnum):
    """What a picture is to the one at the other end of a link."""

    VERSION = 0  # it shows about the same frame
    CROP = 1  # the other picture carries on past its edges
    INSET = 2  # it was pasted into the other
    UNCROPPED = 3
    HOST = 4
    PART = 5  # the two have only a region in common


COUNTERPARTS = {Role.CROP: Role.UNCROPPED, Role.UNCROPPED: Role.CROP, Role.INSET: Role.HOST, Role.HOST: Role.INSET}
_LAYOUT = np.dtype([("role", "u1"), ("homography", "<f4", (3, 3)), ("tiles", "u1", (2, GRID * GRID // 8))])


@dataclass(frozen=True, eq=False)
class Link:
    """Seen from the first picture. Places are fractions of a picture's width and height."""

    role: Role  # of the second picture
    homography: Doubles  # from the first to the second
    here: Array  # a flag for each tile of the first picture: whether it agrees with the second
    there: Array

    @property
    def relation(self) -> Relation:
        return Relation.SHARED_REGION if self.role is Role.PART else Relation.COPY

    def reversed(self) -> "Link":
        return Link(COUNTERPARTS.get(self.role, self.role), inverse(self.homography), self.there, self.here)

    def to_bytes(self) -> bytes:
        return np.array((self.role, self.homography, np.packbits([self.here, self.there], axis=1)), _LAYOUT).tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Link":
        role, homography, tiles = np.frombuffer(data, _LAYOUT)[0]
        here, there = np.unpackbits(tiles, axis=1).view(np.bool_)
        return cls(Role(role), homography.astype(np.float64), here, there)


def tiles_of(places: Doubles) -> Array:
    columns, rows = np.clip(places * GRID, 0, GRID - 1).astype(int).T
    return np.asarray(rows * GRID + columns)
