import hashlib
import io
import struct

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from exhibits import animated, error, only_picture, pictures, saved, scene, unread
from PIL import ExifTags, Image, ImageDraw, ImageOps

from tiepoint.engine.evidence import reasons
from tiepoint.engine.evidence.decoders.jpeg_xl_header import read_header
from tiepoint.engine.evidence.items import Hashes, Known, Unread
from tiepoint.engine.evidence.reading import load, read

pillow_heif.register_heif_opener()

SCENE = scene()
SAMPLES = np.asarray(SCENE)
GREY = SCENE.convert("L")
BLACK = Image.new("RGB", SCENE.size)


def tiff_of(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def exif_of(**fields):
    exif = Image.Exif()
    exif.update({ExifTags.Base[name]: value for name, value in fields.items()})
    return exif


@pytest.mark.parametrize(
    ("format", "plugin"),
    [
        *((name, name) for name in ["JPEG", "PNG", "GIF", "WebP", "BMP", "TIFF", "AVIF", "PPM"]),
        ("HEIC", "HEIF"),
        ("JPEG 2000", "JPEG2000"),
    ],
)
@pytest.mark.parametrize("name", ["a.JPG", "a.dat", "a"])
def test_formats_are_told_by_content(tmp_path, format, plugin, name):
    (tmp_path / name).write_bytes(saved(SCENE, plugin))
    picture = only_picture(tmp_path / name)
    assert (picture.format, picture.size, picture.member, picture.truncated) == (format, (96, 64), "", False)
    assert error(picture, SCENE) < 7


def test_psd_gives_its_merged_picture():
    header = b"8BPS" + struct.pack(">H6xHIIHH14x", 1, 3, 64, 96, 8, 3)
    assert error(only_picture(header + SAMPLES.transpose(2, 0, 1).tobytes()), SCENE) == 0


def test_an_icon_gives_its_largest_size():
    icon = scene(size=(64, 64))
    assert error(only_picture(saved(icon, "ICO", sizes=[(16, 16), (64, 64)])), icon) == 0


@pytest.mark.parametrize("size", [(96, 64), (64, 64), (33, 70), (600, 9), (20, 600)])
@pytest.mark.parametrize("boxed", [False, True])
def test_jpeg_xl(size, boxed):
    image = scene(size=size)
    data = imagecodecs.jpegxl_encode(np.asarray(image), lossless=True, effort=1, usecontainer=boxed)
    assert read_header(data).size == size
    assert error(only_picture(data), image) == 0


def test_raw_gives_the_sensor_and_not_the_preview():
    light = (np.asarray(scene(size=(240, 160)).convert("L")) / 255) ** 2.2
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as dng:
        tags = [(50706, "B", 4, (1, 4, 0, 0)), (271, "s", 0, "Maker"), (272, "s", 0, "One"), (274, "H", 1, 6)]
        dng.write(np.asarray(scene(1, (24, 16))), subfiletype=1, subifds=1, extratags=tags)
        mosaic = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
        dng.write((light * 65535).astype(np.uint16), photometric="cfa", extratags=mosaic)
    full, reduced = only_picture(file.getvalue()), only_picture(file.getvalue(), pixels=9000)
    assert (full.format, full.size, full.rgb.shape, full.exif["Make"]) == ("RAW", (160, 240), (240, 160, 3), "Maker")
    assert (reduced.size, reduced.rgb.shape) == ((160, 240), (120, 80, 3))
    assert np.corrcoef(full.rgb[..., 1].ravel(), np.rot90(light, -1).ravel() ** (1 / 2.2))[0, 1] > 0.95


def test_a_deep_grey_scan_that_names_a_maker_is_not_raw():
    picture = only_picture(tiff_of(np.asarray(GREY).astype(np.uint16) * 257, extratags=[(271, "s", 0, "Nikon")]))
    assert (picture.format, error(picture, GREY)) == ("TIFF", 0)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(format, orientation):
    stored = SCENE.copy()
    stored.getexif()[ExifTags.Base.Orientation] = {6: 8, 8: 6}.get(orientation, orientation)
    stored = Image.fromarray(np.asarray(ImageOps.exif_transpose(stored)))
    picture = only_picture(saved(stored, format, exif=exif_of(Orientation=orientation).tobytes()))
    assert picture.size == (96, 64)
    assert error(picture, SCENE) < 7


@pytest.mark.parametrize("block", [b"Exif\0\0II*\0\xff\xff\xff\x7f", b"Exif\0\0rubbish", exif_of(Orientation=9)])
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_damaged_exif_costs_nothing(block):
    assert error(only_picture(saved(SCENE, exif=block)), SCENE) < 7


def test_exif_is_text():
    exif = exif_of(Make="Maker\0\0", Artist="Zoë <b>".encode())
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FNumber] = 2.8
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "S", 2: (33.0, 30.0, 0.0), 3: "E", 4: (151.0, 0.0, 36.0)})
    assert only_picture(saved(SCENE, exif=exif)).exif == {
        "Make": "Maker",
        "Artist": "Zoë <b>",
        "FNumber": "2.8",
        "GPSLatitude": "33.500000 S",
        "GPSLongitude": "151.010000 E",
    }


