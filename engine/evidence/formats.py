"""Tells a file's format from its first bytes, and finds the code that reads it."""

import re
from collections.abc import Iterator
from importlib.util import find_spec

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence import reasons
from tiepoint.engine.evidence.parts import Part, Stream

HEAD_BYTES = 4096

_REST_OF_LINE = rb"[^\r\n]*+(?>\r\n|\r|\n)"
_MAIL_FIELD = rb"(?i:from|to|date|subject|message-id|mime-version|received|return-path|delivered-to):"
_FIELD_LINE = rb"(?:[!-9;-~]+:|[ \t])" + _REST_OF_LINE
_BOM = rb"(?:\xef\xbb\xbf)?"

# The first that fits wins. A TAR starts with a file's name, which could pass for any signature.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "TAR": rb".{257}ustar(?:\x0000|  \0)",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "GIF": rb"GIF8[79]a",
    "WebP": rb"RIFF....WEBP",
    "BMP": rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "RAW": rb"II\*\0....CR\x02|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|\0MRM|II.{4}HEAPCCDR|....ftypcrx ",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,6}avi[fs])",
    "HEIC": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n",
    "JPEG 2000": rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  \r\n\x87\n",
    "PSD": rb"8BPS\0[\x01\x02]",
    "ICO": rb"\0\0\x01\0[\x01-\x40]\0...[\0\xff][\0\x01]\0",
    "PPM": rb"P[1-6]\s+(?:#[^\n]*\n\s*)*\d+\s+\d+\s",
    "ZIP": rb"PK\x03\x04|PK\x05\x06|PK(?:00|\x07\x08)PK\x03\x04",
    "gzip": rb"\x1f\x8b\x08",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\0",
    "MP4": rb"....ftyp(?!M4[ABP] )|\0...(?:moov|mdat|wide)",
    "Matroska": rb"\x1a\x45\xdf\xa3",
    "AVI": rb"RIFF....AVI ",
    "ASF": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
    "FLV": rb"FLV\x01",
    "MPEG": rb"\0\0\x01\xba",
    "MPEG-TS": rb"G[\0-\x5f].[\x10-\x3f].{184}(?:G.{187}){7}|....G[\0-\x5f].[\x10-\x3f].{184}(?:....G.{187}){7}",
    "Ogg": rb"OggS.{0,512}?\x80theora",
    "mailbox": _BOM + rb"From [^\n]*\n[!-9;-~]+:",
    "e-mail": _BOM + rb"\s*+(?:(?:%b)*?%b%b){2}" % (_FIELD_LINE, _MAIL_FIELD, _REST_OF_LINE),
    "7-Zip": rb"7z\xbc\xaf\x27\x1c",
    "RAR": rb"Rar!\x1a\x07",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "OLE": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "Outlook": rb"!BDN",
    "RTF": rb"\{\\rtf",
    "EMF": rb"\x01\0\0\0.{36} EMF",
    "WMF": rb"\xd7\xcd\xc6\x9a|[\x01\x02]\0\x09\0\0\x03",
    "SVG": _BOM + rb"\s*+(?:<[?!][^>]*+>\s*+)*+<svg\b",
    "PostScript": rb"%!PS|\xc5\xd0\xd3\xc6",
    "OpenEXR": rb"\x76\x2f\x31\x01",
    "JPEG XR": rb"II\xbc\x01",
    "DICOM": rb".{128}DICM",
    "PDF": rb".{0,1024}?%PDF-\d",
}
_NAMES = list(_SIGNATURES)
_ANY_SIGNATURE = re.compile(b"|".join(b"(%b)" % signature for signature in _SIGNATURES.values()), re.DOTALL)

# Formats that may hold pictures but are not read, and what to do about each.
_ADVICE = {
    **dict.fromkeys(["7-Zip", "RAR", "Zstandard"], "unpack it and add the folder"),
    **dict.fromkeys(["EMF", "WMF", "SVG", "PostScript", "RTF"], "convert it to PDF"),
    **dict.fromkeys(["OpenEXR", "JPEG XR", "DICOM"], "convert it to TIFF"),
    "OLE": "if it is an old or encrypted Office file, save it as DOCX, PPTX or XLSX; if a message, as .eml",
    "Outlook": "export its messages as .eml",
}
# FFmpeg is told the format, so that it never takes a file for a playlist and fetches what that names.
_DEMUXERS = {
    "MP4": "mov",
    "Matroska": "matroska",
    "AVI": "avi",
    "ASF": "asf",
    "FLV": "flv",
    "MPEG": "mpeg",
    "MPEG-TS": "mpegts",
    "Ogg": "ogg",
}
CONTAINERS = {"ZIP", "TAR", "gzip", "bzip2", "xz", "PDF", "e-mail", "mailbox"}
STREAMED = {"TIFF", "PNG", "BMP", "PPM", "PSD", *_DEMUXERS} | CONTAINERS - {"e-mail"}


def sniff(head: bytes) -> str | None:
    """Names the format of a file that starts with `head`."""
    found = _ANY_SIGNATURE.match(head)
    return _NAMES[found.lastindex - 1] if found and found.lastindex else None


def check_readable(format: str) -> None:
    if format in _ADVICE:
        raise UnreadableError(f"{format} files are not read: {_ADVICE[format]}")
    if format in _DEMUXERS and not find_spec("av"):
        raise UnreadableError(reasons.NEEDS_VIDEO)


def parts_of(stream: Stream, format: str) -> Iterator[Part]:
    """Lists a file's parts. Each library is imported only when a file needs it."""
    match format:
        case "JPEG":
            from tiepoint.engine.evidence.decoders import jpeg

            yield from jpeg.frames(stream)
        case "TIFF":
            from tiepoint.engine.evidence.decoders import tiff

            yield from tiff.frames(stream)
        case "RAW":
            from tiepoint.engine.evidence.decoders import raw

            yield from raw.frames(stream)
        case "JPEG XL":
            from tiepoint.engine.evidence.decoders import jpeg_xl

            yield from jpeg_xl.frames(stream)
        case "HEIC" | "AVIF":
            from tiepoint.engine.evidence.decoders import heif

            yield from heif.heic_frames(stream) if format == "HEIC" else heif.avif_frames(stream)
        case "PDF":
            from tiepoint.engine.evidence.containers import pdf

            yield from pdf.parts(stream)
        case "ZIP" | "TAR" | "gzip" | "bzip2" | "xz":
            from tiepoint.engine.evidence.containers import archives

            yield from archives.members(stream, format)
        case "e-mail" | "mailbox":
            from tiepoint.engine.evidence.containers import mail

            yield from mail.attachments(stream) if format == "e-mail" else mail.messages(stream)
        case _ if format in _DEMUXERS:
            from tiepoint.engine.evidence.decoders import video

            yield from video.key_frames(stream, format, _DEMUXERS[format])
        case _:
            from tiepoint.engine.evidence.decoders import common

            yield from common.frames(stream, format)
