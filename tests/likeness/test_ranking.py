import numpy as np
import pytest

from tiepoint.engine.proof import Proof, Relation
from tiepoint.engine.search.ranking import Distances, rank
from tiepoint.engine.tuning import CUE_TITLES, PRESETS, Tuning

UNRELATED = {"sift": 0.8, "lssd": 0.8, "local": 2.0, "global": 4.0, "colour": 2.0}


def case_of(count, seed=0):
    random = np.random.default_rng(seed)
    cues = {cue: (far * random.uniform(0.6, 1.1, count)).astype(np.float32) for cue, far in UNRELATED.items()}
    return Distances(np.arange(count), cues, UNRELATED)


def ranked(distances, proofs=None, top=1000, **settings):
    order = np.arange(distances.slots.max(initial=0) + 1, dtype=np.uint64)
    return rank(proofs or {}, distances, order, Tuning(**settings), top)


def slots(*arguments, **settings):
    return [each.slot for each in ranked(*arguments, **settings)]


@pytest.mark.parametrize("a", [0, 0.65, 1])
def test_multicue_orders_by_equation_5_whatever_is_proved(a):
    case = case_of(60)
    expected = np.argsort(a * case.cues["sift"] + (1 - a) * case.cues["lssd"]).tolist()
    assert slots(case, {9: Proof(Relation.COPY, 99)}, method="multicue", sift_weight=a, top=20) == expected[:20]


@pytest.mark.parametrize("w", [0, 0.3, 1])
@pytest.mark.parametrize("first", ["global", "local"])
def test_psc_cuts_by_one_part_and_orders_by_equation_6(w, first):
    case = case_of(50)
    whole = w**2 * case.cues["global"] + (1 - w) ** 2 * case.cues["local"]
    expected = sorted(np.argsort(case.cues[first])[:35], key=whole.__getitem__)
    settings = {"method": "psc", "global_weight": w, "first_stage": first, "stage_percentage": 70}
    assert slots(case, **settings) == expected
    assert slots(case, **settings, final_percentage=20) == expected[:7]
    assert slots(case, **settings, final_threshold=np.sqrt(whole[expected[3:5]].mean())) == expected[:4]


def test_a_stage_threshold_replaces_the_percentage():
    case = case_of(50)
    near = np.flatnonzero(case.cues["global"] <= 1.8**2).tolist()
    assert sorted(slots(case, method="psc", stage_threshold=1.8, stage_percentage=1)) == near
    assert slots(case, method="psc", stage_threshold=0, final_percentage=50) == []


@pytest.mark.parametrize("seed", range(30))
def test_no_setting_removes_a_verified_match_or_lets_another_above_it(seed):
    random, case = np.random.default_rng(seed), case_of(80, seed)
    proofs = {
        int(slot): Proof(list(Relation)[random.integers(6)], 10 ** random.uniform(-1, 4))
        for slot in random.permutation(80)[:25]
    }
    verified = {slot for slot, proof in proofs.items() if proof.relation.verified}
    settings = {
        "sift_weight": random.random(),
        "global_weight": random.random(),
        "stage_percentage": random.uniform(1, 100),
        "final_threshold": [None, 0][seed % 2],
    }
    results = ranked(case, proofs, top=seed % 4, **settings)
    assert len(results) == len(verified) + seed % 4
    relations = [proofs[each.slot].relation for each in results[: len(verified)]]
    assert relations == sorted((proofs[slot].relation for slot in verified), key=list(Relation).index)
    assert [each.score for each in results] == sorted((each.score for each in results), reverse=True)
    for each in results:
        assert (each.score >= 50) == (each.slot in verified)
        assert each.cues.keys() == CUE_TITLES.keys()
        assert sum(each.cues.values()) == pytest.approx(each.score, abs=1e-4)


@pytest.mark.parametrize(("strength", "expected"), [(8, [0, 1]), (20, [1, 0])])
def test_geometry_beyond_chance_outranks_a_lookalike_even_when_the_stage_cuts_it(strength, expected):
    case = case_of(20)
    for cue, far in UNRELATED.items():
        case.cues[cue][:] = far
        case.cues[cue][:2] = 0.87 * far, 1.2 * far  # a likeness of 1.3, as the nearest stranger has
    assert slots(case, {1: Proof(Relation.SIMILAR, strength)})[:2] == expected


def test_a_score_worked_by_hand():
    # Evidence: (24 / 12)² = 4 from geometry, and 2 from multicue. 50 × (1 − 1 / √(1 + 6 / 2)) = 25.
    cues = {cue: np.float32([0.6 if cue in ("sift", "lssd") else far]) for cue, far in UNRELATED.items()}
    [match] = ranked(Distances(np.arange(1), cues, UNRELATED), {0: Proof(Relation.SAME_SCENE, 24)})
    assert match.score == pytest.approx(25)
    assert match.cues["geometry"] == pytest.approx(25 * 4 / 6)


def test_a_common_element_lifts_nothing():
    """The finder gives no strength to what it has seen many pictures carry."""
    case = case_of(20)
    for slot in range(20):
        assert ranked(case, {slot: Proof(Relation.COMMON_ELEMENT, 0)}, top=10) == ranked(case, top=10)


@pytest.mark.parametrize("method", ["combined", "multicue", "psc"])
def test_a_score_does_not_depend_on_the_rest_of_the_case(method):
    case = case_of(40)
    best = ranked(case, method=method)[0]
    alone = Distances(np.array([best.slot]), {cue: row[[best.slot]] for cue, row in case.cues.items()}, UNRELATED)
    assert ranked(alone, method=method) == [best]
    assert ranked(Distances(np.arange(0), {}, {}), method=method) == []


def test_ties_break_by_the_order_of_the_shelf():
    case = Distances(np.arange(5), {cue: np.full(5, 0.5, np.float32) for cue in UNRELATED}, UNRELATED)
    results = rank({}, case, np.uint64([7, 2**63, 3, 9, 1]), Tuning(stage_percentage=20), 3)
    assert [each.slot for each in results] == [4, 2, 0]


def test_each_preset_gives_an_order_of_its_own():
    case, order = case_of(60), np.arange(60, dtype=np.uint64)
    orders = {tuple(each.slot for each in rank({}, case, order, preset.tuning, 60)) for preset in PRESETS}
    assert len(orders) == len(PRESETS)
