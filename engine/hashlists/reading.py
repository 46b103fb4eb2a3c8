"""Tell a hash list's format from its content, and stream its entries."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

import ijson

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.hashlists.entries import Entry, Kind, kind_named, read_entry, squeezed

_OPENING_LINES = 1000  # ample for any title and heading, and for a sample of the values
_BEYOND_CHANCE = 3  # values with half of their bits set

# Looser than a hash, so that a mistyped first entry is refused and not passed over as a title.
_HASH_LIKE = re.compile(r"(?=[a-z]*\d)[0-9a-z]{28,}|[a-f]{28,}", re.IGNORECASE)
_UNTAGGED = re.compile(r"(?P<escaped>\\)?(?P<value>\w+)(?: +\*?(?P<name>[^\s,;|].*))?")
_TAGGED = re.compile(r"(?P<escaped>\\)?(?P<kind>[\w-]+) ?\((?P<name>.*)\) ?= ?(?P<value>\w+)")
_PDQ_SIGNAL = re.compile(r"(?P<kind>pdq)\s+(?P<value>\w+)(?:\s+(?P<name>.*))?", re.IGNORECASE)
_PDQ_DETAILED = re.compile(r"hash=(?P<value>\w+),.*filename=(?P<name>.*)", re.IGNORECASE)
_ESCAPES = {"n": "\n", "r": "\r"}

_ANY_HASH_HEADING = re.compile("(?:file)?(?:hash|checksum|digest)(?:value)?")
_LABEL_HEADING = re.compile("(?:file|full|item)?(?:name|path)|file|label|description|comment|category")


def read_list(file: BinaryIO) -> tuple[str, Iterator[Entry]]:
    """The name of the list's format, and its entries. The first bad line raises UnreadableError."""
    head = file.read(4096)
    file.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
    if b"\0" in head:
        raise UnreadableError("It is not UTF-8 text. Save it as text or CSV in UTF-8, not as UTF-16 or a workbook.")
    if re.match(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"', head):
        return "Project VIC", _project_vic(file)

    text = io.TextIOWrapper(file, encoding="utf-8", errors="replace")
    opening = list(islice(text, _OPENING_LINES))
    lines = chain(opening, text)
    start = next((n for n, line in enumerate(opening) if _HASH_LIKE.search(line) and not _is_remark(line)), None)
    if start is None:
        raise UnreadableError("It holds no MD5, SHA-1, SHA-256 or PDQ hash.")
    if any(line.lstrip().startswith("%%%%") for line in opening[:start]):
        return "hashdeep", _hashdeep(lines)
    unnamed = Kind.PDQ if _holds_pdq(opening[:start], opening[start:]) else None
    if (first := _parse_line(opening[start])) and _HASH_LIKE.fullmatch(first["value"]):
        return "PDQ list" if unnamed else "checksum list", _one_a_line(lines, start, unnamed)
    return "PDQ list" if unnamed else "CSV", _table(opening[: start + 1], lines, unnamed)


def _is_remark(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _holds_pdq(heading: list[str], lines: list[str]) -> bool:
    """PDQ and SHA-256 are equally long. But PDQ sets exactly half of its bits, as only one SHA-256 in twenty does."""
    values = {found[0] for line in lines if (found := _HASH_LIKE.search(line))}
    balanced = sum(bool(re.fullmatch("[0-9a-fA-F]{64}", text)) and int(text, 16).bit_count() == 128 for text in values)
    says_sha256 = re.search(r"sha-?256|\w{64} [ *]", "".join(heading + lines[:1]), re.IGNORECASE)
    return balanced > len(values) / 2 and (balanced >= _BEYOND_CHANCE or not says_sha256)


def _parse_line(line: str) -> dict[str, str] | None:
    for form in (_TAGGED, _PDQ_SIGNAL, _PDQ_DETAILED, _UNTAGGED):
        if found := form.fullmatch(line.strip()):
            return found.groupdict(default="")
    return None


def _one_a_line(lines: Iterable[str], start: int, unnamed: Kind | None) -> Iterator[Entry]:
    """md5sum and its kin, plain or with --tag; bare hashes; and the output of the PDQ tools."""
    for number, line in islice(enumerate(lines, 1), start, None):
        if _is_remark(line):
            continue
        parts = _parse_line(line) or {"value": line.strip(), "name": ""}
        name = parts["name"]
        if parts.get("escaped"):
            name = re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), name)
        if (tag := parts.get("kind")) and not kind_named(tag):
            raise UnreadableError(f"Line {number}: {tag} hashes cannot be looked up, only MD5, SHA-1 and SHA-256.")
        yield read_entry(f"Line {number}", [(kind_named(tag) if tag else unnamed, parts["value"])], name)


