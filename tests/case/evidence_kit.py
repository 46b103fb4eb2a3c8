"""Small pictures to index, and ways to say what a case holds."""

import io
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tiepoint.engine.json_forms import search_json


def drawing(seed, size=(240, 180)):
    """Overlapping shapes, which have keypoints and share none with another seed."""
    random = np.random.default_rng(seed)
    image = Image.fromarray(random.integers(0, 256, (9, 12, 3), np.uint8)).resize(size, Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(image)
    for _ in range(size[0] * size[1] // 250):
        corners = random.integers(0, size) + random.integers(-12, 13, (3, 2))
        pen.polygon(corners.ravel().tolist(), fill=tuple(random.integers(0, 256, 3).tolist()))
    return image


def encoded(image, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def jpeg(seed):
    return encoded(drawing(seed), quality=90)


def crop_of(seed):
    return encoded(drawing(seed).crop((20, 10, 220, 170)), quality=85)


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return file.getvalue()


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def verified(search):
    """The file names of the verified matches."""
    return sorted(place.path.name for match in search.matches if match.verified for place in match.picture.locations)


def unread(case):
    return {file.path.name: file.reason for file in case.unread()}


def answer(case, query):
    """All that a search says, with paths cut down to names."""
    found = search_json(case.search(query, keep=False))
    return [match | {"path": Path(match["path"]).name} for match in found["matches"]]


def state_of(folder):
    return {path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}
