"""The store's SQLite file. Whatever goes wrong with it makes an entry absent, and nothing worse."""

import logging
import math
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import platformdirs

from logocli._base import LogocliError, UsageError
from logocli._store.store import Entry, Store

FOLDER_VARIABLE = "LOGOCLI_STORE"
LIMIT_VARIABLE = "LOGOCLI_STORE_GB"
_DEFAULT_GIGABYTES = 10
_FILE = "store-2.sqlite"
_FILES_OF_ANY_LAYOUT = "store-[0-9].sqlite*"
_LOCK_WAIT_SECONDS = 2
_KEYS_A_QUERY = 500
_SLACK_BYTES = 16_384  # Indexes keep the pages that they split for an entry which did not fit.

# `last_run` is when the last run that read or wrote the entry began, in nanoseconds.
_SCHEMA = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS entries (
        id INTEGER PRIMARY KEY, key BLOB UNIQUE, photo BLOB, source BLOB, last_run INTEGER,
        crc INTEGER, value BLOB
    );
    CREATE INDEX IF NOT EXISTS by_photo ON entries (photo);
    CREATE INDEX IF NOT EXISTS by_source ON entries (source);
    CREATE INDEX IF NOT EXISTS by_age ON entries (last_run, id DESC);
    CREATE TABLE IF NOT EXISTS overflowed (run INTEGER PRIMARY KEY);
    PRAGMA user_version = 1;
"""
_BYTES_USED = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
# A rerun asks for entries in the order in which they were written, so a run's last ones go first.
_EVICT = """
    DELETE FROM entries WHERE id IN (
        SELECT id FROM entries WHERE last_run < ? ORDER BY last_run, id DESC LIMIT 5
    )
"""
_IN_SOURCE = "source >= ? AND source < ?"
# A video has entries for its segments, and none for any one picture.
_COUNT_VIDEOS = """
    SELECT count(DISTINCT source) FROM entries AS segment
    WHERE photo = x'' AND source != CAST('/' AS BLOB) AND NOT EXISTS (
        SELECT 1 FROM entries WHERE source = segment.source AND length(photo)
    )
