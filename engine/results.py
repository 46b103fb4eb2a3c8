"""What a case hands back. Everything here is frozen, and safe to pass between threads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from tiepoint.engine.arrays import Box, Size
from tiepoint.engine.proof import Proof, Region, Relation
from tiepoint.engine.tuning import Profile, Tuning


@dataclass(frozen=True)
class Details:
    """What the examiner says about a case, and how the case was made."""

    number: str
    title: str
    examiner: str
    created: datetime
    profile: Profile
    codebook_hash: str
    format_version: int


@dataclass(frozen=True)
class Progress:
    """How far a long job has come."""

    activity: str  # such as "Reading pictures"
    done: int
    total: int | None  # None while it is still being counted
    seconds_left: float | None = None


OnProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class Source:
    """A folder of evidence. `files` = `indexed` + `unread`."""

    id: int
    name: str
    path: Path
    files: int
    indexed: int
    waiting: int  # those of the unread files that indexing has not reached yet
    pictures: int  # distinct ones
    scanned: datetime | None  # when the last scan ended; None if it has not
    available: bool  # False while the drive is unplugged

    @property
    def unread(self) -> int:
        return self.files - self.indexed


@dataclass(frozen=True)
class Status:
    """The account of a case's files. `files` = `indexed` + `unread`."""

    files: int
    indexed: int  # files that gave at least one picture
    waiting: int  # those of the unread files that indexing has not reached yet
    pictures: int  # distinct ones
    unread_parts: int  # members of indexed containers that could not be read

    @property
    def unread(self) -> int:
        return self.files - self.indexed


@dataclass(frozen=True)
class UnreadFile:
    """A file, or a part of one, that gave no picture."""

    source_id: int
    path: Path
    member: str  # empty for the file as a whole
    reason: str


@dataclass(frozen=True)
class EvidenceFile:
    """A file as it was when it was indexed. One that is neither a picture nor a container has no hashes."""

    source_id: int
    path: Path
    n_bytes: int
    modified_ns: int
    md5: str | None
    sha1: str | None
    sha256: str | None


@dataclass(frozen=True)
class Location:
    """One place where a picture lies. Sizes, times and the hash are those of the file, which may be a container."""

    source_id: int
    path: Path
    member: str  # such as "page 3/image 2"; empty when the file is the picture
    n_bytes: int
    modified_ns: int
    file_sha256: str


@dataclass(frozen=True)
class Picture:
    """Content, wherever it lies. `sha256` and `frame` identify it in any case; `id` does so in this one."""

    id: int
    md5: str
    sha1: str
    sha256: str
    frame: int
    format: str
    size: Size  # upright, at full size
    truncated: bool
    locations: tuple[Location, ...]  # by path; empty once the picture has left the case

    @property
    def identity(self) -> str:
        return f"{self.sha256}:{self.frame}"


@dataclass(frozen=True)
class QueryPicture:
    """The picture that was searched for."""

    name: str  # the path as it was given, or the name that came with the bytes
    member: str
    md5: str
    sha1: str
    sha256: str
    frame: int
    format: str
    size: Size
    truncated: bool = False

    @property
    def identity(self) -> str:
        return f"{self.sha256}:{self.frame}"


@dataclass(frozen=True)
class QueryFile:
    """The bytes that a case keeps for a query, and the query's place in them."""

    data: bytes
    sha256: str
    member: str = ""
    frame: int = 0


class Mark(StrEnum):
    """The examiner's opinion of a match, which never changes the machine's relation."""

    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    UNSURE = "unsure"


@dataclass(frozen=True)
class Review:
    mark: Mark | None = None
    note: str = ""


@dataclass(frozen=True, eq=False)
class Match:
    """One picture of the case, with all its locations, as an answer to a query."""

    picture: Picture
    proof: Proof
    score: float  # comparable between queries
    cues: Mapping[str, float] = field(default_factory=dict)  # keys of `tuning.CUE_TITLES`
    review: Review = Review()

    @property
    def relation(self) -> Relation:
        return self.proof.relation

    @property
    def verified(self) -> bool:
        return self.proof.relation.verified


@dataclass(frozen=True)
class Coverage:
    """How much of the case a search saw."""

    pictures: int
    files: int
    waiting: int  # files that were listed but not yet read

    @property
    def share(self) -> float:
        return 1 - self.waiting / self.files if self.files else 1.0


class Outcome(StrEnum):
    """The answer of a search in a word."""

    FOUND = "found"
    NO_COPY = "no_copy"
    TOO_LITTLE_DETAIL = "too_little_detail"
    LIKENESS_ONLY = "likeness_only"  # one paper's ranking, which cannot say that there is no copy


@dataclass(frozen=True, eq=False)
class SearchSummary:
    """A search without its matches."""

    id: int  # 0 when it is not stored: in a case opened read-only, or from `compare`
    query: QueryPicture
    region: Box | None
    tuning: Tuning
    top: int
    created: datetime
    coverage: Coverage
    outcome: Outcome
    n_verified: int  # pictures, not locations

    @property
    def identity(self) -> str:
        """That of the query."""
        return self.query.identity


@dataclass(frozen=True, eq=False)
class Search(SearchSummary):
    matches: tuple[Match, ...]  # best first


Subject = Picture | SearchSummary  # a picture of the case, or the query of a search


@dataclass(frozen=True)
class UnreadQuery:
    """A query, or a part of one, that could not be searched for."""

    name: str
    member: str
    reason: str


@dataclass(frozen=True)
class Member:
    """A picture in its group."""

    picture: Picture
    relation: Relation  # how it is tied to the group
    crop_of: tuple[int, ...] = ()  # ids of the members that it is a crop of


@dataclass(frozen=True)
class Group:
    """A family of copies. The largest and most complete version comes first, which need not be the original."""

    members: tuple[Member, ...]


@dataclass(frozen=True, eq=False)
class Clones:
    """The regions that one picture repeats. The query and match sides of each are its two places."""

    picture: QueryPicture
    regions: tuple[Region, ...]
    subject: Subject | None = None  # what to ask the case for its thumbnail or pixels; None without a case
