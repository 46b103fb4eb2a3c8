"""The pictures embedded in a PDF, at their own resolution, and its attached files."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from math import copysign

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as pdfium_c  # type: ignore[import-untyped]
from PIL import Image

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence import reasons
from tiepoint.engine.evidence.decoders import jpeg
from tiepoint.engine.evidence.limits import check_pixels
from tiepoint.engine.evidence.parts import Member, Section, Stream
from tiepoint.engine.evidence.rendering import flatten

PAGES_PER_OPENING = 32  # PDFium keeps every picture that it has parsed until the document closes
DEEPEST_FORM = 64  # as deep as PDFium itself draws

_PDFIUM = threading.RLock()  # it is not thread-safe, even across documents; never held across a yield


def parts(stream: Stream) -> Iterator[Member | Section]:
    with _opened(stream) as document, _PDFIUM:
        page_count = len(document)
    for first in range(0, page_count, PAGES_PER_OPENING):
        with _opened(stream) as document:
            for index in range(first, min(first + PAGES_PER_OPENING, page_count)):
                yield Section(f"page {index + 1}", partial(_pictures, document, index))
    with _opened(stream) as document:
        with _PDFIUM:
            attached = [document.get_attachment(index) for index in range(document.count_attachments())]
            names = [attachment.get_name() for attachment in attached]
        for name, attachment in zip(names, attached, strict=True):
            yield Member(f"attachments/{name}", 0, partial(_open_attachment, attachment))


@contextmanager
def _opened(stream: Stream) -> Iterator[pdfium.PdfDocument]:
    try:
        with _PDFIUM:
            document = pdfium.PdfDocument(stream)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
            raise UnreadableError(reasons.ENCRYPTED) from None
        raise ValueError("its pages cannot be found") from None
    try:
        yield document
    finally:
        with _PDFIUM:
            document.close()


def _pictures(document: pdfium.PdfDocument, index: int) -> Iterator[Member]:
    with _PDFIUM:
        page = document[index]
        annotations = [pdfium_c.FPDFPage_GetAnnot(page, n) for n in range(pdfium_c.FPDFPage_GetAnnotCount(page))]
        objects = chain(page.get_objects(max_depth=DEEPEST_FORM), *(_stamped(page, each) for each in annotations))
        images = [each for each in objects if isinstance(each, pdfium.PdfImage)]
    try:
        for number, image in enumerate(images, 1):
            yield Member(f"image {number}", 0, partial(_open_image, image))
    finally:
        with _PDFIUM:
            for annotation in annotations:
                pdfium_c.FPDFPage_CloseAnnot(annotation)
            page.close()


def _stamped(page: pdfium.PdfPage, annotation: pdfium_c.FPDF_ANNOTATION) -> Iterator[pdfium.PdfObject]:
    """What an annotation draws. Viewers store a pasted picture or a signature this way."""
    for index in range(pdfium_c.FPDFAnnot_GetObjectCount(annotation)):
        drawn = pdfium.PdfObject(pdfium_c.FPDFAnnot_GetObject(annotation, index), page=page, pdf=page.pdf)
        yield drawn
        if drawn.type == pdfium_c.FPDF_PAGEOBJ_FORM:
            yield from page.get_objects(max_depth=DEEPEST_FORM, form=drawn)


def _open_attachment(attachment: pdfium.PdfAttachment) -> Stream:
    with _PDFIUM:
        return io.BytesIO(attachment.get_data())


def _open_image(image: pdfium.PdfImage) -> Stream:
    """Gives a JPEG byte for byte, so that it hashes like its original, and any other picture as a PPM file."""
    with _PDFIUM:
        check_pixels(image.get_px_size())
        if image.get_filters(skip_simple=True) == ["DCTDecode"]:
            data = bytes(image.get_data(decode_simple=True))
            if jpeg.read_header(data).channels < 4:  # only the PDF says whether CMYK is stored inverted
                return io.BytesIO(data)
        drawn = _draw(image)
    file = io.BytesIO()
    flat = flatten(drawn)
    red, green, blue = flat.split()
    (red if red == green == blue else flat).save(file, "PPM")  # a third of the bytes, for a scanned page
    file.seek(0)
    return file


def _draw(image: pdfium.PdfImage) -> Image.Image:
    """Draws pixel for pixel with its mask, flipped and turned as the page shows it."""
    shown, form = image.get_matrix(), image.container
    while form:
        shown, form = shown.multiply(form.get_matrix()), form.container
    a, b, c, d, _, _ = shown.rotate(image.page.get_rotation()).get()
    width, height = image.get_px_size()
    if abs(a * d) >= abs(b * c):
        image.set_matrix(pdfium.PdfMatrix(copysign(width, a), 0, 0, copysign(height, d)))
    else:
        image.set_matrix(pdfium.PdfMatrix(0, copysign(width, b), copysign(height, c), 0))
    try:
        bitmap = image.get_bitmap(render=True, scale_to_original=False)
    except pdfium.PdfiumError:
        raise ValueError("the picture cannot be decoded") from None
    drawn: Image.Image = bitmap.to_pil().copy()
    bitmap.warn_on_close = False  # nothing refers to its memory any more
    bitmap.close()
    if not drawn.getbbox():
        raise UnreadableError("a picture that is damaged, or masked out entirely")
    return drawn
