"""Time the whole `tiepoint` command beside two baselines, each on every core: `python -m benchmarks.speed WEB CAMERA`.

Each ratio is the baseline's time over Tiepoint's, so above 1 is faster. The median of three runs is printed.
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import cv2
import imagehash
from PIL import Image, ImageFile

from benchmarks.measuring import kilobytes, report, seconds, tiepoint, warm_up
from benchmarks.sets import photos_in

ImageFile.LOAD_TRUNCATED_IMAGES = True
RUNS = 3


def sift(path: Path) -> None:
    cv2.setNumThreads(1)
    cv2.SIFT_create(500).detectAndCompute(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), None)


def phash(path: Path) -> None:
    imagehash.phash(Image.open(path))


def on_every_core(work: Callable[[Path], None], folder: Path) -> None:
    with ProcessPoolExecutor() as pool:
        list(pool.map(work, photos_in(folder), chunksize=4))


def write_crops(originals: list[Path], count: int, out: Path, quality: int) -> Path:
    """Save pictures again, each round of them cropped by a pixel more, so that none is skipped as a repeat."""
    out.mkdir()
    for number, original in enumerate(islice(cycle(originals), count)):
        picture, step = Image.open(original).convert("RGB"), number // len(originals)
        picture.crop((step, step, *picture.size)).save(out / f"{number}.jpg", quality=quality)
    return out


def ratios(web: Path, large: Path, queries: Path) -> dict[str, float]:
    def ratio(baseline: Callable[[Path], None], command: str, folder: Path, case: Path, *options: str) -> float:
        return seconds(on_every_core, baseline, folder) / tiepoint(command, folder, "--case", case, *options).seconds

    with tempfile.TemporaryDirectory() as scratch:
        case = Path(scratch, "web")
        return {
            "index_camera": ratio(phash, "index", large, Path(scratch, "camera")),
            "index_web": ratio(sift, "index", web, case),
            "kB_a_picture": kilobytes(case) / len(photos_in(web)),
            "search": ratio(sift, "search", queries, case, "--json"),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("web", type=Path, help="a folder of JPEG photographs of about 500 pixels")
    parser.add_argument("camera", type=Path, help="a folder with a few untouched camera JPEGs")
    parser.add_argument("--count", type=int, default=300, help="how many camera pictures and queries to make")
    arguments = parser.parse_args()
    if not (photos_in(arguments.web) and photos_in(arguments.camera)):
        parser.error("each folder needs JPEG files")
    warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        large = write_crops(photos_in(arguments.camera), arguments.count, Path(scratch, "large"), quality=92)
        queries = write_crops(photos_in(arguments.web), arguments.count, Path(scratch, "queries"), quality=80)
        runs = [ratios(arguments.web, large, queries) for _ in range(RUNS)]
    report("speed", {key: round(statistics.median(run[key] for run in runs), 2) for key in runs[0]})
