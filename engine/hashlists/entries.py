"""One entry of a hash list, whatever the format that it came in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from tiepoint.engine.errors import UnreadableError


class Kind(StrEnum):
    """The hashes that a list may hold. The exact ones come strongest first."""

    SHA256 = "sha256"
    SHA1 = "sha1"
    MD5 = "md5"
    PDQ = "pdq"


_DIGITS = {Kind.SHA256: 64, Kind.SHA1: 40, Kind.MD5: 32, Kind.PDQ: 64}
_HEXADECIMAL = re.compile("(?:0x)?([0-9a-f]+)", re.IGNORECASE)
_KIND_NAME = re.compile("(?:file|hash)?(sha256|sha1|md5|pdq)(?:hash|sum|checksum|digest|hex)?(?:value)?")


@dataclass(frozen=True, slots=True)
class Entry:
    digests: dict[Kind, bytes]
    label: str


def read_entry(place: str, values: Iterable[tuple[Kind | None, str]], label: str) -> Entry:
    """Check each value against its kind, or against its length where the list names no kind."""
    digests = {}
    for named, value in values:
        found = _HEXADECIMAL.fullmatch(value.strip())
        digits = found[1] if found else ""
        kind = next((kind for kind in ([named] if named else Kind) if _DIGITS[kind] == len(digits)), None)
        if kind is None:
            wanted = f"{_DIGITS[named]} for {named.name}" if named else "32 for MD5, 40 for SHA1, 64 for SHA256 or PDQ"
            raise UnreadableError(f"{place}: {value[:80]!r} is not a hash (hexadecimal digits: {wanted}).")
        digests[kind] = bytes.fromhex(digits)
    return Entry(digests, label.strip())


@cache
def kind_named(name: str) -> Kind | None:
    """The kind that a heading such as "SHA-1 Hash" stands for."""
    found = _KIND_NAME.fullmatch(squeezed(name))
    return Kind(found[1]) if found else None


def squeezed(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
