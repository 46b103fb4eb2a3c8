"""Set a document as a PDF. Typst holds all that it sets in memory, so a long one is set in parts and joined."""

import json
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import pikepdf
import typst

from tiepoint.engine.reports.blocks import Block, as_data
from tiepoint.engine.text import escaped

_PART_WEIGHT = 1000  # in lines of text: some 25 pages, which Typst sets in about 150 MB
_DRAWING_WEIGHT = 12
_CACHE_AGE = 11  # Typst keeps a part's decoded pictures until it has set this many more documents

Bookmark = tuple[int, str, int]  # level, title, page from 0


def write_pdf(blocks: Iterable[Block], out: Path) -> None:
    """The first block is the cover. Parts are written beside `out`, which should lie in a scratch folder."""
    template = (files("tiepoint.resources") / "templates/document.typ").read_bytes()
    fonts = _Fonts()
    data = (as_data(block, set()) for block in blocks)
    cover = next(data)
    paths: list[str] = []
    bookmarks: list[Bookmark] = []
    n_pages = 0
    for part, is_last in _parts(data):
        document = {"cover": cover, "blocks": part, "pages_before": n_pages, "is_last": is_last}
        inputs = {"document": fonts.printable(json.dumps(document, ensure_ascii=False))}
        path = out.with_name(f"part-{len(paths)}.pdf")
        path.write_bytes(typst.compile(template, font_paths=fonts.installed, sys_inputs=inputs, pdf_tags=False))
        paths.append(str(path))
        for _ in range(_CACHE_AGE):
            typst.compile(b"", font_paths=fonts.installed)
        with pikepdf.open(path) as pdf:
            # The levels are the blocks' own, as a part may open with a heading whose parent lies in the part before.
            headings = (block for block in part if block["kind"] == "heading")
            for heading, page in zip(headings, _heading_pages(pdf, pdf.open_outline().root), strict=True):
                bookmarks.append((heading["level"], heading["text"], n_pages + page))
            n_pages += len(pdf.pages)

    joined = out.with_name("joined.pdf")
    pikepdf.Job(["qpdf", "--empty", "--pages", *paths, "--", str(joined)]).run()
    with pikepdf.open(joined) as pdf:
        _add_bookmarks(pdf, bookmarks)
        pdf.docinfo["/Title"] = cover["running_title"]
        pdf.docinfo["/Creator"] = "Tiepoint"
        pdf.docinfo["/Subject"] = cover["running_note"]  # left uncompressed, where `verify` can find it
        pdf.save(out, deterministic_id=True)


def _parts(blocks: Iterable[dict[str, Any]]) -> Iterator[tuple[list[dict[str, Any]], bool]]:
    part: list[dict[str, Any]] = []
    weight = 0
    for block in blocks:
        if weight >= _PART_WEIGHT and part[-1]["kind"] != "heading":
            yield part, False
            part, weight = [], 0
        part.append(block)
        weight += 1 + len(block.get("rows") or block.get("facts") or ()) + _DRAWING_WEIGHT * ("drawing" in block)
    yield part, True


def _heading_pages(pdf: pikepdf.Pdf, items: Iterable[Any]) -> Iterator[int]:
    for item in items:
        yield pdf.pages.index(pikepdf.Page(item.destination[0]))
        yield from _heading_pages(pdf, item.children)


def _add_bookmarks(pdf: pikepdf.Pdf, bookmarks: Iterable[Bookmark]) -> None:
    with pdf.open_outline() as outline:
        for level, title, page in bookmarks:
            siblings = outline.root if level == 1 else outline.root[-1].children
            siblings.append(pikepdf.OutlineItem(title, page))


class _Fonts:
    """The fonts of this computer. A character that none of them has would be lost, so it is spelled as an escape."""

    def __init__(self) -> None:
        self.installed = typst.Fonts()
        self._tested: set[str] = set()
        self._escapes: dict[int, str] = {}

    def printable(self, json_text: str) -> str:
        if new := set(re.findall(r"[^\0-\x7f]", json_text)) - self._tested:
            self._tested |= new
            try:
                # Only an archival PDF refuses a missing glyph, and its error names each one.
                inputs = {"text": " ".join(sorted(new))}
                typst.compile(
                    b"#sys.inputs.text", font_paths=self.installed, sys_inputs=inputs, pdf_standards="a-2b", timestamp=0
                )
            except typst.TypstError as error:
                missing = new.intersection("".join(re.findall(r'the text `"(.+?)"`', error.diagnostic)))
                self._escapes |= {ord(sign): "\\" + escaped(sign) for sign in missing}
        return json_text.translate(self._escapes) if self._escapes else json_text
