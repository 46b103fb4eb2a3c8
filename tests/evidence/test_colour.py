"""Colour profiles, and the colours of JPEG XL and lossless JPEG."""

import base64

import imagecodecs
import numpy as np
import pytest
from exhibits import error, only_picture, saved, scene, unread
from PIL import Image, ImageCms

from tiepoint.engine.evidence.decoders.jpeg_xl import CMYK_IS_NOT_READ
from tiepoint.engine.evidence.decoders.jpeg_xl_header import Header, read_header

SCENE = scene()
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
RED_FOR_GREEN = SRGB.replace(b"rXYZ", b"-XYZ").replace(b"gXYZ", b"rXYZ").replace(b"-XYZ", b"gXYZ")
SWAPPED = Image.fromarray(np.asarray(SCENE)[..., [1, 0, 2]])
# cjxl's lossy coding of 8 × 8 pixels of (200, 120, 60), under a profile with sRGB's primaries and gammas near 2.2.
LOSSY_WITH_A_PROFILE = base64.b64decode(
    "/wpBQAqtHpAwD4DpDA3kEs/rCPpKFbtlC1OIXWcXgYKMQMVGgFIptQpfO8CwM047MwPwE2fXLA5EyLMBTMC/QrvWO+nFaTeYVxE0tg67kBtY"
    "W8+XG9EMeLMAQbW8TNeXaSII6hJAm09epiEAABKIAgDUAF3lEgAAFSqjjBu8nOv58kOHxbSN6wxttW1hSaLIODZJJ3BIEovAxgUYhg0GMHPh"
    "pB0IViUJ"
)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "WebP"])
def test_a_profile_far_from_srgb_is_applied(format):
    assert error(only_picture(saved(SWAPPED, format, icc_profile=RED_FOR_GREEN)), SCENE) < 7


@pytest.mark.parametrize("profile", [SRGB, RED_FOR_GREEN[:300]])
def test_an_ordinary_or_damaged_profile_changes_nothing(profile):
    assert error(only_picture(saved(SCENE, "PNG", icc_profile=profile)), SCENE) == 0


def test_jpeg_xl_keeps_the_profile_of_the_jpeg_that_it_was_made_from():
    data = imagecodecs.jpegxl_encode_jpeg(saved(SWAPPED, icc_profile=RED_FOR_GREEN, quality=95))
    assert error(only_picture(bytes(data)), SCENE) < 4


def test_lossy_jpeg_xl_with_a_profile_is_not_left_dark():
    assert read_header(LOSSY_WITH_A_PROFILE) == Header((8, 8), has_black=False, is_xyb=True, has_profile=True)
    assert error(only_picture(LOSSY_WITH_A_PROFILE), Image.new("RGB", (8, 8), (200, 120, 60))) < 4


def test_jpeg_xl_in_cmyk_is_refused_rather_than_shown_without_its_black():
    fields = [  # each with its lowest bit first
        "1 00000 100",  # 8 pixels high, and square
        "0 0 0 00 1",  # not the default, no extra fields, 8-bit integers, 16-bit buffers
        "01 0000 1",  # two extra channels, of which the first is plain alpha
        "0 01 0100 0 00 00 00",  # the second is of kind 4, black, with 8 bits, at full size and without a name
    ]
    data = b"\xff\x0a" + int("".join(fields).replace(" ", "")[::-1], 2).to_bytes(12, "little")
    assert unread(data) == {"": CMYK_IS_NOT_READ}


def test_lossless_jpeg_in_ycbcr():
    as_rgb = imagecodecs.jpeg8_encode(np.asarray(SCENE.convert("YCbCr")), lossless=True)
    jfif = saved(SCENE)[:20]  # whose marker says that the samples are YCbCr
    assert error(only_picture(jfif + as_rgb[as_rgb.index(b"\xff\xc3") :]), SCENE) < 2
