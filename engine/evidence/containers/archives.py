"""ZIP, which includes Office and OpenDocument files, and TAR, plain or compressed."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any, Self, cast

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence import limits, reasons
from tiepoint.engine.evidence.containers.salvage import ENCRYPTED_FLAG, salvaged_members
from tiepoint.engine.evidence.formats import HEAD_BYTES, sniff
from tiepoint.engine.evidence.parts import Member, Stream

_DECOMPRESSORS: dict[str, Callable[[Stream], Any]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_OFFICE_INDEX = "[Content_Types].xml"
_OPEN_DOCUMENT_INDEX = "META-INF/manifest.xml"


def members(stream: Stream, format: str) -> Iterator[Member]:
    if format == "ZIP":
        return _zip_members(stream)
    return _tar_members(stream) if format == "TAR" else _compressed_members(stream, format)


def _zip_members(stream: Stream) -> Iterator[Member]:
    try:
        archive = zipfile.ZipFile(stream)
    except zipfile.BadZipFile:
        return salvaged_members(stream)
    entries = sorted(archive.infolist(), key=attrgetter("header_offset"))  # so that reading only moves forward
    if entries and entries[0].header_offset > len(b"PK00"):  # the index is that of a ZIP inside this one
        return salvaged_members(stream)
    names = set(archive.namelist())
    if _OPEN_DOCUMENT_INDEX in names:
        with archive.open(_OPEN_DOCUMENT_INDEX) as manifest:
            if b":encryption-data" in manifest.read(limits.FREE_EXPANSION):
                raise UnreadableError(reasons.ENCRYPTED)
    is_document = _OFFICE_INDEX in names or _OPEN_DOCUMENT_INDEX in names
    return (
        Member(entry.filename, entry.file_size, partial(_open_zipped, archive, entry), structural=is_document)
        for entry in entries
        if entry.file_size or not entry.filename.endswith("/")
    )


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Stream:
    if entry.flag_bits & ENCRYPTED_FLAG:
        raise UnreadableError(reasons.ENCRYPTED)
    try:
        return archive.open(entry)
    except NotImplementedError:
        raise UnreadableError("packed by a rare method: unpack the archive and add the folder") from None


def _tar_members(stream: Stream) -> Iterator[Member]:
    damage: list[int] = []

    class WatchedEntry(tarfile.TarInfo):
        """Notes the first bad header, which `tarfile` passes over in silence."""

        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
            try:
                return super().fromtarfile(archive)
            except (tarfile.InvalidHeaderError, tarfile.TruncatedHeaderError):  # type: ignore[attr-defined]
                if not damage:
                    damage.append(archive.offset)
                raise

    archive = tarfile.TarFile(fileobj=stream, tarinfo=WatchedEntry, ignore_zeros=True, encoding="utf-8")
    while entry := archive.next():
        archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every entry
        if not entry.isdir():
            yield Member(entry.name.removeprefix("./"), entry.size, partial(_open_tarred, archive, entry))
    if damage:
        raise ValueError(f"the entry at byte {damage[0]:,} cannot be read")


def _open_tarred(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> Stream:
    if entry.issym() or entry.islnk():
        raise UnreadableError(reasons.link_reason(entry.linkname))
    if stream := archive.extractfile(entry):
        return stream
    raise UnreadableError(reasons.NOT_A_FILE)


def _compressed_members(stream: Stream, format: str) -> Iterator[Member]:
    most_bytes = limits.most_unpacked(stream.seek(0, io.SEEK_END))
    stream.seek(0)
    content = _Bounded(_DECOMPRESSORS[format](stream), most_bytes)
    inner_format = sniff(content.read(HEAD_BYTES))
    content.seek(0)
    if inner_format == "TAR":
        yield from _tar_members(cast(Stream, content))
    elif inner_format:
        size = content.seek(0, io.SEEK_END)
        content.seek(0)
        yield Member("content", size, lambda: cast(Stream, content))


class _Bounded(io.BufferedIOBase):
    """A decompressed stream that refuses to pass a given length. Such streams do not declare theirs."""

    def __init__(self, stream: Stream, most_bytes: int) -> None:
        self._stream, self._most_bytes = stream, most_bytes

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._stream.tell()

    def read(self, size: int | None = -1) -> bytes:
        room = self._most_bytes + 1 - self.tell()
        data = self._stream.read(room if size is None or size < 0 else min(size, room))
        self._checked(self.tell())
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            offset += self._checked(self._stream.seek(self._most_bytes + 1))  # stops short at the end
        elif whence == io.SEEK_CUR:
            offset += self.tell()
        return self._stream.seek(self._checked(offset))

    def _checked(self, position: int) -> int:
        if position > self._most_bytes:
            raise UnreadableError(limits.TOO_EXPANSIVE)
        return position
