"""Prints as JSON the pairs that a peer library takes for copies: `python peer_libraries.py LIBRARY FOLDER...`.

It runs in the peers' own environment, so it imports nothing of Tiepoint's.
"""

import json
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageOps

ImageFile.LOAD_TRUNCATED_IMAGES = True

PDQ_DISTANCE, PDQ_QUALITY = 31, 50  # as PDQ's authors recommend
PDQ_SIDE = 512  # their tools reduce a picture to this before hashing
PHASH_DISTANCE = 8  # of 64 bits; imagehash recommends no threshold
DINOV2_COSINE = 0.9  # nor does DINOv2
DINOV2_BATCH = 16

Codes = tuple[np.ndarray, float]  # pictures × variants × dimensions, and the least dot product of a claimed pair


def upright(path: Path) -> Image.Image:
    return ImageOps.exif_transpose(Image.open(path)).convert("RGB")


def signs(bits: object) -> np.ndarray:
    """Bits as ±1, so that a dot product is their number less twice the Hamming distance."""
    return 2 * np.asarray(bits, np.float32) - 1


def pdq_of(path: Path) -> np.ndarray:
    import pdqhash

    picture = upright(path)
    picture.thumbnail((PDQ_SIDE, PDQ_SIDE))
    flips_and_turns, quality = pdqhash.compute_dihedral(np.asarray(picture))
    return signs(flips_and_turns) * (quality >= PDQ_QUALITY)


def phash_of(path: Path) -> np.ndarray:
    import imagehash

    return signs(imagehash.phash(upright(path)).hash).reshape(1, -1)


def pdq(paths: list[Path]) -> Codes:
    with ProcessPoolExecutor() as pool:
        return np.array(list(pool.map(pdq_of, paths, chunksize=8))), 256 - 2 * PDQ_DISTANCE


def phash(paths: list[Path]) -> Codes:
    with ProcessPoolExecutor() as pool:
        return np.array(list(pool.map(phash_of, paths, chunksize=8))), 64 - 2 * PHASH_DISTANCE


def dinov2(paths: list[Path]) -> Codes:
    import torch
    from transformers import AutoImageProcessor, AutoModel

    name = "facebook/dinov2-small"
    prepare, model, batches = AutoImageProcessor.from_pretrained(name), AutoModel.from_pretrained(name), []
    with torch.inference_mode(), ThreadPoolExecutor() as pool:
        for start in range(0, len(paths), DINOV2_BATCH):
            pictures = list(pool.map(upright, paths[start : start + DINOV2_BATCH]))
            batches.append(model(**prepare(pictures, return_tensors="pt")).pooler_output)
    return torch.nn.functional.normalize(torch.cat(batches)).numpy()[:, None], DINOV2_COSINE


def close_pairs(codes: np.ndarray, least: float) -> Iterator[tuple[int, int]]:
    for first, variants in enumerate(codes):
        closeness = (codes[:first, 0] @ variants.T).max(axis=1)
        yield from ((first, second) for second in np.flatnonzero(closeness >= least))


if __name__ == "__main__":
    library, *folders = sys.argv[1:]
    suffixes = Image.registered_extensions()
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*") if path.suffix.lower() in suffixes)
    codes, least = {"pdqhash": pdq, "imagehash": phash, "dinov2": dinov2}[library](paths)
    print(json.dumps([[str(paths[first]), str(paths[second])] for first, second in close_pairs(codes, least)]))
