"""Each kind of edit is found and placed, whether the edited picture is the query or lies in the case."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import pytest
from answers import miss, relations, verified
from pictures import (
    as_pixels,
    cropped,
    grain,
    jpeg,
    pasted,
    photograph,
    plain,
    real,
    resized,
    size_of,
    spliced,
    text_page,
)
from PIL import Image, ImageEnhance

from tiepoint.engine import compare
from tiepoint.engine.proof import Relation
from tiepoint.engine.results import Outcome
from tiepoint.engine.search.homography import project

SOURCES = {"astronaut": real("astronaut.png"), "motorcycle": resized(real("motorcycle_left.png"), (640, 432))}
STRANGERS = {name: real(f"{name}.png") for name in ("camera", "chelsea", "coffee", "coins", "grass", "ihc")}


def corners(x, y, width, height):
    return np.float32([(x, y), (x + width, y), (x + width, y + height), (x, y + height)])


def photocopied(rgb):
    return np.asarray(ImageEnhance.Contrast(Image.fromarray(rgb).convert("L")).enhance(1.8).convert("1").convert("RGB"))


@dataclass(frozen=True)
class Edit:
    """A window of the source, in shares of its size, drawn to four corners on a ground and then toned."""

    window: tuple
    quad: np.ndarray
    ground: Callable
    tone: Callable = np.asarray

    def homography(self, source):
        return cv2.getPerspectiveTransform(corners(*self.window) * np.float32(size_of(source)), np.float32(self.quad))

    def landmarks(self, source):
        """Four points well inside the window, and their places in the copy."""
        x, y, width, height = self.window
        points = corners(x + width / 4, y + height / 4, width / 2, height / 2) * size_of(source)
        return points, project(self.homography(source), points)

    def apply(self, source, seed):
        homography, out = self.homography(source), self.ground(seed).copy()
        shrinking = np.ptp(corners(*self.window) * size_of(source), axis=0) / np.ptp(self.quad, axis=0)
        smooth = cv2.GaussianBlur(source, (0, 0), sigmaX=0.4 * shrinking[0], sigmaY=0.4 * shrinking[1])
        cv2.warpPerspective(smooth, homography, size_of(out), out, borderMode=cv2.BORDER_TRANSPARENT)
        return self.tone(out)


def filling(window, size, tone=np.asarray):
    return Edit(window, corners(0, 0, *size), lambda _: plain("white", size), tone)


def collage(seed):
    return np.vstack([np.hstack([photograph(seed + 2 * row + column) for column in (0, 1)]) for row in (0, 1)])


WHOLE, MOST = (0, 0, 1, 1), (0.08, 0.05, 0.85, 0.85)
EDITS = {
    "mirrored": Edit(MOST, corners(440, 0, -440, 360), lambda _: plain("white", (440, 360))),
    "turned": Edit(
        WHOLE, np.array([(470, 330), (230, 490), (30, 190), (270, 30)]), lambda _: plain("grey", (500, 520))
    ),
    "negative": filling(MOST, (440, 360), np.invert),
    "squeezed": filling(MOST, (180, 420)),
    "flattened": filling(MOST, (520, 160)),
    "slanted": Edit(WHOLE, np.array([(50, 10), (250, 85), (250, 275), (50, 350)]), lambda seed: photograph(seed + 4)),
    "fiftieth": filling((0.5, 0.6, 0.14, 0.143), (190, 160)),
    "icon": filling(WHOLE, (80, 66)),
    "screenshot": Edit(WHOLE, corners(300, 700, 210, 170), lambda seed: text_page(seed, (720, 1280))),
    "collage": Edit(WHOLE, corners(390, 250, 210, 170), collage),
    "blend": filling(MOST, (480, 360), lambda rgb: rgb // 2 + real("rocket.jpg")[:360, :480] // 2),
    "photocopy": filling(MOST, (480, 400), photocopied),
}


def copy_of(source, edit):
    return EDITS[edit].apply(SOURCES[source], 10 * list(SOURCES).index(source))


def haze(seed):
    """Too soft and faint for more than a few keypoints."""
    return as_pixels(128 + 22 * grain(np.random.default_rng(seed), (480, 360), 60)[..., None] + np.zeros(3))


@pytest.fixture(scope="module")
def originals(case_of):
    return case_of(SOURCES | STRANGERS | {f"haze-{seed}": haze(seed) for seed in range(3)})


@pytest.fixture(scope="module")
def found_among_copies(case_of):
    copies = {f"{source}-{edit}": copy_of(source, edit) for source in SOURCES for edit in EDITS}
    case = case_of(copies | STRANGERS)
    return cache(lambda source: verified(case.search(jpeg(SOURCES[source]))))


def assert_described(match, edit):
    region = match.proof.regions[0]
    assert match.relation is Relation.COPY
    assert (region.mirrored, region.negative) == (edit == "mirrored", edit == "negative")


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("source", SOURCES)
def test_an_edited_query_finds_its_source(originals, source, edit):
    found = verified(originals.search(jpeg(copy_of(source, edit))))
    assert list(found) == [source]
    assert_described(found[source], edit)
    in_source, in_copy = EDITS[edit].landmarks(SOURCES[source])
    assert miss(found[source].proof.regions[0], in_copy, in_source) < 5


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("source", SOURCES)
def test_a_source_finds_its_edited_copy(found_among_copies, source, edit):
    assert f"{source}-{edit}" in found_among_copies(source)
    match = found_among_copies(source)[f"{source}-{edit}"]
    assert_described(match, edit)
    assert miss(match.proof.regions[0], *EDITS[edit].landmarks(SOURCES[source])) < 5


@pytest.mark.parametrize("source", SOURCES)
def test_a_source_finds_no_copy_of_another(found_among_copies, source):
    assert {name.partition("-")[0] for name in found_among_copies(source)} == {source}


@pytest.mark.parametrize("flip", [1, -1])
def test_a_picture_with_almost_no_keypoints_is_found(originals, flip):
    found = verified(originals.search(jpeg(resized(haze(1), (320, 240))[:, ::flip])))
    assert list(found) == ["haze-1"]
    assert found["haze-1"].proof.regions[0].mirrored == (flip < 0)


def test_a_stranger_finds_no_copy(originals):
    assert originals.search(jpeg(real("rocket.jpg"))).outcome is Outcome.NO_COPY


def test_a_query_of_pieces_finds_each_source_in_its_place(originals):
    query = spliced(photograph(1, (720, 480)), np.tile(STRANGERS["ihc"], (1, 2, 1)), (200, 200), (560, 360), 90)
    query = pasted(query, STRANGERS["chelsea"], (20, 20, 300, 200))
    query = pasted(query, cropped(SOURCES["astronaut"], (100, 20, 260, 260)), (440, 20, 200, 200))
    query = pasted(query, STRANGERS["coffee"][:, ::-1], (40, 260, 300, 200))
    centres = {"ihc": (560, 360), "chelsea": (170, 120), "astronaut": (540, 120), "coffee": (190, 360)}
    search = originals.search(jpeg(query), top=0)
    assert relations(search) == {
        "chelsea": Relation.COPY,
        "coffee": Relation.COPY,
        "astronaut": Relation.SHARED_REGION,
        "ihc": Relation.SHARED_REGION,
    }
    for name, match in verified(search).items():
        [region] = match.proof.regions
        holds = [
            other for other, centre in centres.items() if cv2.pointPolygonTest(region.query_outline, centre, False) > 0
        ]
        assert holds == [name]


def test_two_pictures_show_each_region_that_they_share(tmp_path):
    moves = [((90, 90), (380, 260)), ((380, 100), (100, 270)), ((230, 270), (240, 85))]
    donor, host = photograph(1), photograph(2)
    for source, target in moves:
        host = spliced(host, donor, source, target)
    (tmp_path / "donor.jpg").write_bytes(jpeg(donor))
    (tmp_path / "host.jpg").write_bytes(jpeg(host))

    [match] = compare(tmp_path / "donor.jpg", tmp_path / "host.jpg").matches
    assert (match.relation, len(match.proof.regions)) == (Relation.SHARED_REGION, 3)
    for source, target in moves:
        [region] = (each for each in match.proof.regions if miss(each, [source], [target]) < 1)
        assert cv2.contourArea(region.match_outline) == pytest.approx(np.pi * 70**2, rel=0.3)
        assert np.hypot(*(region.match_points[:, :2] - target).T).max() < 80
