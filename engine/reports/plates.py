"""The only place where pictures enter a report, so that "blur" and "omit" hold for every one of them."""

import io

from PIL import Image, ImageFilter

from tiepoint.engine.arrays import Size
from tiepoint.engine.reports.drawing import Plate
from tiepoint.engine.reports.model import Report
from tiepoint.engine.reports.options import Pictures
from tiepoint.engine.results import Subject

# Past this many pictures, decoding each from the evidence would take minutes and make a file too large to send.
MOST_FROM_EVIDENCE = 500
_SIDE = 720  # 220 dots an inch across half a page
_BLURRED_SIDE = 12  # so few pixels are kept that no face or writing can be recovered
_SMALL_SIDE = 240
_QUALITY = 80


def plate(report: Report, subject: Subject | None, size: Size, *, small: bool = False) -> Plate:
    """Always encoded afresh, so that no metadata of the evidence travels with it."""
    if report.options.pictures is Pictures.OMIT or subject is None:
        return Plate(size, None)
    blur = report.options.pictures is Pictures.BLUR
    sharp = not (small or blur) and report.n_pictures <= MOST_FROM_EVIDENCE
    pixels = report.case.pixels(subject, _SIDE**2) if sharp else None
    image = Image.open(io.BytesIO(report.case.thumbnail(subject))) if pixels is None else Image.fromarray(pixels)
    side = _BLURRED_SIDE if blur else _SMALL_SIDE if small else _SIDE
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    if blur:
        image = image.resize((8 * image.width, 8 * image.height)).filter(ImageFilter.GaussianBlur(5))
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=_QUALITY, comment=b"")
    return Plate(size, jpeg.getvalue())
