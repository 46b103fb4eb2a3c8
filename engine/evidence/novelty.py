"""Decides which frames of one file are worth searching."""

from collections import deque

import numpy as np
from PIL import Image

from tiepoint.engine.arrays import Array, Pixels

BLANK_SPREAD = 4  # levels: what compression leaves on an even colour
GRID_SIDE = 64  # fine enough to tell two slides of text apart
CHANGED_LEVELS = 16  # in one cell; dithering and compression stay below it
CHANGED_SHARE = 0.01  # of the cells; a pointer or a clock stays below it
REMEMBERED_FRAMES = 32  # enough for a loop, and keeps a long film linear


def is_blank(rgb: Pixels) -> bool:
    return all(np.ptp(rgb[..., channel]) <= BLANK_SPREAD for channel in range(3))


class RecentFrames:
    """The last distinct frames of an animation or a video."""

    def __init__(self) -> None:
        self._grids: deque[Array] = deque(maxlen=REMEMBERED_FRAMES)

    def admit(self, rgb: Pixels) -> bool:
        """Remembers the frame and says yes, unless it repeats one that is remembered."""
        small = Image.fromarray(rgb).resize((GRID_SIDE, GRID_SIDE), Image.Resampling.BOX)
        grid = np.asarray(small).transpose(2, 0, 1).astype(np.int16, order="C")
        for seen in reversed(self._grids):
            if (np.abs(grid - seen).max(axis=0) > CHANGED_LEVELS).mean() < CHANGED_SHARE:
                return False
        self._grids.append(grid)
        return True
