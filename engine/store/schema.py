"""The tables of the catalog. A case's format version is the number of migrations that it has had."""

from sqlite_utils import Database, Migrations

from tiepoint.engine.store import audit, hash_lists

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"TiPt")

migrations = Migrations("tiepoint")

# Hashes are raw bytes. So are paths, which need not be valid Unicode.
_FIRST_TABLES = """
CREATE TABLE details (
    number TEXT NOT NULL, title TEXT NOT NULL, examiner TEXT NOT NULL, created TEXT NOT NULL,
    profile TEXT NOT NULL, codebook_hash TEXT NOT NULL, generation INTEGER NOT NULL
);
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, path BLOB NOT NULL,
    scanned TEXT, tally TEXT, inventory TEXT
);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, source_id INTEGER NOT NULL, path BLOB NOT NULL, n_bytes INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL, state INTEGER NOT NULL, content_id INTEGER, reason TEXT, UNIQUE (source_id, path)
);
CREATE INDEX files_by_content ON files (content_id) WHERE content_id IS NOT NULL;
CREATE INDEX files_waiting ON files (source_id, id) WHERE state = 0;
CREATE TABLE contents (
    id INTEGER PRIMARY KEY, sha256 BLOB NOT NULL UNIQUE, sha1 BLOB NOT NULL, md5 BLOB NOT NULL,
    settled INTEGER NOT NULL, reason TEXT
);
CREATE TABLE parts (
    content_id INTEGER NOT NULL, number INTEGER NOT NULL, member TEXT NOT NULL, picture_id INTEGER, reason TEXT,
    PRIMARY KEY (content_id, number)
) WITHOUT ROWID;
CREATE INDEX parts_by_picture ON parts (picture_id);
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT, sha256 BLOB NOT NULL, frame INTEGER NOT NULL, sha1 BLOB NOT NULL,
    md5 BLOB NOT NULL, format TEXT NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL,
    truncated INTEGER NOT NULL, present INTEGER NOT NULL DEFAULT 0, segment_id INTEGER,
    linked INTEGER NOT NULL DEFAULT 0, outdated INTEGER NOT NULL DEFAULT 0, UNIQUE (sha256, frame)
);
CREATE INDEX pictures_by_segment ON pictures (segment_id) WHERE present;
CREATE TABLE codes (
    picture_id INTEGER PRIMARY KEY, points BLOB NOT NULL, likeness BLOB NOT NULL, thumbnail BLOB NOT NULL
);
CREATE TABLE segments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, n_pictures INTEGER NOT NULL, layout TEXT NOT NULL,
    crc32 INTEGER NOT NULL, stamp TEXT NOT NULL
);
CREATE TABLE query_files (sha256 BLOB PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE searches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, query TEXT NOT NULL, region TEXT NOT NULL, tuning TEXT NOT NULL,
    top INTEGER NOT NULL, identity TEXT NOT NULL, created TEXT NOT NULL, coverage TEXT NOT NULL, outcome TEXT NOT NULL,
    n_verified INTEGER NOT NULL, file_sha256 BLOB NOT NULL, file_member TEXT NOT NULL, file_frame INTEGER NOT NULL,
    thumbnail BLOB NOT NULL
);
CREATE INDEX searches_by_identity ON searches (identity);
CREATE TABLE matches (
    search_id INTEGER NOT NULL, rank INTEGER NOT NULL, picture_id INTEGER NOT NULL, score REAL NOT NULL,
    cues TEXT NOT NULL, relation TEXT NOT NULL, strength REAL NOT NULL, regions TEXT NOT NULL,
    PRIMARY KEY (search_id, rank)
);
CREATE TABLE reviews (
    first TEXT NOT NULL, second TEXT NOT NULL, mark TEXT, note TEXT NOT NULL, PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE TABLE links (
    first_id INTEGER NOT NULL, second_id INTEGER NOT NULL, facts BLOB NOT NULL, PRIMARY KEY (first_id, second_id)
) WITHOUT ROWID;
CREATE TABLE clones (identity TEXT PRIMARY KEY, picture TEXT NOT NULL, regions TEXT NOT NULL)
"""


@migrations()
def create_case(db: Database) -> None:
    for statement in _FIRST_TABLES.split(";"):  # executescript would end the migration's transaction
        db.execute(statement)
    audit.create_tables(db)
    hash_lists.create_tables(db)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")
