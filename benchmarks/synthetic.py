"""Synthetic evidence, for sizes at which nobody has distinct photographs to hand."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image

from benchmarks.edits import TIERS
from tiepoint.engine import Case
from tiepoint.engine.codes import PictureCodes
from tiepoint.engine.coding import points
from tiepoint.engine.evidence.items import Hashes
from tiepoint.engine.indexing.scanning import scan
from tiepoint.engine.store import files, pictures
from tiepoint.engine.store.readings import NewPicture, Part, Reading

WIDTH, HEIGHT, LEAVES = 500, 375, 600
FILES_A_FOLDER = 1000
COPY_EVERY = 20  # so that there are groups to find
MOST_DONORS = 10_000


def dead_leaves(seed: int) -> Image.Image:
    """Shapes of every size that hide one another, shaded: a model with the edge statistics of photographs."""
    rng = np.random.default_rng(seed)
    radii = np.minimum(5 / rng.random((LEAVES, 1)) ** 0.85, HEIGHT / 2)
    angles = np.sort(rng.uniform(0, 2 * np.pi, (LEAVES, 7)))
    reach = radii * rng.uniform(0.5, 1.2, angles.shape)
    centres = rng.random((LEAVES, 1, 2)) * (WIDTH, HEIGHT)
    outlines = (centres + reach[..., None] * np.dstack([np.cos(angles), np.sin(angles)])).astype(np.int32)
    colours = rng.uniform(20, 235, (5, 3))[rng.integers(5, size=LEAVES)] + rng.normal(0, 30, (LEAVES, 1))
    canvas = np.full((HEIGHT, WIDTH, 3), colours[-1].clip(0, 255), np.uint8)
    for outline, colour in zip(outlines, colours.tolist(), strict=True):
        cv2.fillPoly(canvas, [outline], colour)
    grains = (rng.normal(1, 0.1, (HEIGHT // step, WIDTH // step)).astype(np.float32) for step in (6, 24, 96))
    shade = np.prod([cv2.resize(grain, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC) for grain in grains], axis=0)
    return Image.fromarray(cv2.convertScaleAbs(cv2.GaussianBlur(canvas, (0, 0), 0.8) * shade[..., None]))


def write_pictures(folder: Path, total: int) -> Path:
    """Fill the folder with generated pictures, keeping those of an earlier run."""
    with ProcessPoolExecutor(initializer=partial(cv2.setNumThreads, 1)) as pool:
        list(pool.map(partial(_write_picture, folder), range(total), chunksize=50))
    return folder


def write_strangers(folder: Path, total: int) -> Path:
    """Generated pictures that are unlike each other, and unlike any of `write_pictures`."""
    for number in range(total):
        dead_leaves(2**40 + number).save(_place(folder, number))
    return folder


def add_resampled(case: Case, donor: Case, folder: Path, total: int) -> None:
    """Give the case made-up pictures, each an empty file with codes resampled from the donor's. Index it afterwards."""
    for number in range(total):
        _place(folder, number).touch()
    source, catalog = case.add_source(folder), case.catalog
    scan(catalog, source.id, None, lambda: False)
    donors = [pictures.codes(donor.catalog.read(), number) for number in donor.picture_ids()[:MOST_DONORS]]
    pending = zip(files.waiting(catalog, source.id), _resampled(donors), strict=False)
    while batch := list(islice(pending, FILES_A_FOLDER)):
        with catalog.write() as db:
            files.record(db, source.id, batch)


def _resampled(donors: list[PictureCodes]) -> Iterator[Reading]:
    """Each has the thumbnail and likeness codes of one donor, and points drawn from all, with some bits flipped."""
    rng, pool = np.random.default_rng(0), points.joined([points.from_bytes(donor.points) for donor in donors])
    for number in count():
        donor = donors[number % len(donors)]
        drawn = pool[rng.integers(len(pool), size=len(points.from_bytes(donor.points)))]
        one_bit_in_eight = np.bitwise_and.reduce(rng.integers(2**64, size=(3, len(drawn), 2), dtype=np.uint64))
        drawn.records[:] ^= one_bit_in_eight << np.uint64(points.GEOMETRY_BITS)
        hashes, codes = Hashes.of([b"%d" % number]), replace(donor, points=points.to_bytes(drawn))
        yield Reading(hashes, [Part("", hashes.sha256)], [NewPicture(hashes, 0, "JPEG", False, codes)])


def _write_picture(folder: Path, number: int) -> None:
    path = _place(folder, number)
    if path.exists():
        return
    picture = dead_leaves(number)
    if number % COPY_EVERY == COPY_EVERY - 1:
        rng = Random(number)
        picture = rng.choice([*TIERS["common"].values()])(dead_leaves(number - 1), picture, rng)
    picture.save(path, quality=85)


def _place(folder: Path, number: int) -> Path:
    path = folder / f"{number // FILES_A_FOLDER:04}" / f"synthetic-{number:07}.jpg"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
