"""Reads every picture in a file, however deeply it lies, and accounts for whatever cannot be read."""

import io
import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence import formats, limits, reasons
from tiepoint.engine.evidence.items import Hashes, Item, Known, Picture, Unread
from tiepoint.engine.evidence.names import MemberNames, joined
from tiepoint.engine.evidence.novelty import RecentFrames, is_blank
from tiepoint.engine.evidence.parts import Frame, Member, Part, Section, Stream

Source = str | os.PathLike[str] | bytes
Finding = Picture | Known | Unread

HELD_FILE_BYTES = 32 << 20  # a smaller file is read from the drive once, for both hashing and decoding
HELD_MEMBER_BYTES = 256 << 20  # a larger member is streamed, and unpacked anew at each step backwards
CHUNK_BYTES = 1 << 20


def read(source: Source, *, pixels: int | None = None, skip: Callable[[str], bool] | None = None) -> Iterator[Item]:
    """Yields the file's `Hashes`, then each picture in it and each part that could not be read.

    A file that is refused from its first bytes is not hashed. Every file yields at least one `Picture`,
    `Known` or `Unread`, and nothing is raised.

    Args:
        source: A path, or the bytes of a file.
        pixels: Pictures may be reduced, as far as is cheap, to about this many pixels.
        skip: Says of a single picture's SHA-256 whether to yield `Known` instead of decoding it.
    """
    return _read(source, pixels, skip, wanted=None)


def load(source: Source, member: str = "", frame: int = 0, pixels: int | None = None) -> Picture:
    """Decodes the picture that `read` gave this member and frame, or with no member the first picture.

    Raises:
        UnreadableError: It cannot be read, or is not there.
    """
    reason = f"holds no picture at {member}"
    for item in _read(source, pixels, None, wanted=member or None):
        if isinstance(item, Picture) and (not member or (item.member, item.frame) == (member, frame)):
            return item
        if isinstance(item, Unread) and (not member or _leads_to(item.member, member)):
            reason = item.reason
    raise UnreadableError(reason)


def _read(source: Source, pixels: int | None, skip: Callable[[str], bool] | None, wanted: str | None) -> Iterator[Item]:
    try:
        with _open(source) as file:
            size = file.seek(0, io.SEEK_END)
            file.seek(0)
            format = _identify(file.read(formats.HEAD_BYTES), size)
            file.seek(0)
            stream = io.BytesIO(file.read(size)) if size <= HELD_FILE_BYTES else file
            hashes = _hash(stream)
            yield hashes
            yield from _Reader(pixels, skip, wanted, limits.Budget(size)).file("", stream, format, hashes, depth=0)
    except Exception as error:
        yield Unread("", reasons.reason_for(error, "file"))


def _open(source: Source) -> Stream:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    path = Path(source)
    if not stat.S_ISREG(path.stat().st_mode):  # opening a pipe would wait for ever
        raise UnreadableError(reasons.NOT_A_FILE)
    return path.open("rb")


def _identify(head: bytes, size: int) -> str:
    """Tells the format, or refuses the file before the rest of it is read."""
    format = formats.sniff(head)
    if not format:
        raise UnreadableError(reasons.NOT_A_PICTURE if head else reasons.EMPTY)
    formats.check_readable(format)
    if size > limits.MOST_BYTES and format not in formats.STREAMED:
        raise UnreadableError(limits.TOO_MANY_BYTES)
    return format


def _hash(stream: Stream) -> Hashes:
    hashes = Hashes.of(iter(partial(stream.read, CHUNK_BYTES), b""))
    stream.seek(0)
    return hashes


def _leads_to(name: str, member: str) -> bool:
    return not name or f"{member}/".startswith(f"{name}/")


@dataclass(frozen=True)
class _Reader:
    """One descent through one file. A failure costs the part in which it happens, and no more."""

    pixels: int | None
    skip: Callable[[str], bool] | None
    wanted: str | None  # the only member to decode
    budget: limits.Budget

    def file(self, name: str, stream: Stream, format: str, hashes: Hashes | None, depth: int) -> Iterator[Finding]:
        """Reads a file or a member. If it gives no picture, its last finding says why under its own name."""
        parts = formats.parts_of(stream, format)
        if format not in formats.CONTAINERS:
            findings = self._frames(name, parts, format, hashes or _hash(stream))
        elif depth < limits.MOST_NESTING:
            findings = self._members(name, parts, format, depth + 1)
        else:
            raise UnreadableError(limits.TOO_DEEP)
        accounted, trouble = False, None
        for finding in findings:
            if not isinstance(finding, Unread) or finding.member == name:
                accounted = True
            elif not trouble and finding.reason not in reasons.HARMLESS:
                trouble = f"{finding.member.removeprefix(name).lstrip('/')}: {finding.reason}"
            yield finding
        if not accounted and not self.wanted:
            yield Unread(name, trouble or reasons.NO_PICTURES)

    def _chosen(self, parent: str, parts: Iterator[Part], format: str) -> Iterator[tuple[str, Part] | Unread]:
        """Names each part, passes over those not wanted, and reports a listing that breaks off."""
        names = MemberNames()
        try:
            for part in parts:
                self.budget.spend_part()
                name = joined(parent, names.unique(part.name))
                if not self.wanted or _leads_to(name, self.wanted):
                    yield name, part
        except Exception as error:
            yield Unread(parent, reasons.reason_for(error, format))

    def _members(self, parent: str, parts: Iterator[Part], format: str, depth: int) -> Iterator[Finding]:
        for chosen in self._chosen(parent, parts, format):
            match chosen:
                case Unread():
                    yield chosen
                case name, Section() as section:
                    yield from self._members(name, section.members(), format, depth)
                case name, Member() as member:
                    yield from self._member(name, member, format, depth)

    def _member(self, name: str, member: Member, container_format: str, depth: int) -> Iterator[Finding]:
        try:
            self.budget.spend_bytes(member.size)
            with member.open() as packed:
                head = packed.read(formats.HEAD_BYTES)
                format = _identify(head, member.size)
                stream = io.BytesIO(head + packed.read()) if member.size <= HELD_MEMBER_BYTES else packed
                stream.seek(0)
                yield from self.file(name, stream, format, None, depth)
        except Exception as error:
            reason = reasons.reason_for(error, container_format)
            if not (member.structural and reason in reasons.HARMLESS):
                yield Unread(name, reason)

    def _frames(self, parent: str, parts: Iterator[Part], format: str, hashes: Hashes) -> Iterator[Finding]:
        """Leaves out repeated frames, and blank ones unless the file has nothing else."""
        recent, first_blank, found = RecentFrames(), None, False
        for chosen in self._chosen(parent, parts, format):
            match chosen:
                case Unread():
                    yield chosen
                case name, Frame() as frame:
                    finding = self._frame(name, frame, format, hashes)
                    if not (frame.name and isinstance(finding, Picture)):
                        yield finding
                    elif is_blank(finding.rgb):
                        first_blank = first_blank or finding
                    elif not frame.moving or recent.admit(finding.rgb):
                        found = True
                        yield finding
        if first_blank and not found:
            yield first_blank

    def _frame(self, name: str, frame: Frame, format: str, hashes: Hashes) -> Finding:
        if not frame.name and self.skip and self.skip(hashes.sha256):
            return Known(name, hashes)
        try:
            found = frame.decode(self.pixels)
        except Exception as error:
            return Unread(name, reasons.reason_for(error, format))
        return Picture(name, frame.number, hashes, found.format, found.size, found.truncated, found.rgb, found.exif)
