"""Finds the families of copies in a case. Only pictures that are new since the last time are tested."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from tiepoint.engine.errors import SettingError
from tiepoint.engine.folders import path_within
from tiepoint.engine.jobs import in_order
from tiepoint.engine.progress import Meter
from tiepoint.engine.proof import Relation
from tiepoint.engine.results import Group, Member, OnProgress
from tiepoint.engine.shelf_workers import ShelfWorkers
from tiepoint.engine.store import links, pictures, reviews, sources
from tiepoint.engine.store.audit import Action
from tiepoint.engine.store.catalog import Catalog
from tiepoint.engine.store.shelves import CaseShelf

BATCH_PICTURES = 32  # about a fifth of a second's work, which is what a stop waits for

Pair = tuple[int, int]  # two slots


def link_new_pictures(
    catalog: Catalog, shelf: CaseShelf, jobs: int, progress: OnProgress | None, stopped: Callable[[], bool]
) -> None:
    slots = np.flatnonzero(np.isin(shelf.ids, links.untested(catalog.read())) & shelf.live)
    if not len(slots):
        return

    def nominate(batch: list[int]) -> dict[int, list[int]]:
        return workers.call(_nominate, shelf, batch)

    def test(batch: tuple[list[int], list[Pair]]) -> tuple[list[int], list[links.Link]]:
        tested, pairs = batch
        return shelf.ids[tested].tolist(), workers.call(_link, shelf, pairs)

    meter = Meter(progress, "Comparing pictures", len(slots))
    batches = (slots[start : start + BATCH_PICTURES].tolist() for start in range(0, len(slots), BATCH_PICTURES))
    with (
        ShelfWorkers(jobs) as workers,
        closing(in_order(nominate, batches, jobs)) as nominated,
        closing(in_order(test, _new_pairs(nominated, shelf), jobs)) as results,
    ):
        for tested, found in results:
            with catalog.write() as db:
                links.save(db, tested, found)
            meter.advance(len(tested))
            if stopped():
                break
    catalog.log(Action.GROUPED, tested=meter.done, untested=len(slots) - meter.done)


def groups(catalog: Catalog) -> list[Group]:
    with catalog.snapshot() as db:
        found, repeated, rejected = links.load(db), links.repeated(db), reviews.rejected(db)
        involved = {number for link in found for number in link[:2]}.union(repeated)
        by_id = {picture.id: picture for picture in pictures.fetch(db, involved) if picture.locations}
    if not by_id:
        return []
    from tiepoint.engine.search.families import families

    standing = [
        (first, second, facts)
        for first, second, facts in found
        if first in by_id and second in by_id and reviews.pair(by_id[first].identity, by_id[second]) not in rejected
    ]
    ranked = sorted(by_id.values(), key=lambda picture: (picture.sha256, picture.frame))
    order = {picture.id: place for place, picture in enumerate(ranked)}
    sizes = {picture.id: picture.size for picture in ranked}
    made = [
        Group(tuple(Member(by_id[kin.id], kin.relation, kin.crop_of) for kin in family))
        for family in families(standing, sizes, order)
    ]
    grouped = {member.picture.id for group in made for member in group.members}
    made += (Group((Member(by_id[number], Relation.IDENTICAL),)) for number in repeated if number not in grouped)
    return sorted(made, key=lambda group: (-len(_paths(group)), [order[each.picture.id] for each in group.members]))


def spanning(catalog: Catalog, between: tuple[Path, Path] | None) -> Callable[[Group], bool]:
    """A test of whether a group has a file in one folder and another in the other."""
    if between is None:
        return lambda _: True
    one, other = (_as_indexed(catalog, Path(folder)) for folder in between)

    def spans(group: Group) -> bool:
        paths = _paths(group)
        here, there = ({n for n, path in enumerate(paths) if path.is_relative_to(folder)} for folder in (one, other))
        return bool(here and there and len(here | there) > 1)

    return spans


def _as_indexed(catalog: Catalog, folder: Path) -> Path:
    for root in sources.roots(catalog.read()).values():
        if (way := path_within(folder, root)) is not None and (folder.is_dir() or not root.is_dir()):
            return root / way
        if path_within(root, folder) is not None:
            return folder.resolve()
    raise SettingError(f"{folder} is not a folder of the case's evidence. Index it first.")


def _paths(group: Group) -> list[Path]:
    return [location.path for member in group.members for location in member.picture.locations]


def _new_pairs(nominated: Iterable[dict[int, list[int]]], shelf: CaseShelf) -> Iterator[tuple[list[int], list[Pair]]]:
    """Each pair once, though both its pictures name it, with the picture of the lower order first."""
    named_by: dict[int, set[int]] = defaultdict(set)
    for batch in nominated:
        pairs = []
        for slot, others in batch.items():
            for other in set(map(int, others)) - named_by.pop(slot, set()) - {slot}:
                if other > slot:
                    named_by[other].add(slot)
                pairs.append(
                    (slot, other) if (shelf.order[slot], slot) < (shelf.order[other], other) else (other, slot)
                )
        yield list(batch), pairs


def _nominate(shelf: CaseShelf, slots: list[int]) -> dict[int, list[int]]:
    from tiepoint.engine.search.linking import candidates  # only the workers pay for kernels

    return {slot: candidates(slot, shelf) for slot in slots}


def _link(shelf: CaseShelf, pairs: Sequence[Pair]) -> list[links.Link]:
    from tiepoint.engine.search.linking import links_among

    return [(int(shelf.ids[a]), int(shelf.ids[b]), facts) for a, b, facts in links_among(pairs, shelf)]
