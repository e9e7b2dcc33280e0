"""The store's SQLite file. Whatever goes wrong with it makes an entry absent, and nothing worse."""

import math
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Self

import platformdirs

from logocli._base.errors import LogocliError, UsageError

FOLDER_VARIABLE, LIMIT_VARIABLE = "LOGOCLI_STORE", "LOGOCLI_STORE_GB"
_USUAL_GIGABYTES = 10
_FILES = "store-2.sqlite", "store-2.sqlite-wal", "store-2.sqlite-shm"
_FILES_OF_ANY_LAYOUT = "store-[0-9].sqlite*"
_WAIT_SECONDS = 10
_KEYS_AT_ONCE = 500
_PRAGMAS = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
"""
_TABLE = """
    CREATE TABLE IF NOT EXISTS {0} (key BLOB UNIQUE, owner BLOB, crc INTEGER, value BLOB);
    CREATE INDEX IF NOT EXISTS {0}_by_owner ON {0} (owner);
"""


class Table(StrEnum):
    """Small entries have tables of their own, so that reading all of them is quick."""

    ADDRESSES = "addresses"
    SKETCHES = "sketches"
    ARRAYS = "arrays"
    SOURCES = "sources"


class Row(NamedTuple):
    """`owner` is the digest of the picture that the row is about."""

    table: Table
    key: bytes
    value: bytes
    owner: bytes


def source_row(source: str, owner: bytes) -> Row:
    """Return the row which says that a picture came from the file with this `canonical_name`."""
    return Row(Table.SOURCES, _source_prefix(source) + owner, b"", owner)


def _source_prefix(source: str) -> bytes:
    return source.rstrip("/").encode(errors="surrogatepass") + b"/"


@dataclass(frozen=True)
class StoreInfo:
    """The store's `folder`, the `pictures` that it knows, and its `size` and `limit` in bytes."""

    folder: Path
    pictures: int
    size: int
    limit: int


