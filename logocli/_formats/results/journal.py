"""The journal beside a results file: all that is done, so that a run can go on from there."""

import filecmp
import json
import os
import random
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from logocli._base.errors import LogocliError
from logocli._base.regions import Regions
from logocli._formats.media.discovery import File
from logocli._formats.media.sampling import Sample, Sampling
from logocli._formats.outputs import digest, move_aside, replacing
from logocli._formats.results.entries import Entry, PhotoResult, Skipped

_JOBS_KEPT = 4
_LOCK_ATTEMPTS = 5
# The exclusive lock keeps a second run out, and the system releases it however this one ends.
_OPENING = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS jobs (id INTEGER PRIMARY KEY, digest TEXT UNIQUE, used INTEGER);
    CREATE TABLE IF NOT EXISTS outputs (path BLOB PRIMARY KEY, fingerprint TEXT);
    CREATE TABLE IF NOT EXISTS parts (
        job INTEGER, name BLOB, part INTEGER, stamp TEXT, is_done INTEGER, is_video INTEGER,
        record TEXT, PRIMARY KEY (job, name, part)
    );
    COMMIT;
"""

Record = Sequence[Entry] | Sampling
"""Part 0 of a file is a photo's result or a video's sampling. Further parts are runs of frames."""


class Status(NamedTuple):
    is_done: bool
    is_video: bool


class Journal:
    """One job's records. A record counts only while its file is unchanged."""

    def __init__(self, database: sqlite3.Connection, output: Path, job: str, fresh: bool) -> None:
        self._run, self._output = database.execute, output
        self._run("BEGIN")
        self._run("INSERT OR IGNORE INTO jobs (digest, used) VALUES (?, 0)", [job])
        self._run("UPDATE jobs SET used = (SELECT max(used) + 1 FROM jobs) WHERE digest = ?", [job])
        (self._job,) = self._run("SELECT id FROM jobs WHERE digest = ?", [job]).fetchone()
        old = self._run("SELECT id FROM jobs ORDER BY used DESC").fetchall()[_JOBS_KEPT:]
        database.executemany("DELETE FROM jobs WHERE id = ?", old)
        database.executemany("DELETE FROM parts WHERE job = ?", old)
        if fresh:
            self._run("UPDATE parts SET stamp = '' WHERE job = ?", [self._job])
        self._run("COMMIT")

    def status(self, file: File, part: int) -> Status:
        """A part that was skipped is not done: its cause may have passed."""
        row = self._select("is_done, is_video", file, part)
        return Status(*map(bool, row or (0, 0)))

    def read(self, file: File, part: int) -> Record:
        return _decode(file.name, *self._select("is_video, record", file, part))

    def write(self, file: File, part: int, record: Record) -> None:
        if isinstance(record, Sampling):
            is_done, is_video, text = True, True, json.dumps(record)
        else:
            is_done = not any(isinstance(entry, Skipped) for entry in record)
            is_video, text = False, json.dumps([_encode(entry) for entry in record])
        values = *self._key(file), part, _stamp(file), is_done, is_video, text
        self._run("INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)", values)

    def outdated(self, file: File) -> Iterator[Record]:
        """Yield the records of a file's earlier content, then drop them."""
        where, values = (
            "WHERE job = ? AND name = ? AND stamp != ?",
            (*self._key(file), _stamp(file)),
        )
        if rows := self._run(f"SELECT is_video, record FROM parts {where}", values).fetchall():
            yield from (_decode(file.name, *row) for row in rows)
            self._run(f"DELETE FROM parts {where}", values)

    @contextmanager
    def publishing(self, job: str, moved: dict[Path, Path], path: Path) -> Iterator[Path]:
        """Yield a temporary path that then replaces `path`.

        What stood there is moved aside, and noted in `moved`, unless `job` itself left it so.
        """
        key = os.fsencode(path.absolute())
        with replacing(path, str(self._output.absolute())) as temporary:
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            known = self._run("SELECT fingerprint FROM outputs WHERE path = ?", [key]).fetchone()
            is_foreign = path.exists() and known != (_fingerprint(path, job),)
            if is_foreign and not filecmp.cmp(path, temporary, shallow=False):
                moved[path] = move_aside(path)
        self._run("INSERT OR REPLACE INTO outputs VALUES (?, ?)", (key, _fingerprint(path, job)))

    def _key(self, file: File) -> tuple[int, bytes]:
        return self._job, os.fsencode(file.name)

    def _select(self, columns: str, file: File, part: int) -> Any:
        query = f"SELECT {columns} FROM parts WHERE job = ? AND name = ? AND part = ? AND stamp = ?"
        return self._run(query, (*self._key(file), part, _stamp(file))).fetchone()


@contextmanager
def open_journal(output: Path, job: str, fresh: bool) -> Iterator[Journal]:
    """Yield the journal of a results file. With `fresh`, the job's earlier records lapse."""
    path = output.with_name(f".{output.name}.journal")
    try:
        with closing(_connect(path, output)) as database:
            yield Journal(database, output, job, fresh)
    except sqlite3.OperationalError as error:
        raise LogocliError(
            f"Cannot write {path}: {error}. Free some space, then run the same command to go on."
        ) from None
    except sqlite3.DatabaseError as error:
        raise LogocliError(f"{path} is damaged ({error}). Delete it and run again.") from None


def _connect(path: Path, output: Path) -> sqlite3.Connection:
    for _ in range(_LOCK_ATTEMPTS):
        database = sqlite3.connect(path, timeout=0, isolation_level=None)
        try:
            return database.executescript(_OPENING).connection
        except sqlite3.Error as error:
            database.close()
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
        # Two runs that start at the same moment can each stand in the other's way.
        time.sleep(random.uniform(0.02, 0.2))
    raise LogocliError(f"Another run is writing {output}. Wait for it, or choose another output.")


def _stamp(file: File) -> str:
    return f"{file.size}.{file.stamp}"


def _fingerprint(path: Path, job: str) -> str:
    status = path.stat()
    return digest([job, status.st_size, status.st_mtime_ns])


def _encode(entry: Entry) -> Any:
    if isinstance(entry, Skipped):
        return entry.reason
    found = [
        [
            *(column.tolist() for column in (regions.boxes, regions.scores, regions.labels)),
            {name: column.tolist() for name, column in regions.data.items()},
        ]
        for regions in (entry.detections, entry.candidates)
    ]
    return [entry.width, entry.height, found, entry.timestamp, entry.duration]


def _decode(name: str, is_video: bool, text: str) -> Record:
    values = json.loads(text)
    if is_video:
        return Sampling([Sample(*sample) for sample in values[0]], values[1])
    return [Skipped(name, row) if isinstance(row, str) else _result(name, *row) for row in values]


def _result(name: str, width: int, height: int, found: list[Any], *times: float) -> PhotoResult:
    return PhotoResult(name, width, height, Regions(*found[0]), Regions(*found[1]), *times)
