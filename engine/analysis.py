"""From pixels to the codes that a case stores, or to a query."""

from dataclasses import dataclass

import cv2
import numpy as np

from tiepoint.engine.arrays import Box, Pixels, Size
from tiepoint.engine.codes import DECODE_PIXELS, QUERY_DECODE_PIXELS, PictureCodes
from tiepoint.engine.coding import likeness
from tiepoint.engine.coding.likeness_codes import LikenessQuery
from tiepoint.engine.coding.points import joined, to_bytes
from tiepoint.engine.coding.words import encode_points
from tiepoint.engine.features.keypoints import resized, size_for
from tiepoint.engine.features.sift import LocalFeatures, local_features
from tiepoint.engine.search.sides import Side
from tiepoint.engine.tuning import Profile

# Small pictures are enlarged to these areas, so that their finest detail has keypoints too.
LEAST_PIXELS, LEAST_QUERY_PIXELS = 480**2, 720**2
# What is kept of a picture of the least working size, and of the greatest. These two make most of a case's size.
POINTS, THUMBNAIL_PIXELS = (460, 850), (304**2, 440**2)
THUMBNAIL_QUALITY, SMALL_THUMBNAIL_QUALITY = 43, 85  # a picture that is small already has little to spare
PIXELS_A_QUERY_POINT = 300
PROBES = 32  # words that a query point may be looked up under
STRETCH = 2.2  # of the extra views, which find squeezed and slanted copies
VIEW_SHARE = 0.27  # of the query's pixels that each extra view gets


@dataclass(frozen=True, eq=False)
class Query:
    side: Side
    colours: Pixels  # the same area in RGB
    likeness: LikenessQuery


def describe(rgb: Pixels, size: Size, profile: Profile) -> PictureCodes:
    """The codes of a picture of that full size, from pixels that may have been decoded smaller."""
    features = catalog_features(rgb)
    points = to_bytes(encode_points(features, size))
    return PictureCodes(size, thumbnail(rgb), points, likeness.encode(rgb, features, profile))


def describe_query(rgb: Pixels, size: Size, profile: Profile, region: Box | None = None) -> Query:
    """A query from a picture, or from a region of it in full-size pixels."""
    origin = (0, 0)
    if region:
        x, y, width, height = region
        across, down = rgb.shape[1] / size[0], rgb.shape[0] / size[1]
        rows = slice(int(y * down), int(np.ceil((y + height) * down)))
        columns = slice(int(x * across), int(np.ceil((x + width) * across)))
        rgb, size, origin = np.ascontiguousarray(rgb[rows, columns]), (width, height), (x, y)
    grey = _grey(rgb)
    pixels = np.clip(grey.size, LEAST_QUERY_PIXELS, QUERY_DECODE_PIXELS)
    count = pixels / PIXELS_A_QUERY_POINT
    views = [
        _features(grey, pixels, count, rivals=True),
        *(_features(grey, pixels * VIEW_SHARE, count * VIEW_SHARE, stretch) for stretch in (STRETCH, 1 / STRETCH)),
    ]
    points = joined([encode_points(view, size, PROBES) for view in views])
    side = Side(points, size, min(grey, views[0].grey, key=np.size), origin)
    return Query(side, resized(rgb, side.grey.shape[::-1]), likeness.encode_query(rgb, views[0], profile))


def catalog_features(rgb: Pixels) -> LocalFeatures:
    return _features(_grey(rgb), _for_size(rgb, (LEAST_PIXELS, DECODE_PIXELS)), _for_size(rgb, POINTS))


def thumbnail(rgb: Pixels) -> bytes:
    height, width = rgb.shape[:2]
    small = resized(rgb, size_for((width, height), min(width * height, _for_size(rgb, THUMBNAIL_PIXELS))))
    quality = THUMBNAIL_QUALITY if width * height > THUMBNAIL_PIXELS[0] / 2 else SMALL_THUMBNAIL_QUALITY
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def _for_size(rgb: Pixels, ends: tuple[int, int]) -> float:
    """What suits a picture, between the values for the least and the greatest working size."""
    return float(np.interp(rgb.shape[0] * rgb.shape[1], (LEAST_PIXELS, DECODE_PIXELS), ends))


def _grey(rgb: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))


def _features(
    grey: Pixels, pixels: float, count: float, stretch: float = 1.0, *, rivals: bool = False
) -> LocalFeatures:
    working = resized(grey, size_for((grey.shape[1], grey.shape[0]), pixels, stretch))
    return local_features(working, int(count), rivals=rivals)