class Store:
    """Values by key. This one keeps nothing."""

    keeps = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def get(self, table: Table, key: bytes) -> bytes | None:
        return self.get_many(table, [key]).get(key)

    def get_many(self, table: Table, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return {}

    def put(self, *rows: Row) -> None:
        pass

    def take_unsent(self) -> list[Row]:
        """Return, once, the rows that must be written on the command's machine."""
        return []


class Outbox(Store):
    """Stands in on another machine, and collects rows for the command's own store."""

    keeps = True

    def __init__(self) -> None:
        self._rows: list[Row] = []

    def put(self, *rows: Row) -> None:
        self._rows += rows

    def take_unsent(self) -> list[Row]:
        rows, self._rows = self._rows, []
        return rows


class DiskStore(Store):
    """Each process that gets a copy opens the file for itself."""

    keeps = True

    def __init__(self, folder: Path, limit: int) -> None:
        self.folder, self.limit = folder, limit
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return DiskStore, (self.folder, self.limit)

    def __exit__(self, *exception: object) -> None:
        # Workers are ended without closing, and the last to close folds the log into the file.
        if self._path.exists():
            self.get(Table.ADDRESSES, b"")
        self._close()

    def get_many(self, table: Table, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found = {}
        with self._forgiving():
            for start in range(0, len(keys), _KEYS_AT_ONCE):
                some = keys[start : start + _KEYS_AT_ONCE]
                places = ",".join("?" * len(some))
                query = f"SELECT key, crc, value FROM {table} WHERE key IN ({places})"
                for key, crc, value in self._open().execute(query, some).fetchall():
                    if isinstance(value, bytes) and crc == _checksum(key, value):
                        found[key] = value
        return found

    def put(self, *rows: Row) -> None:
        if rows:
            with self._forgiving(), self._open() as database:
                for table, key, value, owner in rows:
                    query = f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?, ?)"
                    database.execute(query, (key, owner, _checksum(key, value), value))
                self._drop_oldest(database)

    def pictures_from(self, source: str) -> set[bytes]:
        """Return the digests of the pictures of a file, or of all files in a folder."""
        start = _source_prefix(source)
        query = f"SELECT owner FROM {Table.SOURCES} WHERE key >= ? AND key < ?"
        with self._reporting():
            return {owner for (owner,) in self._open().execute(query, (start, start[:-1] + b"0"))}

    def forget(self, owners: Iterable[bytes]) -> int:
        """Erase all that is known of these pictures, and return how many there were."""
        rows = [(owner,) for owner in owners]
        with self._reporting():
            with self._open() as database:
                query = f"SELECT 1 FROM {Table.SOURCES} WHERE owner = ?"
                count = sum(database.execute(query, row).fetchone() is not None for row in rows)
                for table in Table:
                    database.executemany(f"DELETE FROM {table} WHERE owner = ?", rows)
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # The log holds copies too.
        return count

    def info(self) -> StoreInfo:
        pictures = 0
        if self._path.exists():
            with self._forgiving():
                query = f"SELECT count(*) FROM {Table.SKETCHES}"
                (pictures,) = self._open().execute(query).fetchone()
            self._close()
        files = filter(Path.exists, (self.folder / name for name in _FILES))
        return StoreInfo(self.folder, pictures, sum(f.stat().st_size for f in files), self.limit)

    def clear(self) -> None:
        self._close()
        for path in self.folder.glob(_FILES_OF_ANY_LAYOUT):
            path.unlink(missing_ok=True)

    @property
    def _path(self) -> Path:
        return self.folder / _FILES[0]

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not self._path.exists():
                if not any(self.folder.iterdir()):
                    self.folder.chmod(0o700)
                for path in self.folder.glob(_FILES_OF_ANY_LAYOUT):
                    if path.name not in _FILES:  # Nothing could read it, or erase a part of it.
                        path.unlink(missing_ok=True)
                self._path.touch(0o600)  # SQLite gives its other files the same mode.
            self._inode = self._path.stat().st_ino
            self._connection = sqlite3.connect(self._path, _WAIT_SECONDS)
            self._connection.executescript(_PRAGMAS + "".join(map(_TABLE.format, Table)))
        return self._connection

    def _close(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None

    def _drop_oldest(self, database: sqlite3.Connection) -> None:
        used = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        oldest = f"SELECT owner FROM {Table.SOURCES} ORDER BY rowid LIMIT 20"
        while database.execute(used).fetchone()[0] > self.limit:
            if not (owners := database.execute(oldest).fetchall()):
                return
            for table in Table:
                database.executemany(f"DELETE FROM {table} WHERE owner = ?", owners)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """For erasing, which must not fail in silence."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise LogocliError(
                f"Cannot change the store in {self.folder}: {error}. Try again when no other run "
                "uses it, or use 'logocli store clear'."
            ) from None

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._close()
            if getattr(error, "sqlite_errorname", "").startswith(
                ("SQLITE_CORRUPT", "SQLITE_NOTADB")
            ):
                with suppress(OSError):
                    if self._path.stat().st_ino == self._inode:  # Else another run has begun anew.
                        self.clear()


def user_store() -> DiskStore:
    """Return the store that the environment names, or else the one in the user's cache folder."""
    folder = os.environ.get(FOLDER_VARIABLE) or platformdirs.user_cache_path("logocli") / "store"
    given = os.environ.get(LIMIT_VARIABLE) or _USUAL_GIGABYTES
    try:
        limit = math.floor(float(given) * 1e9)
    except (ValueError, OverflowError):
        limit = -1
    if limit < 0:
        raise UsageError(f"{LIMIT_VARIABLE} is '{given}'. Set it to a number of gigabytes.")
    return DiskStore(Path(folder).expanduser().absolute(), limit)


def open_store(fresh: bool = False) -> Store:
    """Return the user's store or, if it is bypassed or may hold nothing, one that keeps nothing."""
    return Store() if fresh or not (store := user_store()).limit else store


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))
