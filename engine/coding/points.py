"""Keypoints as the proof route keeps them: a word and a 16-byte record each.

Lengths are in *units*: the picture's longer side is 1 and its top left corner is (0, 0), at any resolution.

    first half of a record:   47 bits that mirroring keeps | x, 10 bits | log sigma, 6 bits | dark, 1 bit
    second half:              47 bits that mirroring flips | y, 10 bits | angle, 7 bits
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tiepoint.engine.arrays import Array, Floats

HALF_BITS = 47
GEOMETRY_BITS = 17
PLACES, SCALES, ANGLES = 1024, 64, 128
FINEST_SIGMA, SCALES_AN_OCTAVE = 2**-11.5, 7
BYTES_A_POINT = 18

_SIGMAS = (FINEST_SIGMA * 2 ** (np.arange(SCALES) / SCALES_AN_OCTAVE)).astype(np.float32)
_TURNS = np.exp(2j * np.pi * np.arange(ANGLES) / ANGLES).astype(np.complex64)


@dataclass(frozen=True, eq=False)
class Points:
    """The keypoints of one picture."""

    frames: Floats  # n × 6: x and y, then the point's own two axes, each one sigma long
    records: Array  # n × 2 uint64
    words: Array  # n × k uint16: the nearest words, nearest first

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: Array | slice) -> "Points":
        return Points(self.frames[rows], self.records[rows], self.words[rows])


def pack(signatures: Array, places: Floats, sigmas: Floats, angles: Floats, dark: Array) -> Array:
    """Records from signatures, n × 2 uint64 with the geometry bits clear, and geometry in units."""
    geometry = np.clip(places * PLACES, 0, PLACES - 1).astype(np.uint64) << np.uint64(7)
    scales = np.clip(np.rint(np.log2(sigmas / FINEST_SIGMA) * SCALES_AN_OCTAVE), 0, SCALES - 1)
    geometry[:, 0] |= (2 * scales + dark).astype(np.uint64)
    geometry[:, 1] |= (np.rint(angles / (2 * np.pi) * ANGLES) % ANGLES).astype(np.uint64)
    return np.asarray(signatures | geometry)


def frames_of(records: Array) -> Floats:
    low = records.astype(np.uint32)
    axis = _SIGMAS[low[:, 0] >> 1 & SCALES - 1] * _TURNS[low[:, 1] & ANGLES - 1]
    frames = np.empty((len(records), 6), np.float32)
    frames[:, :2] = ((low >> 7 & PLACES - 1).astype(np.float32) + 0.5) / PLACES
    frames[:, 2], frames[:, 3], frames[:, 4], frames[:, 5] = axis.real, axis.imag, -axis.imag, axis.real
    return frames


def to_bytes(points: Points) -> bytes:
    return points.records.astype("<u8").tobytes() + points.words[:, 0].astype("<u2").tobytes()


def records_and_words(data: bytes) -> tuple[Array, Array]:
    count = len(data) // BYTES_A_POINT
    return np.frombuffer(data, "<u8", 2 * count).reshape(count, 2), np.frombuffer(data, "<u2", count, 16 * count)


def from_bytes(data: bytes) -> Points:
    records, words = records_and_words(data)
    return Points(frames_of(records), records.copy(), words[:, None].copy())


def joined(parts: Sequence[Points]) -> Points:
    return Points(*map(np.concatenate, zip(*((part.frames, part.records, part.words) for part in parts), strict=True)))
