"""What only looks like a copy is never verified, and the true copies among such pictures still are."""

import numpy as np
import pytest
from answers import names, relations, verified
from pictures import (
    captioned,
    chart,
    cropped,
    horizon,
    jpeg,
    lattice,
    logo,
    pasted,
    photograph,
    plain,
    real,
    receipt,
    resized,
    shot,
    size_of,
    text_page,
    with_banner,
    with_logo,
)

from tiepoint.engine.proof import Relation
from tiepoint.engine.results import Outcome

COLOURS = ("blue", "white", "black")
LAYOUTS = {kind.__name__: kind for kind in (text_page, receipt, chart)}
KINDS = LAYOUTS | {kind.__name__: kind for kind in (horizon, lattice)}
BRANDS = {"banner": (with_banner, range(100, 112)), "logo": (with_logo, range(200, 212))}
OTHER_SHOTS = {
    "a step aside": {"position": (0.35, 0.03, 0), "turn": (0.5, 3, 1)},
    "a step closer": {"position": (0.05, -0.05, 0.7), "turn": (-1, 0.5, -1.5)},
    "a turn of the head": {"position": (0.06, 0, 0), "turn": (2, -9, 1)},
    "a slide along a rail": {"position": (0.3, 0, 0)},
}


def smaller(rgb):
    return resized(rgb, tuple(side * 3 // 4 for side in size_of(rgb)))


@pytest.fixture(scope="module")
def lookalikes(case_of):
    return case_of(
        {f"{name}-{seed}": kind(seed) for name, kind in KINDS.items() for seed in range(2)}
        | {colour: plain(colour) for colour in COLOURS}
        | {"dark blue": plain("navy"), "scene": shot(), "left eye": real("motorcycle_left.png")}
    )


@pytest.fixture(scope="module")
def branded(case_of):
    carriers = {f"{name}-{seed}": brand(photograph(seed)) for name, (brand, seeds) in BRANDS.items() for seed in seeds}
    return case_of(carriers | {"unbranded": photograph(300)})


@pytest.mark.parametrize("colour", COLOURS)
def test_a_flat_picture_has_too_little_detail(lookalikes, colour):
    search = lookalikes.search(jpeg(plain(colour, (400, 300))))
    assert (search.outcome, verified(search)) == (Outcome.TOO_LITTLE_DETAIL, {})


@pytest.mark.parametrize("seed", [2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_another_picture_of_the_kind_is_no_copy(lookalikes, kind, seed):
    assert list(verified(lookalikes.search(jpeg(KINDS[kind](seed))))) == []


@pytest.mark.parametrize("kind", [*LAYOUTS, "horizon"])
def test_a_true_copy_is_told_from_the_others_of_its_kind(lookalikes, kind):
    assert relations(lookalikes.search(jpeg(smaller(KINDS[kind](1)), 75), top=0)) == {f"{kind}-1": Relation.COPY}


def test_lookalikes_form_no_group(lookalikes):
    assert names(lookalikes.find_groups(jobs=1)) == []


@pytest.mark.parametrize("camera", OTHER_SHOTS)
def test_another_shot_is_the_same_scene(lookalikes, camera):
    search = lookalikes.search(jpeg(shot(**OTHER_SHOTS[camera])), top=1)
    assert relations(search) == {"scene": Relation.SAME_SCENE}


def test_the_other_half_of_a_stereo_pair_is_the_same_scene(lookalikes):
    search = lookalikes.search(jpeg(real("motorcycle_right.png")), top=1)
    assert relations(search) == {"left eye": Relation.SAME_SCENE}


def test_a_crop_of_a_shot_is_a_copy(lookalikes):
    assert relations(lookalikes.search(jpeg(cropped(shot(), (60, 40, 340, 280))), top=0)) == {"scene": Relation.COPY}


@pytest.mark.parametrize("name", BRANDS)
def test_a_brand_on_strangers_is_a_common_element(branded, name):
    search = branded.search(jpeg(BRANDS[name][0](photograph(301))), top=30)
    common = [other for other, relation in relations(search).items() if relation is Relation.COMMON_ELEMENT]
    assert search.outcome is Outcome.NO_COPY
    assert {other.partition("-")[0] for other in common} == {name}
    assert Relation.SAME_SCENE not in relations(search).values()


@pytest.mark.parametrize("name", BRANDS)
def test_a_brand_hides_no_copy(branded, name):
    brand, seeds = BRANDS[name]
    for seed, expected in ((seeds[3], f"{name}-{seeds[3]}"), (300, "unbranded")):
        query = brand(resized(cropped(photograph(seed), (40, 20, 380, 285)), (480, 360)))
        assert list(verified(branded.search(jpeg(query)))) == [expected]


@pytest.mark.parametrize("shift", [8, 20])
def test_one_banner_on_two_near_crops_is_no_parallax(case_of, shift):
    first, second = (with_banner(cropped(photograph(5, (520, 400)), (x, x, 480, 360))) for x in (0, shift))
    assert relations(case_of({"first": first}).search(jpeg(second))) == {"first": Relation.COPY}


def test_a_faint_watermark_on_two_strangers_is_a_common_element(case_of):
    def stamped(rgb):
        rgb = rgb.copy()
        rgb[-60:-10, -130:-10] = rgb[-60:-10, -130:-10] // 4 + resized(real("coins.png"), (120, 50)) // 4 * 3
        return rgb

    search = case_of({"stranger": stamped(photograph(6))}).search(jpeg(stamped(photograph(7))))
    assert relations(search) == {"stranger": Relation.COMMON_ELEMENT}


def test_one_caption_on_strangers_is_no_proof(case_of):
    photographs = [resized(real(f"{name}.png"), (480, 360)) for name in ("coffee", "chelsea", "astronaut", "ihc")]
    case = case_of({f"meme-{place}": captioned(rgb, 0) for place, rgb in enumerate(photographs[:2])})
    assert [verified(case.search(jpeg(captioned(rgb, 0)))) for rgb in photographs[2:]] == [{}, {}]
    assert names(case.find_groups(jobs=1)) == []


def test_a_logo_that_is_the_query_finds_all_its_carriers(branded):
    assert sorted(verified(branded.search(jpeg(logo())))) == [f"logo-{seed}" for seed in BRANDS["logo"][1]]


def test_a_brand_forms_no_group(branded):
    assert names(branded.find_groups(jobs=1)) == []


def test_a_photograph_in_sixty_memes_is_no_common_element(case_of):
    cat = real("chelsea.png")

    def meme(seed):
        x, y, width = np.random.default_rng(seed).integers((0, 25, 150), (120, 80, 200))
        return captioned(pasted(photograph(seed, (320, 240)), cat, (x, y, width, width * 2 // 3)), seed)

    case = case_of({f"meme-{seed}": meme(seed) for seed in range(60)})
    assert list(relations(case.search(jpeg(cat), top=0)).values()) == [Relation.COPY] * 60
    assert len(verified(case.search(jpeg(meme(60))))) == 60
