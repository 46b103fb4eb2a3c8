"""Gathers links into families of copies, without chaining.

A family starts at one picture, its anchor, and takes in whatever shows the anchor's *content*: the tiles that are known
to show it are carried from link to link. So a collage joins the family of each of its sources, but nothing passes
through it from one source to another.
"""

from collections import defaultdict, deque
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Size
from tiepoint.engine.proof import Relation
from tiepoint.engine.search.homography import inverse
from tiepoint.engine.search.links import CENTRES, GRID, Link, Role, tiles_of

SHARED = 0.4  # of the smaller of two areas must lie in both for them to be the same content
APART = 0.15  # of the smaller of two areas may lie in both, along their border
LARGE_FAMILY = 12  # copies; more are not listed again in further groups
MOST = 0.6  # of a picture's tiles

_CENTRES = np.column_stack([CENTRES, np.ones(GRID * GRID)])
_EVERY_TILE = np.ones(GRID * GRID, np.bool_)

Graph = Mapping[int, Mapping[int, Link]]


@dataclass(frozen=True)
class Kin:
    """A picture in its family."""

    id: int
    relation: Relation  # how it is tied to the family
    crop_of: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class _Sighting:
    """Where a picture shows an anchor's content."""

    tiles: Array
    to_anchor: Doubles

    def on_anchor(self) -> Array:
        return _carried(self.tiles, inverse(self.to_anchor))


def families(
    links: Iterable[tuple[int, int, bytes]], sizes: Mapping[int, Size], order: Mapping[int, int]
) -> list[tuple[Kin, ...]]:
    """The families, largest first, each with its largest and most complete version first."""
    graph: defaultdict[int, dict[int, Link]] = defaultdict(dict)
    for first, second, data in sorted(links, key=lambda link: (order[link[0]], order[link[1]])):
        graph[first][second] = link = Link.from_bytes(data)
        graph[second][first] = link.reversed()

    spliced = {picture for picture, ties in graph.items() if _looks_spliced(list(ties.values()))}

    def precedence(picture: int) -> tuple[bool, bool, int, int]:
        roles, (width, height) = {link.role for link in graph[picture].values()}, sizes[picture]
        return Role.UNCROPPED in roles, Role.INSET in roles or picture in spliced, -width * height, order[picture]

    groups: list[dict[int, Relation]] = []
    claimed: dict[int, Array] = {}  # the tiles by which a picture has joined a family
    homes: defaultdict[int, list[Container[int]]] = defaultdict(list)  # the large families that it is in
    for anchor in sorted(graph, key=lambda picture: (picture in spliced, precedence(picture))):
        taken = claimed.get(anchor, ~_EVERY_TILE)
        if any((link.here & taken).sum() < MOST * link.here.sum() for link in graph[anchor].values()):
            core, parts = _follow(anchor, ~taken, graph, homes[anchor])
            for picture, seen in core.items():
                claimed[picture] = seen.tiles | claimed.get(picture, False)
                if len(core) > LARGE_FAMILY:
                    homes[picture].append(core)
            groups += _groups_of(core, parts, graph)
    kept = _without_subsets(groups)
    ranked = [
        sorted(group, key=lambda picture: (group[picture] is not Relation.COPY, precedence(picture))) for group in kept
    ]
    return sorted(
        (
            tuple(Kin(picture, group[picture], _cropped_from(picture, graph, group)) for picture in members)
            for group, members in zip(kept, ranked, strict=True)
        ),
        key=lambda family: (-len(family), [order[kin.id] for kin in family]),
    )


def _looks_spliced(ties: Sequence[Link]) -> bool:
    """Whether a picture shares one area with a copy, and, just where that copy differs, another with a third."""
    areas = np.array([link.here for link in ties], np.float32)
    sizes = areas.sum(axis=1)
    apart = areas @ areas.T < APART * np.minimum.outer(sizes, sizes)
    return any(
        (areas[rivals] @ _carried(_EVERY_TILE, link.homography) > MOST * sizes[rivals]).any()
        for link, rivals in zip(ties, apart, strict=True)
        if link.role is not Role.PART and rivals.any()
    )


