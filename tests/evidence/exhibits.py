"""Makes small files of every kind, and reads them back."""

import io
import struct
import tarfile
import zipfile
import zlib

import numpy as np
from PIL import Image

from tiepoint.engine.evidence.items import Picture, Unread
from tiepoint.engine.evidence.reading import read


def scene(seed=0, size=(96, 64)):
    """Smooth colour without symmetry, which lossy formats keep well."""
    cells = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), np.uint8)
    return Image.fromarray(cells).resize(size, Image.Resampling.BICUBIC)


def saved(image, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def animated(images, format, **options):
    return saved(images[0], format, save_all=True, append_images=images[1:], **options)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(members, compression=""):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=f"w:{compression}") as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def png_claiming(width, height):
    png = saved(scene(), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def pictures(source, **options):
    return {item.member: item for item in read(source, **options) if isinstance(item, Picture)}


def unread(source):
    return {item.member: item.reason for item in read(source) if isinstance(item, Unread)}


def only_picture(source, **options):
    assert unread(source) == {}
    (picture,) = pictures(source, **options).values()
    return picture


def error(picture, expected):
    """The mean difference in levels."""
    return np.abs(picture.rgb.astype(int) - np.asarray(expected.convert("RGB"))).mean()
