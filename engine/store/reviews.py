"""The examiner's marks and notes. They belong to a pair of contents, so no rescan or new search loses them."""

import json
from collections.abc import Iterable

from sqlite_utils import Database

from tiepoint.engine.results import Mark, Picture, Review


def pair(identity: str, picture: Picture) -> tuple[str, str]:
    """The same either way round."""
    first, second = sorted((identity, picture.identity))
    return first, second


def of(db: Database, identity: str, pictures: Iterable[Picture]) -> dict[int, Review]:
    """The review of a query or picture with each picture, by the picture's id."""
    pairs = {pair(identity, picture): picture.id for picture in pictures}
    found = dict.fromkeys(pairs.values(), Review())
    for first, second, mark, note in db.execute(
        "SELECT first, second, mark, note FROM json_each(?) CROSS JOIN reviews"
        " ON first = json_extract(value, '$[0]') AND second = json_extract(value, '$[1]')",
        [json.dumps(list(pairs))],
    ):
        found[pairs[first, second]] = Review(mark and Mark(mark), note)
    return found


def save(db: Database, first: str, second: str, review: Review) -> None:
    if review == Review():
        db.execute("DELETE FROM reviews WHERE first = ? AND second = ?", [first, second])
    else:
        db.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?)", [first, second, review.mark, review.note])


def rejected(db: Database) -> set[tuple[str, str]]:
    return set(db.execute("SELECT first, second FROM reviews WHERE mark = ?", [Mark.REJECTED]))
