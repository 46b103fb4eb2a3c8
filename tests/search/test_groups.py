"""Families of copies: whole, in order, the same however the case grew, and never chained."""

import numpy as np
import pytest
from answers import name_of, names, verified
from pictures import captioned, cropped, jpeg, pasted, photograph, plain, real, resized, spliced, variant

from tiepoint.engine import Case, sample
from tiepoint.engine.proof import Relation
from tiepoint.engine.store import links

WIDE = photograph(1, (960, 360))
WHOLE = real("coffee.png")
# In each set, "b" shares something with "a" and with "c", which share nothing.
CHAINS = {
    "strips": {"a": WIDE[:, :440], "b": WIDE[:, 240:720], "c": WIDE[:, 520:]},
    "halves": {"a": photograph(2), "b": np.hstack([photograph(2), photograph(3)]), "c": photograph(3)},
    "inset": {"a": photograph(4), "b": pasted(photograph(4), photograph(5), (250, 170, 200, 150)), "c": photograph(5)},
    "splice": {
        "a": photograph(6),
        "b": spliced(photograph(6), photograph(7), (150, 150), (320, 200)),
        "c": photograph(7),
    },
}


def chain_members(letters):
    return {f"{kind}-{letter}": chain[letter] for kind, chain in CHAINS.items() for letter in letters}


def listed(groups):
    return [[(name_of(member.picture), member.relation) for member in group.members] for group in groups]


def holding(groups, prefix):
    return [group for group in names(groups) if any(name.startswith(prefix) for name in group)]


def with_copies(pictures):
    return pictures | {f"{name} small": resized(rgb, (360, 270)) for name, rgb in pictures.items()}


@pytest.fixture(scope="module")
def chained(case_of):
    return case_of(chain_members("abc")).find_groups(jobs=1)


@pytest.fixture(scope="module")
def mixed(case_of):
    tiles = {f"tile-{seed}": photograph(seed) for seed in range(10, 14)}
    collage = plain("white", (700, 540))
    for place, tile in enumerate(tiles.values()):
        collage = pasted(collage, tile, (20 + 340 * (place % 2), 20 + 260 * (place // 2), 320, 240))
    parents = {"splice-host": photograph(20), "splice-donor": photograph(21)}
    splice = spliced(*parents.values(), (150, 150), (320, 200), 85)
    versions = {
        "coffee": WHOLE,
        "coffee small": resized(WHOLE, (300, 200)),
        "coffee meme": captioned(resized(WHOLE, (540, 360)), 0),
        "coffee enlarged crop": resized(cropped(WHOLE, (120, 20, 360, 300)), (900, 750)),
        "coffee crop of crop": cropped(WHOLE, (180, 60, 220, 200)),
        "coffee on a page": pasted(plain("white", (800, 1000)), WHOLE, (100, 300, 450, 300)),
    }
    pictures = with_copies(tiles | parents) | {"collage": collage, "splice": splice} | versions
    return case_of(pictures).find_groups(jobs=1)


@pytest.mark.parametrize("kind", CHAINS)
def test_nothing_chains_through_the_middle_picture(chained, kind):
    assert holding(chained, kind) == [[f"{kind}-a", f"{kind}-b"], [f"{kind}-b", f"{kind}-c"]]


@pytest.mark.parametrize("order", ["cab", "bca"])
def test_groups_are_the_same_in_any_order(chained, case_of, add, order):
    case = case_of(chain_members(order[0]))
    for letter in order[1:]:
        case.find_groups(jobs=1)
        add(case, chain_members(letter))
    assert listed(case.find_groups(jobs=1)) == listed(chained)


def test_a_collage_joins_each_source_and_merges_none(mixed):
    assert holding(mixed, "tile") == [["collage", f"tile-{seed}", f"tile-{seed} small"] for seed in range(10, 14)]


def test_a_splice_joins_its_host_and_its_donor_and_merges_neither(mixed):
    assert holding(mixed, "splice") == [
        ["splice", f"splice-{part}", f"splice-{part} small"] for part in ("donor", "host")
    ]


def test_a_source_comes_before_what_was_made_from_it(mixed):
    firsts = sorted(name_of(group.members[0].picture) for group in mixed if len(group.members) == 3)
    assert [name for name in firsts if name.startswith("tile")] == [f"tile-{seed}" for seed in range(10, 14)]
    assert "splice-donor" in firsts


def test_the_most_complete_version_comes_first_and_crops_are_named(mixed):
    [group] = (group for group in mixed if name_of(group.members[0].picture).startswith("coffee"))
    by_id = {member.picture.id: name_of(member.picture) for member in group.members}
    crops = {by_id[member.picture.id]: {by_id[other] for other in member.crop_of} for member in group.members}
    assert (len(crops), next(iter(crops))) == (6, "coffee")
    assert {member.relation for member in group.members} == {Relation.COPY}
    assert {name for name, wholes in crops.items() if wholes} == {"coffee enlarged crop", "coffee crop of crop"}
    assert "coffee" in crops["coffee enlarged crop"]
    assert {"coffee", "coffee enlarged crop"} <= crops["coffee crop of crop"]


def test_the_sample_has_its_families_with_whole_pictures_first(tmp_path):
    with Case(tmp_path / "case") as case:
        case.index(*sample.FOLDERS, jobs=1)
        groups = case.find_groups(jobs=1)
    paths = {frozenset(place.path for each in group.members for place in each.picture.locations) for group in groups}
    assert paths == set(sample.FAMILIES)
    firsts = {name_of(group.members[0].picture) for group in groups}
    assert {"coffee", "galaxies", "rocket"} <= firsts
    assert not firsts & {"astronaut-splice", "astronaut-crop"}


def test_a_large_family_is_one_group_without_all_its_pairs_and_is_found_whole(case_of, add):
    source = resized(real("astronaut.png"), (200, 200))
    case = case_of({f"copy-{seed}": variant(source, seed) for seed in range(40)})
    assert [len(group.members) for group in case.find_groups(jobs=1)] == [40]
    assert len(links.load(case.catalog.read())) <= 10 * 40  # of 780 pairs, all of which would verify

    pieces, donor = {"face": (160, 90), "suit": (130, 270)}, resized(source, (360, 360))
    donor = np.pad(donor, ((0, 0), (0, 120), (0, 0)))
    add(case, {name: spliced(photograph(30 + x), donor, (x, y), (240, 180), 80) for name, (x, y) in pieces.items()})
    groups = names(case.find_groups(jobs=1))
    assert [len(group) > 20 for group in groups] == [True, False, False]
    assert sorted(name for group in groups[1:] for name in group if name in pieces) == ["face", "suit"]

    add(case, {f"copy-{seed}": variant(source, seed) for seed in range(40, 130)})  # more than any shortlist holds
    assert len(verified(case.search(jpeg(source)))) == 130 + len(pieces)
