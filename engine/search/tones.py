"""A quick look at the colours around a few paired points.

A small piece that was cut out and pasted has too few points to stand out in the vote, but it keeps its colours.
This only chooses and orders candidates; no verdict rests on it.
"""

import cv2
import numpy as np

from tiepoint.engine.arrays import Floats, Pixels
from tiepoint.engine.search.pairs import MIRRORED, Pairs

POINTS = 4  # of the heaviest pairs are looked at
_GRID = np.linspace(-3, 3, 10, dtype=np.float32)  # sigmas
FLAT = 8.0  # grey levels added to a patch's contrast, so that plain patches do not all differ
# Each measure has the least value that compression leaves, the value among strangers, and what a factor of e is worth.
DIFFERENCE, TINT = (0.15, 0.75, 5.0), (1.5, 6.0, 3.0)


def tone_vote(query: Pixels, thumbnail: bytes, pairs: Pairs) -> float:
    """What the colours add to a vote: nothing for most strangers, and 12 at most. `query` is RGB."""
    pairs = pairs[:POINTS]
    stored = np.asarray(cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_COLOR_RGB))
    rows = -_GRID if pairs.variants[0] & MIRRORED else _GRID
    patches = np.stack([_patches(query, pairs.query, _GRID), _patches(stored, pairs.stored, rows)])
    gaps = patches[0] - patches[1]
    difference = (np.abs(gaps).mean(axis=(1, 2)) / (patches[..., 1].std(axis=2).mean(axis=0) + FLAT)).mean()
    shifts = gaps.mean(axis=1)
    tint = np.abs(shifts - shifts.mean(axis=1, keepdims=True)).mean()
    measures = zip((difference, tint), (DIFFERENCE, TINT), strict=True)
    return max(0.0, sum(worth * float(np.log(usual / max(value, least))) for value, (least, usual, worth) in measures))


def _patches(rgb: Pixels, frames: Floats, rows: Floats) -> Floats:
    """For each point, the colours on a grid in its own frame."""
    frames = frames[:, None, None] * np.float32(max(rgb.shape))
    places = frames[..., :2] - 0.5 + _GRID[:, None] * frames[..., 2:4] + rows[:, None, None] * frames[..., 4:]
    sampled = cv2.remap(rgb, places.reshape(len(frames), -1, 2), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return np.asarray(sampled, np.float32)
