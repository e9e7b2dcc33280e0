"""The journal beside a results file: all that is done, so that a run can go on from there."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from logocli._base import Regions
from logocli._formats.media.discovery import File
from logocli._formats.media.timeline import Timeline
from logocli._formats.outputs import digest, publishing, stamp_of
from logocli._formats.results.entries import Entry, PhotoResult, Skipped, results_in
from logocli._formats.results.run_database import open_run_database
from logocli._video.segment import Shot
from logocli._video.stitching import SegmentResults

_JOBS_KEPT = 4
_TABLES = """
    CREATE TABLE IF NOT EXISTS jobs (id INTEGER PRIMARY KEY, digest TEXT UNIQUE, used INTEGER);
    CREATE TABLE IF NOT EXISTS outputs (path BLOB PRIMARY KEY, fingerprint TEXT);
    CREATE TABLE IF NOT EXISTS records (
        job INTEGER, name BLOB, part TEXT, stamp TEXT, kind TEXT, record TEXT,
        PRIMARY KEY (job, name, part)
    );
"""


class Pages(NamedTuple):
    total: int


Record = list[Entry] | Pages | Timeline | SegmentResults
"""What came of one part of a file's work."""

_KINDS = {kind.__name__: kind for kind in (Pages, Timeline)}
RESULTS, SKIPPED, SEGMENT = "results", "skipped", "segment"


class Journal:
    """One job's records. A record counts only while its file is unchanged."""

    def __init__(self, database: sqlite3.Connection, job: str, fresh: bool) -> None:
        self._run = database.execute
        self._run("BEGIN")
        self._run("INSERT OR IGNORE INTO jobs (digest, used) VALUES (?, 0)", [job])
        self._run("UPDATE jobs SET used = (SELECT max(used) + 1 FROM jobs) WHERE digest = ?", [job])
        (self._job,) = self._run("SELECT id FROM jobs WHERE digest = ?", [job]).fetchone()
        old = self._run("SELECT id FROM jobs ORDER BY used DESC").fetchall()[_JOBS_KEPT:]
        database.executemany("DELETE FROM jobs WHERE id = ?", old)
        database.executemany(
            "DELETE FROM records WHERE job = ?", [*old, (self._job,)] if fresh else old
        )
        self._run("COMMIT")

    def kind(self, file: File, part: str) -> str | None:
        """Return `RESULTS`, `SKIPPED` or the name of another record's class, without reading it."""
        return (self._select("kind", file, part) or [None])[0]

    def is_done(self, file: File, part: str) -> bool:
        """A part that was skipped is not done: its cause may have passed."""
        return self.kind(file, part) not in (None, SKIPPED)

    def has_results(self) -> bool:
        query = "SELECT 1 FROM records WHERE job = ? AND kind IN (?, ?) LIMIT 1"
        return self._run(query, (self._job, RESULTS, SEGMENT)).fetchone() is not None

    def read(self, file: File, part: str) -> Any:
        return decode_record(*self._select("kind, record", file, part))

    def write(self, file: File, part: str, record: Record) -> None:
        kind, text = encode_record(record)
        values = self._job, os.fsencode(file.name), part, _stamp(file), kind, text
        self._run("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?)", values)

    @contextmanager
    def publishing(self, job: str, moved: dict[Path, Path], path: Path) -> Iterator[Path]:
        """Yield a temporary path for an output. Only what `job` itself left there is replaced."""
        key = os.fsencode(path.absolute())
        known = self._run("SELECT fingerprint FROM outputs WHERE path = ?", [key]).fetchone()
        stamp = stamp_of(path) if path.exists() else ""
        ours = stamp if known == (digest([job, stamp]),) else ""
        with publishing(path, moved, ours) as temporary:
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
        self._run(
            "INSERT OR REPLACE INTO outputs VALUES (?, ?)", (key, digest([job, stamp_of(path)]))
        )

    def _select(self, columns: str, file: File, part: str) -> Any:
        query = (
            f"SELECT {columns} FROM records WHERE job = ? AND name = ? AND part = ? AND stamp = ?"
        )
        return self._run(query, (self._job, os.fsencode(file.name), part, _stamp(file))).fetchone()


@contextmanager
def open_journal(output: Path, job: str, fresh: bool) -> Iterator[Journal]:
    """Yield the journal of a results file. With `fresh`, the job's earlier records lapse."""
    with open_run_database(
        output.with_name(f".{output.name}.journal"), output, _TABLES
    ) as database:
        yield Journal(database, job, fresh)


def encode_record(record: Record) -> tuple[str, str]:
    """Return a record's kind, and the record as JSON."""
    if isinstance(record, list):
        kind = SKIPPED if any(isinstance(entry, Skipped) for entry in record) else RESULTS
        return kind, json.dumps([_encode(entry) for entry in record])
    if isinstance(record, SegmentResults):
        return SEGMENT, json.dumps([list(map(_encode, record.results)), *map(_plain, record[1:])])
    kind = type(record).__name__
    return kind, _adapter(kind).dump_json(record).decode()


def decode_record(kind: str, text: str) -> Any:
    if kind in _KINDS:
        return _adapter(kind).validate_json(text)
    if kind == SEGMENT:
        rows, shots, continues, lost, opening, closing = json.loads(text)
        results = results_in([_decode(*row) for row in rows])
        edges = Regions(*opening), Regions(*closing)
        return SegmentResults(results, [Shot(*shot) for shot in shots], continues, lost, *edges)
    return [_decode(*row) for row in json.loads(text)]


@cache
def _adapter(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(_KINDS[kind])


def _stamp(file: File) -> str:
    return f"{file.size}.{file.stamp}"


def _encode(entry: Entry) -> list[Any]:
    return [_plain(getattr(entry, field.name)) for field in fields(entry)]


def _plain(value: Any) -> Any:
    if not isinstance(value, Regions):
        return value
    data = {name: column.tolist() for name, column in value.data.items()}
    return [value.boxes.tolist(), value.scores.tolist(), value.labels.tolist(), data]


def _decode(name: str, *values: Any) -> Entry:
    if len(values) == 1:
        return Skipped(name, *values)
    width, height, detections, candidates, *rest = values
    return PhotoResult(name, width, height, Regions(*detections), Regions(*candidates), *rest)
