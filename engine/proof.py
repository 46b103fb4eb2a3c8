"""What Tiepoint has established about a pair of pictures."""

from dataclasses import dataclass
from enum import StrEnum

from tiepoint.engine.arrays import Doubles, Floats


class Relation(StrEnum):
    """How a match relates to the query, strongest first."""

    IDENTICAL = "identical"
    COPY = "copy"
    SHARED_REGION = "shared_region"
    SAME_SCENE = "same_scene"
    COMMON_ELEMENT = "common_element"
    SIMILAR = "similar"

    @property
    def verified(self) -> bool:
        return self in (Relation.IDENTICAL, Relation.COPY, Relation.SHARED_REGION)


@dataclass(frozen=True, eq=False)
class Region:
    """An area that two pictures share under one transform.

    Coordinates are upright, full-size pixels, with (0, 0) at the centre of the top left pixel.
    """

    homography: Doubles  # 3 × 3, from the query to the match
    query_points: Floats  # n × 4: x, y, radius, and angle in radians, clockwise on screen
    match_points: Floats  # row i is tied to row i of query_points
    query_outline: Floats  # k × 2 polygon around what agrees
    match_outline: Floats
    agreement: float  # the share of the detail inside the outline whose pixels agree
    mirrored: bool = False
    negative: bool = False


@dataclass(frozen=True, eq=False)
class Proof:
    """The verdict on a pair, and the geometry behind it."""

    relation: Relation
    strength: float = 0.0  # comparable between queries: 0 is nothing, and it grows with the evidence
    regions: tuple[Region, ...] = ()  # strongest first; empty without geometry