"""

_log = logging.getLogger("logocli")


@dataclass(frozen=True)
class StoreInfo:
    """The store's `folder`, the `pictures` that it knows, and its `size` and `limit` in bytes.

    A video counts as one picture.
    """

    folder: Path
    pictures: int
    size: int
    limit: int


class DiskStore(Store):
    """The store as one run uses it. Each process that gets a copy opens the file for itself.

    Past `limit` bytes, the entries that were used longest ago are evicted. Those that this run has
    used never are: once only they are left, nothing more is stored.
    """

    keeps_entries = True

    def __init__(self, folder: Path, limit: int) -> None:
        self.folder = folder
        self.limit = limit
        self._run = time.time_ns()
        self._lock_wait = _LOCK_WAIT_SECONDS
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._fault = ""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_connection": None}

    def __enter__(self) -> Self:
        self.put()  # Meets any lock once for all the workers, and applies a lowered limit.
        return self

    def __exit__(self, *exception: object) -> None:
        with self._tolerating_faults():
            if (
                self._open()
                .execute("SELECT 1 FROM overflowed WHERE run = ?", [self._run])
                .fetchall()
            ):
                _log.warning(
                    "The store is full, so some pictures will be searched again next time. Raise "
                    "%s, which is now %g.",
                    *(LIMIT_VARIABLE, self.limit / 1e9),
                )
        self._close()  # The last process to close folds the log into the file.
        if self._fault:
            _log.warning(
                "Not all work was kept in the store in %s: %s. Set %s to use another folder.",
                *(self.folder, self._fault, FOLDER_VARIABLE),
            )

    def get_many(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found = {}
        with self._tolerating_faults():
            for start in range(0, len(keys), _KEYS_A_QUERY):
                chunk = keys[start : start + _KEYS_A_QUERY]
                places = ",".join("?" * len(chunk))
                query = f"SELECT key, crc, value FROM entries WHERE key IN ({places})"
                for key, crc, value in self._open().execute(query, chunk).fetchall():
                    if isinstance(value, bytes) and crc == _checksum(key, value):
                        found[key] = value
            if found:
                with self._open() as database:
                    touch = "UPDATE entries SET last_run = ? WHERE key = ?"
                    database.executemany(touch, ((self._run, key) for key in found))
        return found

    def put(self, *entries: Entry) -> None:
        rows = [
            (key, photo, _encoded(f"{source}/"), self._run, _checksum(key, value), value)
            for key, value, photo, source in entries
        ]
        with self._tolerating_faults(), self._open() as database:
            database.execute("BEGIN IMMEDIATE")
            database.executemany("REPLACE INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)
            while database.execute(_BYTES_USED).fetchone()[0] > self.limit - _SLACK_BYTES:
                if not database.execute(_EVICT, [self._run]).rowcount:
                    database.executemany("DELETE FROM entries WHERE key = ?", (r[:1] for r in rows))
                    database.execute("REPLACE INTO overflowed VALUES (?)", [self._run])
                    break

    def pictures_from(self, source: str) -> set[bytes]:
        """Return the digests of the pictures of a file, or of all files in a folder."""
        query = f"SELECT photo FROM entries WHERE {_IN_SOURCE} AND length(photo)"
        with self._raising_faults():
            return {photo for (photo,) in self._open().execute(query, _source_range(source))}

    def forget(self, sources: Iterable[str], digests: Iterable[bytes]) -> int:
        """Erase the entries of these files or folders and of these pictures. Count the pictures."""
        with self._raising_faults():
            with self._open() as database:
                (videos_before,) = database.execute(_COUNT_VIDEOS).fetchone()
                erase = "DELETE FROM entries WHERE photo = ?"
                count = sum(database.execute(erase, [digest]).rowcount > 0 for digest in digests)
                erase = f"DELETE FROM entries WHERE {_IN_SOURCE}"
                database.executemany(erase, map(_source_range, sources))
                count += max(videos_before - database.execute(_COUNT_VIDEOS).fetchone()[0], 0)
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # The log holds copies too.
            self._close()
        return count

    def info(self) -> StoreInfo:
        pictures = 0
        with self._raising_faults():
            if (self.folder / _FILE).exists():
                with self._tolerating_faults():
                    query = "SELECT count(DISTINCT photo) FROM entries WHERE length(photo)"
                    (pictures,) = self._open().execute(query).fetchone()
                    pictures += self._open().execute(_COUNT_VIDEOS).fetchone()[0]
                self._close()
            size = sum(file.stat().st_size for file in self.folder.glob(_FILES_OF_ANY_LAYOUT))
        return StoreInfo(self.folder, pictures, size, self.limit)

    def clear(self) -> None:
        self._close()
        with self._raising_faults():
            for path in self.folder.glob(_FILES_OF_ANY_LAYOUT):
                path.unlink(missing_ok=True)

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            if not (path := self.folder / _FILE).exists():
                self._create(path)
            self._inode = path.stat().st_ino
            self._connection = sqlite3.connect(path, self._lock_wait)
            self._connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
            if self._connection.execute("PRAGMA user_version").fetchone() == (0,):
                self._connection.executescript(_SCHEMA)
        return self._connection

    def _create(self, path: Path) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if not any(self.folder.iterdir()):
            self.folder.chmod(0o700)
        for file in self.folder.glob(_FILES_OF_ANY_LAYOUT):
            if not file.name.startswith(_FILE):  # Nothing could read it, or erase a part of it.
                file.unlink(missing_ok=True)
        path.touch(0o600)  # SQLite gives its other files the same mode.

    def _close(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None

    @contextmanager
    def _raising_faults(self) -> Iterator[None]:
        """For the commands on the store itself, which must not fail in silence."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise LogocliError(
                f"Cannot use the store in {self.folder}: {error}. Check that it is yours, and try "
                "again when no other run uses it."
            ) from None

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._close()
            self._fault = getattr(error, "strerror", None) or str(error)
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith("SQLITE_BUSY"):
                self._lock_wait = 0  # Whoever holds a lock for so long may well hold it all day.
            elif code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                with suppress(OSError, LogocliError):
                    # With another inode, another run has begun anew already.
                    if (self.folder / _FILE).stat().st_ino == self._inode:
                        self.clear()
                        self._fault = ""


def user_store() -> DiskStore:
    """Return the store that the environment names, or else the one in the user's cache folder."""
    folder = os.environ.get(FOLDER_VARIABLE) or platformdirs.user_cache_path("logocli") / "store"
    given = os.environ.get(LIMIT_VARIABLE) or _DEFAULT_GIGABYTES
    try:
        limit = math.floor(float(given) * 1e9)
    except (ValueError, OverflowError):
        limit = -1
    if limit < 0:
        raise UsageError(f"{LIMIT_VARIABLE} is '{given}'. Set it to a number of gigabytes.")
    return DiskStore(Path(folder).expanduser().absolute(), limit)


def open_store(fresh: bool = False) -> Store:
    """Return the user's store, as a context manager. With `fresh`, one that keeps nothing."""
    return Store() if fresh or not (store := user_store()).limit else store


def _encoded(source: str) -> bytes:
    return source.encode(errors="surrogatepass")


def _source_range(source: str) -> tuple[bytes, bytes]:
    """Return the bounds of the sources at or below a path. `0` is the character after `/`."""
    start = _encoded(source.rstrip("/"))
    return start + b"/", start + b"0"


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))
