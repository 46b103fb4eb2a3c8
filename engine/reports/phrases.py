"""The fixed text of reports, and how values read in them."""

import tomllib
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any

from tiepoint.engine.reports.options import Scope
from tiepoint.engine.results import Mark
from tiepoint.engine.wording import counted

MARK_TITLES = {
    Mark.CONFIRMED: "Confirmed",
    Mark.REJECTED: "Not a match",
    Mark.UNSURE: "Unsure",
    None: "No mark given",
}


@cache
def prose() -> dict[str, Any]:
    return tomllib.loads((files("tiepoint.resources") / "templates/prose.toml").read_text("utf-8"))


def listed(parts: Iterable[str]) -> str:
    *rest, last = parts
    return f"{', '.join(rest)} and {last}" if rest else last


def moment(time: datetime | str) -> str:
    time = (datetime.fromisoformat(time) if isinstance(time, str) else time).astimezone(UTC)
    return f"{time.day} {time:%B %Y, %H:%M:%S} UTC"


def others(count: int, scope: Scope) -> str:
    """The results that a scope leaves out."""
    return counted(count, "unverified result" if scope is Scope.VERIFIED else "other result")


def settings(values: Mapping[str, object]) -> str:
    def spelled(value: object) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        return f"{value:g}" if isinstance(value, float) else str(value)

    return ", ".join(f"{key.replace('_', ' ')} {spelled(value)}" for key, value in values.items() if value is not None)
