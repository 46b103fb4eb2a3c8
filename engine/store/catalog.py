"""Opens a case's catalog, and lets many threads read it while one at a time writes."""

import json
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from sqlite_utils import Database

from tiepoint.engine.coding.codebooks import codebook_hash
from tiepoint.engine.errors import CaseBusyError, CaseError, SettingError
from tiepoint.engine.results import Details
from tiepoint.engine.store import audit
from tiepoint.engine.store.audit import Action
from tiepoint.engine.store.lookups import CATALOG_NAME, connect
from tiepoint.engine.store.schema import APPLICATION_ID, FORMAT_VERSION, migrations
from tiepoint.engine.tuning import Profile

LOCK_NAME = "writer.lock"
PAGE_BYTES = 2048  # a picture's codes leave a sixth of a page unused
CHECKPOINT_PAGES = 32_768  # 64 MB of log between syncs, so that indexing seldom waits for the disk


def storable(text: str) -> str:
    """SQLite refuses the lone surrogates that stand for the bytes of a name that is not Unicode."""
    return text.encode(errors="backslashreplace").decode()


class _ThisThread(threading.local):
    reader: Database | None = None
    writes_under_way = 0


class Catalog:
    """The SQLite file that is a case's only source of truth."""

    def __init__(self, folder: Path, profile: Profile | None, *, read_only: bool) -> None:
        self.folder, self.read_only = folder, read_only
        self._path = folder / CATALOG_NAME
        self._this_thread = _ThisThread()
        self._readers: weakref.WeakSet[Database] = weakref.WeakSet()
        self._write_lock = threading.RLock()
        self._writer: Database | None = None
        self._closed = False
        with self.explaining_errors(), ExitStack() as undo:
            if not read_only:
                undo.callback(self._lock_folder().release)
                if not self._path.exists():
                    self._create(profile or Profile())
            undo.callback(self._close_connections)
            self._check_format()
            if not read_only:
                self._open_writer()
            self.profile = self._check_profile(profile)
            self._undo = undo.pop_all()

    def read(self) -> Database:
        """This thread's connection. Inside `write` it sees the changes under way."""
        if self._closed:
            raise CaseError("The case has been closed.")
        if self._writer and self._this_thread.writes_under_way:
            return self._writer
        if self._this_thread.reader is None:
            db = self._this_thread.reader = Database(connect(self._path, read_only=True), execute_plugins=False)
            weakref.finalize(db, db.conn.close)
            self._readers.add(db)
        return self._this_thread.reader

    @contextmanager
    def snapshot(self) -> Iterator[Database]:
        """For several reads that must agree with each other."""
        with self.explaining_errors(), self.read().atomic() as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Database]:
        """One transaction, kept whole or not at all. It nests."""
        with self._write_lock:
            if self._writer is None:
                raise CaseError("The case has been closed." if self._closed else "The case is open for reading only.")
            self._this_thread.writes_under_way += 1
            try:
                with self.explaining_errors(), self._writer.atomic():
                    yield self._writer
            finally:
                self._this_thread.writes_under_way -= 1

    def log(self, action: Action, /, **facts: object) -> None:
        with self.write() as db:
            audit.append(db, action, db.execute("SELECT examiner FROM details").fetchall()[0][0], **facts)

    def details(self) -> Details:
        query = "SELECT number, title, examiner, created, profile, codebook_hash FROM details"
        [(number, title, examiner, created, profile, codebooks)] = self.read().execute(query)
        made_with = Profile.from_json(json.loads(profile))
        return Details(number, title, examiner, datetime.fromisoformat(created), made_with, codebooks, FORMAT_VERSION)

    def set_details(self, **changes: str | None) -> None:
        with self.write() as db:
            [before] = db.query("SELECT number, title, examiner FROM details")
            after = before | {name: storable(text) for name, text in changes.items() if text is not None}
            if after != before:
                db.execute("UPDATE details SET number = :number, title = :title, examiner = :examiner", after)
                self.log(Action.DETAILS_CHANGED, **after)

    def shrink(self) -> None:
        """Give the room of what was deleted back to the disk."""
        with self.write() as db:
            [(n_free,)] = db.execute("PRAGMA freelist_count")
            for _ in range(n_free):  # sqlite3 runs a statement that has no columns for only one step, or page
                db.conn.execute("PRAGMA incremental_vacuum")

    def close(self) -> None:
        with self._write_lock:
            self._closed = True
            self._undo.close()

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Turn the failures of the case's disk into sentences."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self._damaged() from error
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                raise self._unusable(str(error)) from error
            if code == sqlite3.SQLITE_BUSY:
                raise self._busy() from error
            raise
        except OSError as error:
            raise self._unusable(error.strerror or str(error)) from error

    def _lock_folder(self) -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / LOCK_NAME, blocking=False, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise self._busy() from None
        return lock

    def _create(self, profile: Profile) -> None:
        """Made under another name, so that a catalog which exists is either whole or damaged."""
        draft = self._path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        with Database(connect(draft, read_only=False), execute_plugins=False) as db:
            db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
            db.execute("PRAGMA journal_mode = MEMORY")
            db.execute("PRAGMA auto_vacuum = INCREMENTAL")
            with db.atomic():
                migrations.apply(db)
                settings = {"profile": profile.to_json(), "codebook_hash": codebook_hash()}
                row = [audit.now(), json.dumps(settings["profile"]), settings["codebook_hash"]]
                db.execute("INSERT INTO details VALUES ('', '', '', ?, ?, ?, 0)", row)
                audit.append(db, Action.CASE_CREATED, "", **settings)
        draft.replace(self._path)

    def _check_format(self) -> None:
        if not self._path.is_file():
            raise CaseError(f"There is no case in {self.folder}. Index a folder to make one.")
        query = "SELECT * FROM pragma_application_id, pragma_user_version, pragma_page_size, pragma_journal_mode"
        [(application, version, page_size, journal)] = self.read().execute(query)
        if application != APPLICATION_ID or (journal != "wal" and self._path.stat().st_size % page_size):
            raise self._damaged()
        if version > FORMAT_VERSION:
            raise CaseError(f"The case in {self.folder} was made by a newer Tiepoint. Upgrade to open it.")

    def _check_profile(self, asked: Profile | None) -> Profile:
        profile = self.details().profile
        if asked not in (None, profile):
            raise SettingError(f"The case in {self.folder} was made with other cues. Make a new case to change them.")
        return profile

    def _open_writer(self) -> None:
        self._writer = db = Database(connect(self._path, read_only=False), execute_plugins=False)
        db.enable_wal()
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA checkpoint_fullfsync = ON")  # on macOS, a plain sync stops at the drive's cache
        db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")
        db.execute("PRAGMA secure_delete = ON")  # a removed picture leaves no thumbnail behind
        migrations.apply(db)

    def _close_connections(self) -> None:
        for reader in list(self._readers):
            reader.close()
        if self._writer:
            # At rest a case has no log beside it, so it can be copied, or read from read-only media.
            with self._writer as db, suppress(sqlite3.OperationalError):  # unless another process is reading
                db.execute("PRAGMA busy_timeout = 0")
                db.disable_wal()
            self._writer = None

    def _damaged(self) -> CaseError:
        return CaseError(
            f"{self._path} is damaged, or is not a Tiepoint catalog. It has been left as it is. "
            "Restore it from a backup, or index the evidence into a new case."
        )

    def _unusable(self, cause: str) -> CaseError:
        return CaseError(
            f"The case in {self.folder} cannot be used: {cause.lower()}. Check that its disk is connected, "
            "writable and not full, then try again. What was saved before is safe."
        )

    def _busy(self) -> CaseBusyError:
        return CaseBusyError(f"The case in {self.folder} is open in another Tiepoint. Close that one, then try again.")