def _hashdeep(lines: Iterable[str]) -> Iterator[Entry]:
    """Version 1.0 of the format: nothing is quoted, and surplus commas belong to the file name."""
    kinds: list[Kind | None] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("%%%%"):
            kinds = [kind_named(column) for column in line.split(",")]
        elif kinds and not _is_remark(line):
            cells = line.split(",", len(kinds) - 1)
            if not any(kinds):
                raise UnreadableError(f"Line {number}: the header above it names no md5, sha1 or sha256 column.")
            if len(cells) < len(kinds):
                raise UnreadableError(f"Line {number}: it has {len(cells)} of the header's {len(kinds)} columns.")
            values = [(kind, cell) for kind, cell in zip(kinds, cells, strict=True) if kind]
            yield read_entry(f"Line {number}", values, cells[-1])


def _table(opening: list[str], lines: Iterable[str], unnamed: Kind | None) -> Iterator[Entry]:
    """Delimited text. `opening` ends with the first line that holds a hash."""

    def split(line: str, delimiter: str) -> list[str]:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]

    def hash_places(cells: list[str]) -> list[int]:
        return [place for place, cell in enumerate(cells) if _HASH_LIKE.fullmatch(cell)]

    delimiter = max(",;\t|", key=lambda delimiter: len(hash_places(split(opening[-1], delimiter))))
    *above, first = (split(line, delimiter) for line in opening)
    start = next((n + 1 for n in reversed(range(len(above))) if _hash_columns(above[n], unnamed)), len(above))
    heading = above[start - 1] if above else []
    columns = _hash_columns(heading, unnamed) or dict.fromkeys(hash_places(first), unnamed)
    if not columns:
        raise UnreadableError(f"Line {len(opening)}: {opening[-1].strip()[:80]!r} has no column of hashes.")
    last_filled = max(n for n, cell in enumerate(first) if cell)
    label = next((n for n, name in enumerate(heading) if _LABEL_HEADING.fullmatch(squeezed(name))), last_filled)

    rows = csv.reader(islice(lines, start, None), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            holds_hash = bool(hash_places(cells))
            if not any(cells) or cells == heading or (cells[0].startswith("#") and not holds_hash):
                continue
            place = f"Line {start + rows.line_num}"
            by_place = dict(enumerate(cells))
            if values := [(kind, by_place[n]) for n, kind in columns.items() if by_place.get(n)]:
                yield read_entry(place, values, "" if label in columns else by_place.get(label, ""))
            elif holds_hash or len(cells) <= min(columns):  # otherwise a row with nothing to hash, such as a folder's
                raise UnreadableError(f"{place}: column {min(columns) + 1} holds no hash.")
    except csv.Error as error:
        raise UnreadableError(f"Line {start + rows.line_num}: {error}.") from error


def _hash_columns(heading: list[str], unnamed: Kind | None) -> dict[int, Kind | None]:
    named: dict[int, Kind | None] = {n: kind for n, name in enumerate(heading) if (kind := kind_named(name))}
    return named or {n: unnamed for n, name in enumerate(heading) if _ANY_HASH_HEADING.fullmatch(squeezed(name))}


def _project_vic(file: BinaryIO) -> Iterator[Entry]:
    """Data models 1.3 and 2.0. A hash set lists its media under `value`; a case export, under each case there."""
    start = file.tell()
    try:
        keys = ((prefix, key) for prefix, event, key in ijson.parse(file) if event == "map_key")
        media = next((prefix for prefix, key in keys if prefix.endswith("item") and kind_named(key)), None)
        if media is None:
            raise UnreadableError("It is JSON, but holds no Project VIC media record with an MD5 or SHA1.")
        file.seek(start)
        # A record's files and EXIF repeat its MD5, and may come before it.
        media = re.sub(r"\.(MediaFiles|Exifs)\.item$", "", media)
        for number, record in enumerate(ijson.items(file, media), 1):
            yield _media_entry(f"Media record {number}", record)
    except ijson.JSONError as error:
        raise UnreadableError(f"It is not whole JSON: {str(error).splitlines()[0]}") from error


def _media_entry(place: str, record: Any) -> Entry:
    try:
        others = {other["HashName"]: other["HashValue"] for other in record.get("AlternativeHashes") or ()}
    except (AttributeError, KeyError, TypeError) as error:
        raise UnreadableError(f"{place}: it is not laid out as Project VIC media.") from error
    values = [(kind, str(value)) for name, value in (others | record).items() if value and (kind := kind_named(name))]
    if not values:
        raise UnreadableError(f"{place}: it has no MD5, SHA1 or SHA256.")
    label = ", ".join(f"{key} {record[key]}" for key in ("Category", "MediaID") if record.get(key) is not None)
    return read_entry(place, values, label)
