"""Pictures in untidy forms find their plain rendering, and only that."""

import io

import numpy as np
import pytest
from evidence_kit import drawing, encoded, fill, state_of, verified
from PIL import ExifTags, Image, ImageOps

from tiepoint.engine import Case

BLACK = Image.new("RGB", (240, 180))


def turned(seed, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = {6: 8, 8: 6}.get(orientation, orientation)
    stored = ImageOps.exif_transpose(Image.open(io.BytesIO(encoded(drawing(seed), "PNG", exif=exif))))
    exif[ExifTags.Base.Orientation] = orientation
    return encoded(stored, exif=exif, quality=90)


def in_alpha(seed):
    return encoded(Image.merge("RGBA", [*BLACK.split(), drawing(seed).convert("L")]), "PNG")


def after_a_black_frame(seed, format):
    return encoded(BLACK, format, save_all=True, append_images=[drawing(seed)])


def grey(seed):
    return np.asarray(drawing(seed).convert("L"))


ORIENTED = {f"turned-{orientation}.jpg": turned(0, orientation) for orientation in range(1, 9)}
ORIENTED["damaged-exif.jpg"] = encoded(drawing(0), exif=b"Exif\0\0II*\0\xff\xff\xff\xff")
DEEP = {
    "16-bit.png": encoded(Image.fromarray(grey(1).astype(np.uint16) * 257), "PNG"),
    "float.tif": encoded(Image.fromarray(grey(1).astype(np.float32) / 255), "TIFF"),
    "cmyk.jpg": encoded(drawing(1).convert("CMYK")),
    "lab.tif": encoded(drawing(1).convert("LAB"), "TIFF"),
    "opaque.png": encoded(drawing(1).convert("RGBA"), "PNG"),
    "gif.jpg": encoded(drawing(1), "GIF"),
}
PHOTOGRAPH = drawing(8).resize((1200, 900), Image.Resampling.BICUBIC)
WHOLE = encoded(drawing(9, (400, 300)), quality=90)
OTHERS = {
    **{f"alpha-{seed}.png": in_alpha(seed) for seed in (2, 3)},
    **{f"frames-{seed}.gif": after_a_black_frame(seed, "GIF") for seed in (4, 5)},
    **{f"pages-{seed}.tif": after_a_black_frame(seed, "TIFF") for seed in (6, 7)},
    "thumbnail": encoded(PHOTOGRAPH.resize((120, 90), Image.Resampling.LANCZOS), quality=60),
    "carved.dat": WHOLE[: len(WHOLE) // 2],
}


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("untidy")
    evidence = fill(folder / "evidence", ORIENTED | DEEP | OTHERS)
    before = state_of(evidence)
    with Case(folder / "case") as opened:
        assert opened.index(evidence, jobs=1).unread == 0
        yield opened
        assert opened.verify().intact
    assert state_of(evidence) == before


def test_every_orientation_matches_and_none_is_mirrored(case):
    search = case.search(encoded(drawing(0)), top=0)
    assert verified(search) == sorted(ORIENTED)
    for match in search.matches:
        region = match.proof.regions[0]
        assert (match.picture.size, region.mirrored) == ((240, 180), False)
        assert region.homography[:2, :2] == pytest.approx(np.eye(2), abs=0.05)


def test_depths_colour_spaces_and_names_hide_nothing(case):
    assert verified(case.search(encoded(drawing(1)))) == sorted(DEEP)


@pytest.mark.parametrize("name", ["alpha-2.png", "frames-4.gif", "pages-6.tif"])
def test_an_empty_colour_layer_or_first_frame_ties_nothing(case, name):
    assert verified(case.search(OTHERS[name])) == [name]


def test_a_small_thumbnail_matches_its_photograph(case):
    assert len(OTHERS["thumbnail"]) < 4000
    assert verified(case.search(encoded(PHOTOGRAPH))) == ["thumbnail"]


def test_half_a_jpeg_is_found_and_marked(case):
    [match] = case.search(WHOLE, top=0).matches
    assert (match.picture.locations[0].path.name, match.picture.truncated) == ("carved.dat", True)


def test_pictures_are_listed_by_a_piece_of_their_place(case):
    found = case.pictures(case.picture_ids(containing="GIF > Frame"))
    assert [picture.locations[0].path.name for picture in found] == ["frames-4.gif", "frames-5.gif"]
