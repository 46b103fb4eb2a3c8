"""Turns what a user hands over, be it files, folders, bytes or pictures of the case, into pictures to search for."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from tiepoint.engine import decoding
from tiepoint.engine.arrays import Box, Pixels, Size
from tiepoint.engine.errors import SettingError, UnreadableError
from tiepoint.engine.evidence import items, reasons
from tiepoint.engine.evidence.walk import walk
from tiepoint.engine.jobs import in_order
from tiepoint.engine.results import Picture, QueryFile, QueryPicture, UnreadQuery
from tiepoint.engine.text import placed
from tiepoint.engine.workers import Workers, patience

MOST_QUERY_BYTES = 500_000_000  # a query is kept in the catalog, where a value may have twice as many
LEAST_REGION_SIDE = 8  # pixels
UNNAMED = "Pasted picture"


@dataclass(frozen=True, eq=False)
class OpenQuery:
    picture: QueryPicture
    file: QueryFile
    rgb: Pixels


def open_files(
    workers: Workers, given: Iterable[str | Path | bytes], name: str, pixels: int | None, jobs: int = 1
) -> Iterator[OpenQuery | UnreadQuery]:
    """Every picture in these files and folders, in order."""

    def begin(file: str | bytes | UnreadQuery) -> Iterable[OpenQuery | UnreadQuery]:
        if isinstance(file, UnreadQuery):
            return [file]
        opened = _open_file(workers, file, name or (UNNAMED if isinstance(file, bytes) else file), pixels)
        return chain(list(islice(opened, 2)), opened)  # a lone picture is decoded ahead; a container waits its turn

    return chain.from_iterable(in_order(begin, _files(given), jobs))


def open_first(workers: Workers, given: str | Path | bytes, name: str, pixels: int | None) -> OpenQuery:
    """The first picture of a file. Raises `UnreadableError` if it has none."""
    file = given if isinstance(given, bytes) else os.fspath(given)
    opened = _open_file(workers, file, name or (UNNAMED if isinstance(file, bytes) else file), pixels)
    unread = []
    for query in chain(list(islice(opened, 2)), opened):  # reading to the end leaves the worker fit for reuse
        if isinstance(query, OpenQuery):
            return query
        unread.append(query)
    raise UnreadableError(f"{placed(unread[0].name, unread[0].member)} cannot be read: {unread[0].reason}.")


def from_case(workers: Workers, file: QueryFile, pixels: int | None) -> items.Picture:
    """The picture of a query whose bytes were kept."""
    return decoding.load(workers, file.data, file.member, file.frame, pixels, patience(len(file.data)))


def from_evidence(workers: Workers, picture: Picture, pixels: int | None) -> items.Picture | None:
    """A picture of the case from the first of its files that is there and unchanged."""
    for place in picture.locations:
        if os.path.isfile(place.path):  # noqa: PTH113 (pathlib's raises if a folder is shut)
            try:
                path, seconds = os.fspath(place.path), patience(place.n_bytes)
                loaded = decoding.load(workers, path, place.member, picture.frame, pixels, seconds)
            except UnreadableError:
                continue
            if loaded.hashes.sha256 == picture.sha256:
                return loaded
    return None


def as_query(picture: Picture) -> QueryPicture:
    name, member = (str(picture.locations[0].path), picture.locations[0].member) if picture.locations else ("", "")
    digests = picture.md5, picture.sha1, picture.sha256
    return QueryPicture(name, member, *digests, picture.frame, picture.format, picture.size, picture.truncated)


def keep_picture(workers: Workers, picture: Picture, thumbnail: bytes) -> tuple[QueryPicture, QueryFile]:
    """A picture of the case as a query: its file, a PNG rather than a whole container, or else its thumbnail."""
    query = as_query(picture)
    for place in picture.locations:
        if not place.member:
            try:
                file = _kept(_read_bytes(os.fspath(place.path)))
            except UnreadableError:
                continue
            if file.sha256 == picture.sha256:
                return query, file
    if loaded := from_evidence(workers, picture, None):
        return query, _kept(decoding.as_png(loaded))
    return replace(query, name=f"{query.name} (stored thumbnail)"), _kept(thumbnail)


def fitted(region: Box, size: Size) -> Box:
    """The part of a region that lies within the picture."""
    x, y, width, height = map(int, region)
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + width, size[0]), min(y + height, size[1])
    if min(right - left, bottom - top) < LEAST_REGION_SIDE:
        raise SettingError(
            f"The region {x},{y},{width},{height} must cover at least {LEAST_REGION_SIDE} × {LEAST_REGION_SIDE} "
            f"pixels of the picture, which has {size[0]} × {size[1]}."
        )
    return left, top, right - left, bottom - top


def _kept(data: bytes) -> QueryFile:
    return QueryFile(data, hashlib.sha256(data).hexdigest())


def _files(given: Iterable[str | Path | bytes]) -> Iterator[str | bytes | UnreadQuery]:
    for file in given:
        if isinstance(file, bytes) or not os.path.isdir(file):  # noqa: PTH112
            yield os.fspath(file)
        else:
            found = [UnreadQuery(entry.path, "", entry.reason) if entry.reason else entry.path for entry in walk(file)]
            yield from found or [UnreadQuery(os.fspath(file), "", "the folder holds no files")]


def _open_file(workers: Workers, file: str | bytes, name: str, pixels: int | None) -> Iterator[OpenQuery | UnreadQuery]:
    try:
        data = _read_bytes(file)
    except UnreadableError as error:
        yield UnreadQuery(name, "", str(error))
        return
    sha256 = ""
    for item in decoding.read(workers, data, pixels, patience(len(data))):
        match item:
            case items.Hashes():
                sha256 = item.sha256
            case items.Unread():
                yield UnreadQuery(name, item.member, item.reason)
            case items.Picture(member, frame, hashes, kind, size, truncated, rgb):
                picture = QueryPicture(
                    name, member, hashes.md5, hashes.sha1, hashes.sha256, frame, kind, size, truncated
                )
                yield OpenQuery(picture, QueryFile(data, sha256, member, frame), rgb)


def _read_bytes(file: str | bytes) -> bytes:
    try:
        if isinstance(file, str) and not stat.S_ISREG(Path(file).stat().st_mode):
            raise UnreadableError(reasons.NOT_A_FILE)
        if (len(file) if isinstance(file, bytes) else Path(file).stat().st_size) > MOST_QUERY_BYTES:
            raise UnreadableError(f"a query may have at most {MOST_QUERY_BYTES // 10**6} MB; index the file instead")
        return file if isinstance(file, bytes) else Path(file).read_bytes()
    except OSError as error:
        raise UnreadableError(reasons.system_reason(error)) from error
