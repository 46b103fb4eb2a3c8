"""Tells the white paper of a figure or a document from the pictures on it."""

from functools import cached_property

import cv2
import numpy as np

from tiepoint.engine.arrays import Array
from tiepoint.engine.search.sides import Side

WHITE = 245  # grey levels; compression darkens paper a little beside ink
LEAST_PAPER = 0.02  # of the picture; a smaller white area is a highlight
RIM = 6  # pixels beside paper, which hold its letters and frames and the edges of its panels


class Page(Side):
    """A picture whose layout is left out: labels and frames repeat exactly, and would tie unrelated panels together."""

    @cached_property
    def _paper(self) -> Array:
        _, parts, stats, _ = cv2.connectedComponentsWithStats((self.grey >= WHITE).view(np.uint8), connectivity=4)
        large = stats[:, cv2.CC_STAT_AREA] >= LEAST_PAPER * self.grey.size
        large[0] = False  # all that is not white
        return (
            cv2.dilate(large.take(np.asarray(parts, np.intp)).view(np.uint8), np.ones((2 * RIM + 1,) * 2, np.uint8)) > 0
        )

    def shows(self, places: Array) -> Array:
        """Which of these places lie in the picture and off its paper."""
        columns, rows = (places * max(self.grey.shape)).astype(int).T
        inside = ((places > 0) & (places < self.extent)).all(axis=1)
        return np.asarray(inside & ~self._paper.take(rows * self.grey.shape[1] + columns, mode="clip"))
