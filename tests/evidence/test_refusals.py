import gzip
import io
import json
import random
import struct
import subprocess
import sys
import tarfile
import zipfile

import pytest
from exhibits import animated, pictures, png_claiming, saved, scene, tarred, unread, zipped

from tiepoint.engine.evidence import limits
from tiepoint.engine.evidence.items import Hashes, Picture, Unread
from tiepoint.engine.evidence.reading import read

JPEG = saved(scene())
SIDE = 60_000

READ_UNDER_A_CAP = """
import json, resource, sys
from tiepoint.engine.evidence.reading import read
resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
print(json.dumps([list(read(path))[-1].reason for path in sys.argv[1:]]))
"""


def patched(data, at, layout, *values):
    return data[:at] + struct.pack(layout, *values) + data[at + struct.calcsize(layout) :]


def zip_bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("a.jpg", "w") as member:
        member.write(JPEG)
        for _ in range(80):
            member.write(bytes(1 << 20))
    return file.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="needs limits on resources")
def test_refusals_name_the_limit_and_fit_under_a_cap(tmp_path):
    tiff = saved(scene(), "TIFF")
    huge_entry = tarfile.TarInfo("a.jpg")
    huge_entry.size = 4 << 30
    zeros = gzip.compress(bytes(1 << 20)) * 4096
    bomb = zip_bomb()
    pdf = saved(scene(), "PDF").replace(b"/Width 96", b"/Width 60000").replace(b"/Height 64", b"/Height 60000")
    refused = [
        (png_claiming(SIDE, SIDE), limits.TOO_MANY_PIXELS),
        (patched(JPEG, JPEG.index(b"\xff\xc0") + 5, ">HH", SIDE, SIDE), limits.TOO_MANY_PIXELS),
        (patched(saved(scene(), "GIF"), 6, "<HH", SIDE, SIDE), limits.TOO_MANY_PIXELS),
        (patched(saved(scene(), "BMP"), 18, "<II", SIDE, SIDE), limits.TOO_MANY_PIXELS),
        (patched(patched(tiff, 18, "<I", SIDE), 30, "<I", SIDE), limits.TOO_MANY_PIXELS),
        (b"\xff\x0a" + (0b100 | (SIDE - 1) << 3 | 1 << 21).to_bytes(9, "little"), limits.TOO_MANY_PIXELS),
        (pdf, limits.TOO_MANY_PIXELS),
        (bomb, limits.TOO_EXPANSIVE),
        (bomb[:-50], limits.TOO_EXPANSIVE),
        (zipped({"inner.zip": bomb}), limits.TOO_EXPANSIVE),
        (gzip.compress(huge_entry.tobuf()) + zeros, limits.TOO_EXPANSIVE),
        (gzip.compress(JPEG) + zeros, limits.TOO_EXPANSIVE),
    ]
    paths = [tmp_path / str(number) for number in range(len(refused))]
    for path, (data, _) in zip(paths, refused, strict=True):
        path.write_bytes(data)
    reasons = json.loads(subprocess.check_output([sys.executable, "-c", READ_UNDER_A_CAP, *paths]))
    limits_named = [limit for _, limit in refused]
    assert [reason[-len(limit) :] for reason, limit in zip(reasons, limits_named, strict=True)] == limits_named


def test_an_oversized_file_is_refused_before_it_is_hashed(monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", len(JPEG) - 1)
    assert list(read(JPEG)) == [Unread("", limits.TOO_MANY_BYTES)]


def test_nesting_stops_at_the_limit():
    data = JPEG
    for _ in range(limits.MOST_NESTING):
        data = zipped({"a": data})
    deepest = "/".join("a" * limits.MOST_NESTING)
    assert list(pictures(data)) == [deepest]
    assert unread(zipped({"a": data}))[deepest] == limits.TOO_DEEP


def test_members_stop_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MOST_PARTS", 4)  # a member and its frame count one each
    data = zipped(dict.fromkeys("abc", JPEG))
    assert (list(pictures(data)), unread(data)) == (["a", "b"], {"": limits.TOO_MANY_PARTS})


def test_an_ordinary_picture_imports_no_heavy_library(tmp_path):
    (tmp_path / "a").write_bytes(JPEG)
    script = "import sys; from tiepoint.engine.evidence.reading import load; load(sys.argv[1]); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script, tmp_path / "a"], text=True).split())
    assert modules.isdisjoint({"rawpy", "imagecodecs", "pypdfium2", "pillow_heif", "av", "tifffile", "numba"})


@pytest.mark.parametrize(
    "intact",
    [
        JPEG,
        *(animated([scene(1), scene(2)], format) for format in ["GIF", "PNG", "TIFF", "WEBP", "MPO", "PDF"]),
        zipped({"a": JPEG, "b": JPEG}),
        tarred({"a": JPEG, "b": JPEG}, "gz"),
    ],
    ids=["JPEG", "GIF", "PNG", "TIFF", "WebP", "MPO", "PDF", "ZIP", "TAR"],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_any_damage_is_accounted_for_and_the_same_each_time(intact):
    def account(data):
        findings = (item for item in read(data, pixels=1000) if not isinstance(item, Hashes))
        return [(item.member, item.rgb.tobytes() if isinstance(item, Picture) else item.reason) for item in findings]

    chance = random.Random(0)
    for _ in range(20):
        data = bytearray(intact[: chance.choice([len(intact), chance.randrange(40, len(intact))])])
        data[chance.randrange(30, len(data))] ^= 1 << chance.randrange(8)
        first = account(bytes(data))
        assert first
        assert first == account(bytes(data))
