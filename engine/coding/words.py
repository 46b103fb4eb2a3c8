"""Visual words and binary signatures of descriptors, built so that one search also finds mirror images.

Each axis of the projected descriptor is either *even*, which mirroring keeps, or *odd*, which it negates.
Every centroid comes with its mirror image, so a point and its mirror image get the same word, and
signatures whose second halves are complements.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tiepoint.engine.arrays import Array, Floats, Size
from tiepoint.engine.coding import codebooks
from tiepoint.engine.coding.points import GEOMETRY_BITS, HALF_BITS, Points, pack
from tiepoint.engine.features.sift import LocalFeatures
from tiepoint.engine.jit import kernel

CENTROIDS = 181  # a half, and as many mirror images: 2 × 181² words just fit in 16 bits
WORD_AXES = 16  # a half
SIGNATURE_SHARE = 0.5  # in the guess at a stored point's vector; the rest comes from its word
NEAREST = 8  # centroids of each half that a point's words are made from


@dataclass(frozen=True, eq=False)
class Vocabulary:
    mean: Floats  # of the descriptors
    projection: Floats  # 128 × axes; the first 2 × WORD_AXES choose the word
    centroids: Floats  # half × WORD_AXES × centroid; centroid CENTROIDS + i is the mirror image of centroid i
    planes: Floats  # axes × 2 HALF_BITS; the first half of them span the even axes, the second the odd

    def project(self, descriptors: Floats) -> Floats:
        vectors = (descriptors - self.mean) @ self.projection
        return np.asarray(vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None])

    def signatures(self, vectors: Floats) -> Array:
        bits = np.zeros((len(vectors), 2, 64), np.bool_)
        bits[:, :, GEOMETRY_BITS:] = (vectors @ self.planes > 0).reshape(-1, 2, HALF_BITS)
        return np.packbits(bits, bitorder="little").view("<u8").reshape(-1, 2)

    def words(self, vectors: Floats, count: int) -> Array:
        """The `count` nearest words of each vector, nearest first."""
        halves = vectors[:, : 2 * WORD_AXES].reshape(-1, 2, WORD_AXES).transpose(1, 0, 2)
        return _nearest_words(halves @ self.centroids, (self.centroids**2).sum(axis=1) / 2, count)

    def nearby_words(self, points: Points, count: int) -> Array:
        """Like `words`, for stored points: their vectors are guessed from their signatures and their own words."""
        bits = np.unpackbits(points.records.astype("<u8").view(np.uint8), bitorder="little").reshape(-1, 2, 64)
        signs = bits[:, :, GEOMETRY_BITS:].reshape(-1, 2 * HALF_BITS) - np.float32(0.5)
        guess = signs @ self.planes[: 2 * WORD_AXES].T
        guess *= SIGNATURE_SHARE / np.linalg.norm(guess, axis=1, keepdims=True)
        (first, second), crossed = np.divmod(points.words[:, 0] >> 1, CENTROIDS), points.words[:, 0] & 1
        plain, mirrored = (
            np.hstack(
                [self.centroids[0].T[first + CENTROIDS * k], self.centroids[1].T[second + CENTROIDS * (crossed ^ k)]]
            )
            for k in (0, 1)
        )
        own = np.where((np.einsum("ij,ij->i", guess, plain - mirrored) > 0)[:, None], plain, mirrored)
        return self.words(guess + np.float32(1 - SIGNATURE_SHARE) * own, count)


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(**codebooks.load(codebooks.WORDS_FILE))


def encode_points(features: LocalFeatures, size: Size, words: int = 1) -> Points:
    """Code the keypoints of a working picture, which may be a stretched view of a picture of that size."""
    vectors = vocabulary().project(features.descriptors)
    units = (np.divide(size, max(size)) / features.grey.shape[::-1]).astype(np.float32)
    sigmas, angles = features.frames[:, 2], features.frames[:, 3]
    places, cosines, sines = (features.frames[:, :2] + 0.5) * units, sigmas * np.cos(angles), sigmas * np.sin(angles)
    frames = np.column_stack([places, np.column_stack([cosines, sines, -sines, cosines]) * np.tile(units, 2)])
    records = pack(vocabulary().signatures(vectors), places, sigmas * units.mean(), angles, features.dark)
    return Points(frames, records, vocabulary().words(vectors, words))


@kernel
def _nearest_words(products: Floats, half_norms: Floats, count: int) -> Array:
    words = np.empty((products.shape[1], count), np.uint16)
    keys = np.empty(products.shape[2], np.int32)
    kept = min(count, NEAREST)
    nearest = np.full((2, kept + 1), 2**40, np.int64)
    partner = np.empty(kept, np.int64)
    for point in range(len(words)):
        for half in range(2):
            # A key is a distance with its centroid in the low bits, so that a vectorised minimum finds both.
            for i in range(len(keys)):
                keys[i] = np.int32((half_norms[half, i] - products[half, point, i]) * np.float32(2**19)) * 512 + i
            for rank in range(kept):
                least = np.int32(2**31 - 1)
                for i in range(len(keys)):
                    least = min(least, keys[i])
                nearest[half, rank] = least
                keys[least & 511] = 2**31 - 1
        partner[:] = 0  # for each centroid of the first half, the nearest of the second that it has yet to meet
        for rank in range(count):
            best = 0
            for i in range(1, min(rank + 1, kept)):
                if nearest[0, i] + nearest[1, partner[i]] < nearest[0, best] + nearest[1, partner[best]]:
                    best = i
            first, second = nearest[0, best] & 511, nearest[1, partner[best]] & 511
            partner[best] += 1
            crossed = (first >= CENTROIDS) != (second >= CENTROIDS)
            words[point, rank] = (first % CENTROIDS * CENTROIDS + second % CENTROIDS) * 2 + crossed
    return words
