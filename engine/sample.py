"""The bundled sample: a small collection, some pictures to look for in it, and the right answers."""

from collections.abc import Mapping
from pathlib import Path

from tiepoint import resources

ROOT = Path(resources.__file__).resolve().parent / "sample"
ARCHIVE = ROOT / "archive"  # the pictures before our edits
CAPTURES = ROOT / "captures"  # edited copies
FOLDERS = (ARCHIVE, CAPTURES)


def _files(*names: str) -> frozenset[Path]:
    return frozenset(ROOT / f"{name}.jpg" for name in names)


_ASTRONAUTS = _files(*(f"captures/astronaut-{edit}" for edit in ("crop", "mirror", "screenshot", "splice", "turned")))
_CATS = _files("archive/cat", "captures/cat-meme")
_COFFEES = _files("archive/coffee", "captures/coffee-download", "captures/coffee-filter")

# Each query, and all the files that a search for it must verify.
ANSWERS: Mapping[Path, frozenset[Path]] = {
    ROOT / "queries/astronaut.jpg": _ASTRONAUTS,
    ROOT / "queries/cat.jpg": _CATS,
    ROOT / "queries/coffee.jpg": _COFFEES,
    ROOT / "queries/retina.jpg": frozenset(),
}
QUERIES = tuple(ANSWERS)  # the demo shows the first

# The splice belongs to the family of each of its two sources.
FAMILIES = (
    _ASTRONAUTS,
    _CATS,
    _COFFEES,
    _files("archive/galaxies", "captures/astronaut-splice"),
    _files("archive/rocket", "captures/rocket-crop"),
)
MIRRORED = CAPTURES / "astronaut-mirror.jpg"
CLONED = CAPTURES / "tissue-clone.jpg"
CLONE_CENTRES = ((120, 120), (390, 380))  # of a disc about 160 pixels across, and of its copy
