"""A case that was indexed with other codebooks opens whole. Only its codes must be made again before a search."""

from tiepoint.engine.coding.codebooks import codebook_hash
from tiepoint.engine.errors import CaseError
from tiepoint.engine.store import pictures
from tiepoint.engine.store.audit import Action
from tiepoint.engine.store.catalog import Catalog
from tiepoint.engine.store.files import NOT_READ_YET, State


def is_due(catalog: Catalog) -> bool:
    return catalog.details().codebook_hash != codebook_hash()


def require_none_due(catalog: Catalog) -> None:
    if is_due(catalog):
        raise CaseError(
            f"The case in {catalog.folder} was indexed with other codebooks, so nothing new can be sought in it yet. "
            "Index it again, which keeps its searches, marks and log, or use the Tiepoint that made it."
        )


def begin(catalog: Catalog) -> None:
    """Have every picture analysed again. Until it has been, it keeps its thumbnail, hashes and locations."""
    with catalog.write() as db:
        db.execute("UPDATE pictures SET outdated = 1, segment_id = NULL, linked = 0")
        db.execute("DELETE FROM segments")
        db.execute("DELETE FROM links")
        db.execute("UPDATE contents SET settled = 0 WHERE reason IS NULL")
        db.execute("UPDATE files SET state = ?, reason = ? WHERE reason IS NULL", [State.WAITING, NOT_READ_YET])
        db.execute("UPDATE sources SET tally = NULL")
        db.execute("UPDATE details SET codebook_hash = ?", [codebook_hash()])
        pictures.next_generation(db)
        catalog.log(Action.CODEBOOKS_CHANGED, codebook_hash=codebook_hash())