def deep(image, white, dtype):
    return (np.asarray(image) * (white / 255)).astype(dtype)


DEEP_AND_ODD = {
    "16-bit grey PNG": (saved(Image.fromarray(deep(GREY, 65535, "u2")), "PNG"), GREY),
    "12 bits in 16": (tiff_of(deep(GREY, 4095, "u2")), GREY),
    "big-endian": (tiff_of(deep(GREY, 65535, "u2"), byteorder=">"), GREY),
    "16-bit colour": (tiff_of(deep(SCENE, 65535, "u2")), SCENE),
    "12-bit colour in 16": (tiff_of(deep(SCENE, 4095, "u2"), compression="lzw"), SCENE),
    "white is zero": (tiff_of(~deep(GREY, 65535, "u2"), photometric="miniswhite"), GREY),
    "turned": (tiff_of(np.rot90(deep(GREY, 65535, "u2")), extratags=[(274, "H", 1, 6)]), GREY),
    "float grey": (tiff_of(deep(GREY, 1, "f4")), GREY),
    "float grey to 255": (tiff_of(deep(GREY, 255, "f4")), GREY),
    "double grey": (tiff_of(deep(GREY, 1, "f8")), GREY),
    "float colour": (tiff_of(deep(SCENE, 1, "f4"), photometric="rgb"), SCENE),
    "float planes": (tiff_of(deep(SCENE, 1, "f4").transpose(2, 0, 1), photometric="rgb", planarconfig=2), SCENE),
    "12-bit JPEG": (imagecodecs.jpeg8_encode(deep(SCENE, 4095, "u2"), 95, bitspersample=12), SCENE),
    "lossless JPEG": (imagecodecs.jpeg8_encode(np.asarray(GREY), lossless=True), GREY),
    "10-bit JPEG XL": (imagecodecs.jpegxl_encode(deep(SCENE, 1023, "u2"), lossless=True, bitspersample=10), SCENE),
    "CMYK JPEG": (saved(SCENE.convert("CMYK"), quality=95), SCENE),
    "CMYK TIFF": (saved(SCENE.convert("CMYK"), "TIFF"), SCENE),
    "Lab": (saved(SCENE.convert("LAB"), "TIFF"), SCENE),
    "opaque RGBA": (saved(SCENE.convert("RGBA"), "PNG"), SCENE),
    "unused alpha": (saved(Image.fromarray(np.dstack([SAMPLES, 0 * SAMPLES[..., 0]])), "PNG"), SCENE),
}


@pytest.mark.parametrize("kind", DEEP_AND_ODD)
def test_depths_and_colour_spaces_give_their_8_bit_rendering(kind):
    data, expected = DEEP_AND_ODD[kind]
    assert error(only_picture(data), expected) < 3


def test_deep_lab_is_refused_rather_than_shown_as_rgb():
    assert "colour space" in unread(tiff_of(deep(SCENE, 65535, "u2"), photometric="cielab"))[""]


def test_a_narrow_range_survives_a_hot_pixel_and_holes():
    samples = np.asarray(GREY).astype(np.float32) - 1000
    samples[0, :3] = np.nan, np.inf, 1e9
    assert error(only_picture(tiff_of(samples)), ImageOps.autocontrast(GREY)) < 3


def test_cmyk_that_was_not_stored_inverted():
    inks = np.zeros((64, 96, 4), np.uint8)
    inks[..., 3] = 255 - np.asarray(GREY)
    assert error(only_picture(saved(Image.fromarray(255 - inks, "CMYK"), quality=95)), GREY) < 3


