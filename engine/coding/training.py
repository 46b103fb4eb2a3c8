"""Trains every codebook from a folder of photographs. The same pictures and seed give the same codebooks."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from tiepoint.engine.analysis import LEAST_PIXELS, catalog_features
from tiepoint.engine.arrays import Pixels
from tiepoint.engine.coding import codebooks, likeness_training
from tiepoint.engine.coding.words_training import train_vocabulary
from tiepoint.engine.errors import SettingError
from tiepoint.engine.evidence.items import Picture
from tiepoint.engine.evidence.reading import read
from tiepoint.engine.evidence.walk import walk

LEAST_PICTURES = 130  # PCA to 128 dimensions needs more pictures than that
MOST_PICTURES = 2000  # more would fill the memory and teach nothing new


def train(folder: Path, out: Path, seed: int) -> None:
    """Write the codebook files into the folder `out`."""
    paths = _photographs(folder)
    if len(paths) < LEAST_PICTURES:
        raise SettingError(f"Training needs {LEAST_PICTURES} different photographs, and {folder} has {len(paths)}.")
    out.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1):  # k-means adds up its threads' sums in whatever order they finish
        vocabulary = train_vocabulary(map(catalog_features, _pixels(paths)), seed)
        np.savez(out / codebooks.WORDS_FILE, **vars(vocabulary))
        likeness_training.train(_pixels(paths), out / codebooks.LIKENESS_FILE, seed)


def _photographs(folder: Path) -> list[str]:
    """One path for each distinct picture, in the order of their hashes, so that names change nothing."""
    found = {
        picture.hashes.sha256: entry.path
        for entry in walk(folder)
        if entry.reason is None and (picture := _first_picture(entry.path))
    }
    return [found[sha256] for sha256 in sorted(found)[:MOST_PICTURES]]


def _first_picture(path: str) -> Picture | None:
    return next((item for item in read(path, pixels=LEAST_PIXELS) if isinstance(item, Picture)), None)


def _pixels(paths: list[str]) -> Iterator[Pixels]:
    return (picture.rgb for path in paths if (picture := _first_picture(path)))
