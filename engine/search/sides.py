"""One side of a comparison: a picture's keypoints and the best pixels at hand."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from tiepoint.engine.arrays import Array, Doubles, Pixels, Size
from tiepoint.engine.codes import PictureCodes
from tiepoint.engine.coding.points import Points, from_bytes
from tiepoint.engine.features.keypoints import resized

RIM = 0.22  # of the width and height: where banners, logos and frames are put


@dataclass(eq=False)
class Side:
    points: Points
    size: Size  # at full size, of the area that the points and pixels show
    pixels: Pixels | bytes  # grey, or a JPEG that is decoded only if the points earn a look at it
    origin: tuple[int, int] = (0, 0)  # of that area, if it is a region of a picture
    _halved: dict[tuple[int, int], Pixels] = field(default_factory=dict)

    @classmethod
    def stored(cls, codes: PictureCodes) -> "Side":
        return cls(from_bytes(codes.points), codes.size, codes.thumbnail)

    @cached_property
    def grey(self) -> Pixels:
        if isinstance(self.pixels, bytes):
            return np.asarray(cv2.imdecode(np.frombuffer(self.pixels, np.uint8), cv2.IMREAD_GRAYSCALE))
        return self.pixels

    @cached_property
    def extent(self) -> Doubles:
        """Width and height in units."""
        return np.array(self.size, np.float64) / max(self.size)

    @cached_property
    def corners(self) -> Doubles:
        return np.asarray(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * self.extent)

    @cached_property
    def to_full_size(self) -> Doubles:
        """From units to the pixels of the whole picture."""
        unit = max(self.size)
        return np.array([[unit, 0, self.origin[0] - 0.5], [0, unit, self.origin[1] - 0.5], [0, 0, 1]])

    def on_rim(self, places: Array) -> Array:
        return np.asarray((np.abs(places / self.extent - 0.5) >= 0.5 - RIM).any(axis=1))

    def rendered(self, to_canvas: Doubles, density: Doubles, canvas: Size) -> Pixels:
        """The picture warped onto a canvas, where one unit along its x and y covers `density` pixels."""
        height, width = self.grey.shape
        across, down = (
            max(0, round(math.log2(have / (extent * wanted))))
            for have, extent, wanted in zip((width, height), self.extent, density, strict=True)
        )
        if (across, down) not in self._halved:
            self._halved[across, down] = resized(self.grey, (max(1, width >> across), max(1, height >> down)))
        source = self._halved[across, down]
        x, y = self.extent / source.shape[::-1]
        warp = to_canvas @ np.array([[x, 0, x / 2], [0, y, y / 2], [0, 0, 1]])
        if warp[2].tolist() == [0, 0, 1]:
            return np.asarray(cv2.warpAffine(source, warp[:2], canvas, borderMode=cv2.BORDER_REPLICATE))
        return np.asarray(cv2.warpPerspective(source, warp, canvas, borderMode=cv2.BORDER_REPLICATE))