@pytest.mark.parametrize("ink", [0, 128, 255])
@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_a_shape_held_only_in_alpha_stays_visible(ink, mode):
    shape = Image.new("L", SCENE.size)
    ImageDraw.Draw(shape).ellipse((10, 10, 50, 40), 255)
    image = Image.new("L", SCENE.size, ink).convert(mode)
    image.putalpha(shape)
    backdrop = 0 if ink == 255 else 255
    assert np.array_equal(only_picture(saved(image, "PNG")).rgb[..., 0], np.where(shape, ink, backdrop))


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
@pytest.mark.parametrize("size", [(1600, 1200), (1001, 333), (1000, 40), (40, 30)])
def test_reduction_keeps_the_size_and_about_the_pixels_asked_for(format, size):
    picture = only_picture(saved(scene(size=size), format), pixels=10_000)
    height, width, _ = picture.rgb.shape
    assert picture.size == size
    assert min(8_000, size[0] * size[1]) <= width * height <= 40_000
    assert error(picture, scene(size=(width, height))) < 7


@pytest.mark.parametrize(
    ("format", "options"),
    [("JPEG", {}), ("JPEG", {"progressive": True}), ("PNG", {}), ("GIF", {"interlace": False}), ("TIFF", {})],
)
def test_half_a_file_gives_its_readable_part(format, options):
    image = scene(size=(400, 300))
    data = saved(image, format, **options)
    picture = only_picture(data[: len(data) // 2])
    assert (picture.truncated, picture.size) == (True, (400, 300))
    assert np.abs(picture.rgb[:80] - np.asarray(image, int)[:80]).mean() < 8


@pytest.mark.parametrize("format", ["GIF", "TIFF", "PNG", "WEBP"])
def test_a_blank_first_frame_is_left_out_and_later_ones_are_read(format):
    data = animated([BLACK, scene(1), scene(2)], format)
    noun = "page" if format == "TIFF" else "frame"
    found = pictures(data)
    assert {member: picture.frame for member, picture in found.items()} == {f"{noun} 2": 1, f"{noun} 3": 2}
    for member, picture in found.items():
        assert error(picture, scene(picture.frame)) < 7
        assert np.array_equal(load(data, member, picture.frame).rgb, picture.rgb)


def test_a_file_of_blank_frames_keeps_the_first():
    assert list(pictures(animated([BLACK, BLACK], "TIFF"))) == ["page 1"]


def test_an_animation_drops_repeats_and_a_document_keeps_them():
    loop = [scene(1), scene(2), scene(1), scene(2), scene(3)]
    assert list(pictures(animated(loop, "GIF"))) == ["frame 1", "frame 2", "frame 5"]
    assert len(pictures(animated(loop, "TIFF"))) == 5


def test_mpo_gives_its_views_but_not_its_preview():
    found = pictures(animated([scene(1), scene(1, (48, 32)), scene(2)], "MPO"))
    assert list(found) == ["view 1", "view 2"]
    assert error(found["view 2"], scene(2)) < 7


def test_a_damaged_page_neither_hides_the_next_nor_repeats_the_last():
    data = bytearray(tiff_of(np.stack([scene(seed) for seed in range(3)]), photometric="rgb", compression="zlib"))
    start = tifffile.TiffFile(io.BytesIO(data)).pages[1].dataoffsets[0]
    data[start : start + 50] = bytes(50)
    assert list(unread(bytes(data))) == ["page 2"]
    assert error(pictures(bytes(data))["page 3"], scene(2)) == 0


def test_a_known_picture_is_hashed_and_not_decoded():
    data = saved(SCENE)
    hashes = Hashes(*(hashlib.new(name, data).hexdigest() for name in ["md5", "sha1", "sha256"]))
    assert list(read(data, skip={hashes.sha256}.__contains__)) == [hashes, Known("", hashes)]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", reasons.EMPTY),
        (b"BM is how this note starts, like a bitmap", reasons.NOT_A_PICTURE),
        (b"G" * 5000, reasons.NOT_A_PICTURE),
        (b"\0\0\0\x20ftypM4A \0\0\0\0", reasons.NOT_A_PICTURE),
        (b"7z\xbc\xaf\x27\x1c", "7-Zip files are not read: unpack it and add the folder"),
        (b'<?xml version="1.0"?>\n<svg>', "SVG files are not read: convert it to PDF"),
    ],
    ids=range(6),
)
def test_other_files_get_a_reason_and_are_not_hashed(data, reason):
    assert list(read(data)) == [Unread("", reason)]