def _follow(
    anchor: int, tiles: Array, graph: Graph, homes: Sequence[Container[int]]
) -> tuple[dict[int, _Sighting], dict[int, _Sighting]]:
    """The copies of those tiles of an anchor, and the pictures that have just a part of them.

    It keeps out of the anchor's `homes`, which would otherwise be listed again with a few members more or less.
    """
    core = {anchor: _Sighting(tiles, np.eye(3))}
    parts: dict[int, _Sighting] = {}
    queue = deque([anchor])
    while queue:
        picture = queue.popleft()
        seen = core[picture]
        for other, link in graph[picture].items():
            if other in core or any(other in home for home in homes):
                continue
            shared = np.count_nonzero(seen.tiles & link.here)
            if shared == 0 or shared < SHARED * min(seen.tiles.sum(), link.here.sum()):
                continue
            # What was pasted into the anchor's content is content of its own, with a family of its own.
            if link.role is Role.INSET and (picture == anchor or shared < MOST * seen.tiles.sum()):
                continue
            back = inverse(link.homography)
            sighting = _Sighting(_carried(seen.tiles, back) & link.there, seen.to_anchor @ back)
            if link.role is not Role.PART:
                core[other] = sighting
                queue.append(other)
            elif shared >= MOST * link.here.sum():
                parts.setdefault(other, sighting)
    return core, {picture: seen for picture, seen in parts.items() if picture not in core}


def _groups_of(
    core: Mapping[int, _Sighting], parts: Mapping[int, _Sighting], graph: Graph
) -> list[dict[int, Relation]]:
    """The copies, and a group for each area of the anchor that other pictures have a part of.

    Either side of such a tie may be the splice, so parts from separate areas stay apart, and they join
    only the copies that are known to show that area: of a large family, the first and those that they are tied to.
    """
    groups = [dict.fromkeys(core, Relation.COPY)]
    shown = {picture: seen.on_anchor() for picture, seen in core.items() if parts}
    for area, pictures in _by_area({picture: seen.on_anchor() for picture, seen in parts.items()}):
        tied = set.intersection(*(set(graph[picture]) for picture in pictures))
        agreeing = [each for each, tiles in shown.items() if each in tied or (tiles & area).sum() >= MOST * area.sum()]
        if len(agreeing) > LARGE_FAMILY:
            agreeing[1:] = [each for each in agreeing[1:] if not graph[each].keys().isdisjoint(pictures)]
        groups.append(dict.fromkeys(agreeing, Relation.COPY) | dict.fromkeys(pictures, Relation.SHARED_REGION))
    return groups


def _by_area(areas: Mapping[int, Array]) -> list[tuple[Array, list[int]]]:
    """Pictures gathered by the smallest areas, so that one which spans two sources joins both and merges neither."""
    gathered: list[tuple[Array, list[int]]] = []
    for picture, area in sorted(areas.items(), key=lambda item: item[1].sum()):
        homes = [pictures for known, pictures in gathered if (known & area).sum() > SHARED * known.sum()]
        for pictures in homes:
            pictures.append(picture)
        if not homes:
            gathered.append((area, [picture]))
    return gathered


def _carried(tiles: Array, back: Doubles) -> Array:
    """Tiles as another picture has them. `back` leads from that picture to the first."""
    forth, moved = _CENTRES[tiles] @ inverse(back).T, _CENTRES @ back.T
    landed, places = forth[:, :2] / forth[:, 2:], moved[:, :2] / moved[:, 2:]
    carried = ((places >= 0) & (places < 1)).all(axis=1) & tiles[tiles_of(places)]
    carried[tiles_of(landed[((landed >= 0) & (landed < 1)).all(axis=1)])] = True  # an area smaller than a tile
    return np.asarray(carried)


def _without_subsets(groups: list[dict[int, Relation]]) -> list[dict[int, Relation]]:
    kept: list[dict[int, Relation]] = []
    holding: defaultdict[int, list[dict[int, Relation]]] = defaultdict(list)
    for group in sorted(groups, key=len, reverse=True):
        if len(group) > 1 and not any(group.keys() <= other.keys() for other in holding[next(iter(group))]):
            kept.append(group)
            for picture in group:
                holding[picture].append(group)
    return kept


def _cropped_from(picture: int, graph: Graph, group: Mapping[int, Relation]) -> tuple[int, ...]:
    return tuple(other for other, link in graph[picture].items() if link.role is Role.UNCROPPED and other in group)
