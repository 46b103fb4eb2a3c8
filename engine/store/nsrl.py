"""NIST's National Software Reference Library, in its RDS v3 form: an SQLite database that is too large to import."""

import json
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.store.hash_lists import Labels

FORMAT = "NSRL RDS v3"
MARK = b"SQLite format 3\0"


def labels(path: Path, sha256s: Sequence[bytes]) -> Labels:
    """Look hashes up in an RDS v3 database, whose FILE table keeps them in upper case. It is never written to."""
    query = "SELECT sha256, min(file_name) FROM FILE WHERE sha256 IN (SELECT value FROM json_each(?)) GROUP BY sha256"
    # Quoted whole: SQLite refuses the host in the usual URI of a Windows share.
    uri = f"file:{quote(os.fsencode(path), safe='')}?immutable=1&mode=ro"
    try:
        with closing(sqlite3.connect(uri, uri=True)) as nsrl:
            nsrl.text_factory = lambda text: text.decode(errors="replace")
            rows = nsrl.execute(query, [json.dumps([sha256.hex().upper() for sha256 in sha256s])])
            return dict.fromkeys(sha256s) | {bytes.fromhex(sha256): name or "" for sha256, name in rows}
    except sqlite3.DatabaseError as error:
        raise UnreadableError(f"It cannot be read as an NSRL RDS v3 database: {error}.") from error
