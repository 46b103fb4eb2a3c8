"""Builds the search tables of a segment. It needs no compiled code, so an indexer can call it at once."""

from collections.abc import Sequence

import numpy as np

from tiepoint.engine.arrays import Array
from tiepoint.engine.codes import PictureCodes
from tiepoint.engine.coding.points import records_and_words
from tiepoint.engine.search import likeness_tables
from tiepoint.engine.tuning import Profile

MOST_PICTURES = 2**15  # a posting names its picture in 16 bits, and building holds a segment in memory
WORDS = 2**16


def build_tables(codes: Sequence[PictureCodes], profile: Profile) -> dict[str, Array]:
    points, likenesses = [picture.points for picture in codes], [picture.likeness for picture in codes]
    return posting_lists(points) | likeness_tables.build_tables(likenesses, profile)


def posting_lists(pictures: Sequence[bytes]) -> dict[str, Array]:
    """Every keypoint's record and picture, sorted by word, and where each word starts."""
    unpacked = [records_and_words(points) for points in pictures]
    counts = np.zeros(WORDS + 1, np.uint32)
    words = np.concatenate([words for _, words in unpacked])
    counts[1:] = np.bincount(words, minlength=WORDS)
    order = np.argsort(words, kind="stable")
    owners = np.repeat(np.arange(len(pictures), dtype=np.uint16), [len(words) for _, words in unpacked])
    return {
        "point_starts": np.cumsum(counts, dtype=np.uint32),
        "point_records": np.concatenate([records for records, _ in unpacked]).take(order, axis=0),
        "point_owners": owners[order],
    }
