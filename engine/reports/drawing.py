"""Pictures with their outlines and tie points, as SVG. The marks lie over the pictures and never alter them."""

import hashlib
import math
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Array, Box, Size
from tiepoint.engine.proof import Region

_MOST_TIES = 16  # more lines than this hide the pictures that they join

_WIDTH, _GAP, _PAIR_HEIGHT = 1000, 40, 300  # a query and two exhibits then fit on a page
_SINGLE_HEIGHT, _PORTRAIT_SIDE = 480, 240
_EDGE_COLOUR = "#a4a7ad"
_TIE_COLOUR = "#f5a300"
_OUTLINE_COLOURS = ("#22d3ee", "#f472b6", "#a3e635", "#fb923c")


@dataclass(frozen=True)
class Plate:
    """A picture as a report may show it."""

    size: Size  # of the original, in whose pixels outlines and points are given
    jpeg: bytes | None  # None when pictures are left out


@dataclass(frozen=True)
class _Placed:
    plate: Plate
    left: float
    top: float
    scale: float

    def locate(self, points: Array) -> Array:
        return np.asarray((points[:, :2] + 0.5) * self.scale + (self.left, self.top))

    def svg(self, embedded: set[str]) -> str:
        width, height = (side * self.scale for side in self.plate.size)
        frame = f'x="{self.left:.1f}" y="{self.top:.1f}" width="{width:.1f}" height="{height:.1f}"'
        if self.plate.jpeg is None:
            return f'<rect {frame} fill="#fff" stroke="{_EDGE_COLOUR}"/>'
        name = "p" + hashlib.sha256(self.plate.jpeg).hexdigest()[:16]
        definition = ""
        if name not in embedded:
            embedded.add(name)
            definition = (
                f'<defs><image id="{name}" width="1" height="1" preserveAspectRatio="none"'
                f' href="data:image/jpeg;base64,{b64encode(self.plate.jpeg).decode()}"/></defs>'
            )
        edge = f'<rect {frame} fill="none" stroke="{_EDGE_COLOUR}"/>'
        matrix = f"{width:.1f} 0 0 {height:.1f} {self.left:.1f} {self.top:.1f}"
        return f'{definition}<use href="#{name}" transform="matrix({matrix})"/>{edge}'


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    pictures: Sequence[_Placed]
    marks: str

    def svg(self, embedded: set[str]) -> str:
        """`embedded` names the pictures that the document holds already, and gains this drawing's."""
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}">'
            + "".join(picture.svg(embedded) for picture in self.pictures)
            + f'<g class="marks" fill="none" stroke-linejoin="round">{self.marks}</g></svg>'
        )


def pair(query: Plate, match: Plate, regions: Sequence[Region]) -> Drawing:
    """The query on the left and the match on the right."""
    half = (_WIDTH - _GAP) / 2
    height = min(_PAIR_HEIGHT, max(half * plate.size[1] / plate.size[0] for plate in (query, match)))
    left, right = _place(query, 0, half, height), _place(match, half + _GAP, half, height)
    return Drawing(_WIDTH, math.ceil(height), (left, right), "".join(_marks(left, right, regions)))


def within(picture: Plate, regions: Sequence[Region]) -> Drawing:
    """One picture whose regions are tied to each other."""
    placed = _place(picture, 0, _WIDTH, _SINGLE_HEIGHT)
    return Drawing(_WIDTH, _SINGLE_HEIGHT, (placed,), "".join(_marks(placed, placed, regions)))


def portrait(picture: Plate, box: Box | None = None) -> Drawing:
    height = min(_PORTRAIT_SIDE, _PORTRAIT_SIDE * picture.size[1] / picture.size[0])
    placed = _place(picture, 0, _PORTRAIT_SIDE, height)
    marks = ""
    if box:
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * box[2:] + box[:2] - 0.5
        marks = _stroke(_path(placed.locate(corners)) + "Z", _TIE_COLOUR, 3)
    return Drawing(_PORTRAIT_SIDE, math.ceil(height), (placed,), marks)


def ties_drawn(region: Region, n_regions: int) -> int:
    return min(len(region.query_points), max(_MOST_TIES // n_regions, 3))


def _place(plate: Plate, left: float, width: float, height: float) -> _Placed:
    scale = min(width / plate.size[0], height / plate.size[1])
    return _Placed(plate, left + (width - scale * plate.size[0]) / 2, (height - scale * plate.size[1]) / 2, scale)


def _marks(left: _Placed, right: _Placed, regions: Sequence[Region]) -> Iterator[str]:
    for number, region in enumerate(regions):
        outlines = _path(left.locate(region.query_outline)) + "Z" + _path(right.locate(region.match_outline)) + "Z"
        yield _stroke(outlines, _OUTLINE_COLOURS[number % len(_OUTLINE_COLOURS)], 2.5)
        chosen = _spread(region.query_points[:, :2], ties_drawn(region, len(regions)))
        ties = np.stack([left.locate(region.query_points[chosen]), right.locate(region.match_points[chosen])], axis=1)
        if len(ties):
            yield f'<path d="{"".join(map(_path, ties))}" stroke="{_TIE_COLOUR}" stroke-width="1.2"/>'
            rings = "".join(f"M{x - 4:.1f} {y:.1f}a4 4 0 1 0 8 0a4 4 0 1 0-8 0" for x, y in ties.reshape(-1, 2))
            yield _stroke(rings, _TIE_COLOUR, 1.6)


def _spread(points: Array, count: int) -> list[int]:
    """Each next point is the one farthest from those before, so that a few show the extent of all."""
    chosen: list[int] = []
    distances = np.full(len(points), np.inf)
    for _ in range(count):
        chosen.append(int(distances.argmax()))
        distances = np.minimum(distances, np.hypot(*(points - points[chosen[-1]]).T))
    return chosen


def _path(points: Array) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points.tolist())


def _stroke(path: str, colour: str, width: float) -> str:
    """A dark edge keeps the line visible on any picture, and in a black-and-white print."""
    return (
        f'<path d="{path}" stroke="#111" stroke-width="{width + 1.6:.1f}"/>'
        f'<path d="{path}" stroke="{colour}" stroke-width="{width}"/>'
    )
