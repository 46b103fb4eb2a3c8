"""The EXIF fields that an examiner asks for, as plain text."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

LONGEST_TEXT = 500  # characters; some programs keep whole documents in a description

_MAIN_TAGS = (Base.Make, Base.Model, Base.Software, Base.DateTime, Base.Artist, Base.Copyright, Base.ImageDescription)
_CAMERA_TAGS = (
    Base.DateTimeOriginal,
    Base.OffsetTimeOriginal,
    Base.BodySerialNumber,
    Base.LensModel,
    Base.ImageUniqueID,
    Base.ExposureTime,
    Base.FNumber,
    Base.ISOSpeedRatings,
    Base.FocalLength,
)


def read_exif(parse: Callable[[], Image.Exif]) -> tuple[int, dict[str, str]]:
    """Gives the orientation, 1 to 8, and the fields by their standard names. Damage costs only the fields after it."""
    orientation, fields = 1, {}
    with suppress(Exception):
        if exif := parse():
            if exif.get(Base.Orientation) in range(1, 9):
                orientation = int(exif[Base.Orientation])
            for name, value in _fields(exif):
                if text := _text(value):
                    fields[name] = text
    return orientation, fields


def parse_exif(block: bytes) -> Image.Exif:
    exif = Image.Exif()
    exif.load(block)
    return exif


def _fields(exif: Image.Exif) -> Iterator[tuple[str, object]]:
    yield from ((tag.name, exif[tag]) for tag in _MAIN_TAGS if tag in exif)
    camera = exif.get_ifd(IFD.Exif)
    yield from ((tag.name, camera[tag]) for tag in _CAMERA_TAGS if tag in camera)
    place = exif.get_ifd(IFD.GPSInfo)
    if GPS.GPSLatitude in place:
        yield "GPSLatitude", _degrees(place, GPS.GPSLatitude, GPS.GPSLatitudeRef)
        yield "GPSLongitude", _degrees(place, GPS.GPSLongitude, GPS.GPSLongitudeRef)


def _degrees(place: Mapping[int, Any], angle: GPS, hemisphere: GPS) -> str:
    degrees, minutes, seconds = map(float, place[angle])
    return f"{degrees + minutes / 60 + seconds / 3600:.6f} {place.get(hemisphere, '')}"


def _text(value: Any) -> str:
    if isinstance(value, str):
        value = value.encode("latin-1")  # undoes Pillow's decoding: cameras and editors write UTF-8
    if isinstance(value, bytes):
        return value.decode(errors="replace").replace("\0", " ").strip()[:LONGEST_TEXT]
    return f"{float(value[0] if isinstance(value, tuple) else value):g}"
