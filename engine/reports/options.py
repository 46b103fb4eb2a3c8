"""What an examiner chooses when exporting."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum


class Scope(StrEnum):
    """Which matches a report holds."""

    ALL = "all"
    VERIFIED = "verified"
    CONFIRMED = "confirmed"
    SELECTION = "selection"


class Pictures(StrEnum):
    """How a report shows pictures."""

    INCLUDE = "include"
    BLUR = "blur"
    OMIT = "omit"


@dataclass(frozen=True)
class ReportOptions:
    scope: Scope = Scope.VERIFIED
    pictures: Pictures = Pictures.INCLUDE
    selection: Collection[tuple[int, int]] = ()  # search id and picture id, for Scope.SELECTION


class HashFormat(StrEnum):
    """The formats in which a case's hashes can be exported."""

    MD5SUM = "md5sum"
    SHA1SUM = "sha1sum"
    SHA256SUM = "sha256sum"
    HASHDEEP = "hashdeep"
    PDQ = "pdq"
