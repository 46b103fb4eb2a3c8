"""Makes copy-detection sets, with known answers, from a folder of distinct photographs.

A set has a `catalog` to index and `queries`, half of which have one true match in it and half none.
File names carry no hint of the answer. The same photographs and seed give the same set.
"""

import argparse
import hashlib
import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random

from PIL import Image, ImageOps

from benchmarks.edits import TIERS


@dataclass(frozen=True)
class Recipe:
    tier: str
    per_edit: int  # copies made with each edit, where there are photographs enough
    reverse: bool  # the catalog holds the edited copies, as when a known picture is sought on a seized drive


RECIPES = {
    "common": Recipe("common", 40, reverse=False),
    "reverse": Recipe("common", 40, reverse=True),
    "hard": Recipe("hard", 40, reverse=False),
    "hard-reverse": Recipe("hard", 40, reverse=True),
    "branded": Recipe("branded", 100, reverse=True),
}


@dataclass(frozen=True)
class CopySet:
    folder: Path

    @property
    def catalog(self) -> Path:
        return self.folder / "catalog"

    @property
    def queries(self) -> Path:
        return self.folder / "queries"

    @property
    def truth_file(self) -> Path:
        return self.folder / "truth.json"

    def truth(self) -> dict:
        """{"query file": {"edit": NAME, "matches": ["catalog file", ...]}}"""
        return json.loads(self.truth_file.read_text())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=1, help="another seed gives other edits")
    parser.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir(), "tiepoint-benchmarks"), help="where the sets are kept"
    )


def photos_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in {".jpg", ".jpeg"})


def upright(path: Path) -> Image.Image:
    return ImageOps.exif_transpose(Image.open(path)).convert("RGB")


def copy_set(name: str, photo_folder: Path, work: Path, seed: int) -> CopySet:
    """The set of that name, made now unless an earlier run left it in `work`."""
    photos = photos_in(photo_folder.resolve())
    listing = hashlib.sha256(b"\0".join(map(bytes, photos))).hexdigest()[:8]
    made = CopySet(work / f"{name}-{seed}-{listing}")
    if not made.truth_file.exists():
        _build(made, photos, RECIPES[name], Random(seed))
    return made


def _build(out: CopySet, photos: list[Path], recipe: Recipe, rng: Random) -> None:
    edits = TIERS[recipe.tier]
    kinds = [*edits] * min(recipe.per_edit, len(photos) // (2 * len(edits)))
    if not kinds:
        raise SystemExit(f"At least {2 * len(edits)} JPEG photographs are needed; found {len(photos)}.")
    photos, half = rng.sample(photos, len(photos)), len(kinds) // 2
    hosts, strangers, inside = photos[:half], photos[half : len(kinds)], photos[len(kinds) :]
    for folder in (out.catalog, out.queries):
        folder.mkdir(parents=True, exist_ok=True)

    def write(source: Path, kind: str | None, target: Path) -> None:
        if kind is None:
            shutil.copyfile(source, target)
        else:
            edits[kind](upright(source), upright(rng.choice(hosts)), rng).save(target, quality=88)

    edit_of = dict(zip(rng.sample(range(len(inside)), len(kinds)), kinds, strict=True))
    plan = [(kind, rng.choice(strangers), []) for kind in kinds]
    for number, source in enumerate(inside):
        name, kind = f"c{number:06}.jpg", edit_of.get(number)
        write(source, kind if recipe.reverse else None, out.catalog / name)
        if kind:
            plan.append((kind, source, [name]))
    rng.shuffle(plan)
    truth = {}
    for number, (kind, source, matches) in enumerate(plan):
        name = f"q{number:05}.jpg"
        # Branded queries are branded on both sides, so that strangers share the banner with the catalog.
        write(source, None if recipe.reverse and kind != "branded" else kind, out.queries / name)
        truth[name] = {"edit": kind, "matches": matches}
    out.truth_file.write_text(json.dumps(truth, indent=1))
