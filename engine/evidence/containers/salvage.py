"""Recovers the members of a ZIP that has lost its index, as a carved or half-copied one has."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence import limits
from tiepoint.engine.evidence.parts import Member, Stream

ENCRYPTED_FLAG = 1

_UTF8_FLAG = 0x800
_SIGNATURE = b"PK\x03\x04"
_HEADER = struct.Struct("<6xHH8xI4xHH")  # flags, method, packed size, lengths of the name and the extra field
_LONGEST_TRAILER = 24  # the checksum and sizes that a streaming writer puts after a member
_CHUNK_BYTES = 1 << 16


def salvaged_members(stream: Stream) -> Iterator[Member]:
    """Follows the headers in front of the members, as far as they lead."""
    room = limits.most_unpacked(stream.seek(0, io.SEEK_END))
    stream.seek(0)
    while header := _next_header(stream):
        flags, method, packed_size, name_length, extra_length = header
        name = stream.read(name_length).decode("utf-8" if flags & _UTF8_FLAG else "cp437", "replace")
        stream.read(extra_length)
        if flags & ENCRYPTED_FLAG or method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            break
        most_bytes = min(room, limits.MOST_BYTES)
        content = _inflate(stream, most_bytes) if method else stream.read(min(packed_size, most_bytes + 1))
        if len(content) > most_bytes:
            raise UnreadableError(limits.TOO_EXPANSIVE if len(content) > room else limits.TOO_MANY_BYTES)
        room -= len(content)
        if not name.endswith("/"):
            yield Member(name, len(content), partial(io.BytesIO, content))
    raise UnreadableError(f"ZIP that is cut short or damaged: nothing after byte {stream.tell():,} could be read")


def _next_header(stream: Stream) -> tuple[int, ...] | None:
    start = stream.tell()
    ahead = stream.read(_LONGEST_TRAILER + _HEADER.size)
    offset = ahead.find(_SIGNATURE)
    if offset < 0 or offset + _HEADER.size > len(ahead):
        stream.seek(start)
        return None
    stream.seek(start + offset + _HEADER.size)
    return _HEADER.unpack_from(ahead, offset)


def _inflate(stream: Stream, most_bytes: int) -> bytes:
    """Unpacks up to the end of the member, which the data marks itself, or to one byte past `most_bytes`."""
    inflater, content = zlib.decompressobj(-zlib.MAX_WBITS), io.BytesIO()
    while not inflater.eof and content.tell() <= most_bytes and (chunk := stream.read(_CHUNK_BYTES)):
        content.write(inflater.decompress(chunk, most_bytes + 1 - content.tell()))
    stream.seek(-len(inflater.unused_data), io.SEEK_CUR)
    return content.getvalue()
