"""Set a document as one HTML file that runs no script and asks nothing of the network."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from tiepoint.engine.reports.blocks import Block, as_data


def write_html(blocks: Iterable[Block], out: Path) -> None:
    """The first block is the cover. The rest are streamed, so memory does not grow with the document."""
    templates = files("tiepoint.resources") / "templates"
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string((templates / "document.html").read_text("utf-8"))
    embedded: set[str] = set()
    data = (as_data(block, embedded) for block in blocks)
    with out.open("w", encoding="utf-8", newline="\n") as file:
        style = (templates / "document.css").read_text("utf-8")
        file.writelines(template.generate(cover=next(data), blocks=data, style=style))
