"""One way to speak of a picture, whether it is a query or lies in the case."""

from pathlib import PurePath

from tiepoint.engine.results import Picture, QueryPicture, SearchSummary, Subject
from tiepoint.engine.text import placed, plain


def described(subject: Subject) -> Picture | QueryPicture:
    return subject if isinstance(subject, Picture) else subject.query


def same(one: Subject | None, other: Subject | None) -> bool:
    """The same search or picture of the case, even if it was read or ranked again."""
    if isinstance(one, SearchSummary) and isinstance(other, SearchSummary):
        return (one.id, one.query, one.region) == (other.id, other.query, other.region)
    return isinstance(one, Picture) and isinstance(other, Picture) and one.id == other.id


def places(subject: Subject) -> list[str]:
    if isinstance(subject, Picture):
        return [place(str(location.path), location.member) for location in subject.locations]
    return [place(subject.query.name, subject.query.member)]


def name_and_member(subject: Subject) -> tuple[str, str]:
    if not isinstance(subject, Picture):
        return plain(PurePath(subject.query.name).name), plain(subject.query.member)
    if not subject.locations:
        return "No longer in the case", ""
    return plain(subject.locations[0].path.name), plain(subject.locations[0].member)


def title(subject: Subject) -> str:
    return placed(*name_and_member(subject))


def place(path: str, member: str = "") -> str:
    return plain(placed(path, member))


def dimensions(subject: Subject) -> str:
    return "{} × {}".format(*described(subject).size)
