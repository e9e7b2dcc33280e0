"""An output folder of annotated photos or crops, with a manifest of the files written."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from logocli._base import UsageError
from logocli._formats.outputs import (
    check_empty,
    inherit_permissions,
    job_of,
    mark_folder,
    move_into_place,
    stamp_of,
    unused_name,
)
from logocli._formats.results.drafts import DRAFTS, draft_folder
from logocli._formats.results.run_database import open_run_database

CROPS, DRAW = "crops", "draw"
_MANIFEST = ".logocli-pictures"
_TABLES = """
    CREATE TABLE IF NOT EXISTS sources
        (name BLOB, kind TEXT, version TEXT, PRIMARY KEY (name, kind));
    CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, name BLOB, kind TEXT, stamp TEXT);
    CREATE INDEX IF NOT EXISTS by_source ON files (name);
"""


class PictureFolder:
    """Only a listed file that nobody has changed is ever replaced, moved or removed.

    A source is a photo or a video, and its version a hash of what it shows. Its crops are written
    once for each version, since users sort and delete them.
    """

    def __init__(self, folder: Path, kinds: Sequence[str], database: sqlite3.Connection) -> None:
        self.folder = folder
        self._kinds = kinds
        self._execute = database.execute

    def has(self, source: str, version: str) -> bool:
        drawn = self._files(source, DRAW)
        is_known = all(self._version(source, kind) == version for kind in self._kinds)
        return is_known and all(path.exists() for path in drawn)

    def publish(self, source: str, version: str, moved: dict[Path, Path]) -> None:
        """Put a source's drafts in place."""
        name = os.fsencode(source)
        for kind in self._kinds:
            drafts = draft_folder(self.folder, kind, source)
            if kind == DRAW or self._version(source, kind) != version:
                written = sorted(filter(Path.is_file, drafts.rglob("*")))
                for draft in written:
                    inherit_permissions(draft, self.folder / draft.relative_to(drafts))
                self._execute("BEGIN")
                self._remove(source, kind)
                for draft in written:
                    path = self.folder / (relative := draft.relative_to(drafts))
                    path.parent.mkdir(parents=True, exist_ok=True)
                    if aside := move_into_place(draft, path):
                        moved[path] = aside
                    row = os.fsencode(relative), name, kind, stamp_of(path)
                    self._execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", row)
                self._execute("INSERT INTO sources VALUES (?, ?, ?)", (name, kind, version))
                self._execute("COMMIT")
            shutil.rmtree(drafts, ignore_errors=True)

    def remove_sources(self, is_gone: Callable[[str], bool]) -> None:
        for name, kind in self._execute("SELECT name, kind FROM sources").fetchall():
            if is_gone(os.fsdecode(name)):
                self._remove(os.fsdecode(name), kind)

    def move_aside(self) -> Path | None:
        """Move another job's pictures to a new folder, and return that folder if there were any."""
        listed = self._execute("SELECT path, kind, stamp FROM files").fetchall()
        paths = ((self.folder / os.fsdecode(path), stamp) for path, _, stamp in listed)
        unmodified = {path for path, stamp in paths if _is_unmodified(path, stamp)}
        if any(kind == CROPS for _, kind, _ in listed) and (
            others := set(self._pictures()) - unmodified
        ):
            raise UsageError(
                f"{self.folder} holds another job's crops, which you have sorted or added to "
                f"({min(others).relative_to(self.folder)}). Give a new folder."
            )
        aside = unused_name(self.folder.resolve()) if unmodified else None
        if aside:
            for path in sorted(unmodified):
                target = aside / path.relative_to(self.folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, target)
                self._prune(path)
            inherit_permissions(aside, self.folder)
            mark_folder(aside)
        self._execute("DELETE FROM files")
        self._execute("DELETE FROM sources")
        return aside

    def _pictures(self) -> Iterator[Path]:
        """Yield the JPEG files, skipping drafts and nested output folders."""
        for top, folders, files in os.walk(self.folder):
            folders[:] = [
                name for name in folders if name != DRAFTS and not job_of(Path(top, name))
            ]
            yield from (Path(top, name) for name in files if name.endswith(".jpg"))

    def _version(self, source: str, kind: str) -> str | None:
        query = "SELECT version FROM sources WHERE name = ? AND kind = ?"
        return (self._execute(query, (os.fsencode(source), kind)).fetchone() or [None])[0]

    def _files(self, source: str, kind: str) -> dict[Path, str]:
        query = "SELECT path, stamp FROM files WHERE name = ? AND kind = ?"
        rows = self._execute(query, (os.fsencode(source), kind))
        return {self.folder / os.fsdecode(path): stamp for path, stamp in rows}

    def _remove(self, source: str, kind: str) -> None:
        for path, stamp in self._files(source, kind).items():
            if _is_unmodified(path, stamp) and path.resolve().is_relative_to(self.folder.resolve()):
                path.unlink()
                self._prune(path)
        for table in "files", "sources":
            self._execute(
                f"DELETE FROM {table} WHERE name = ? AND kind = ?", (os.fsencode(source), kind)
            )

    def _prune(self, removed: Path) -> None:
        with suppress(OSError):
            for parent in removed.relative_to(self.folder).parents[:-1]:
                (self.folder / parent).rmdir()


def check_picture_folder(folder: Path) -> None:
    """Refuse a folder unless it is new, empty, or one that `detect` or `search` has drawn in."""
    if not job_of(folder):
        check_empty(folder)


@contextmanager
def open_picture_folder(
    folder: Path, kinds: Sequence[str], job: str, moved: dict[Path, Path]
) -> Iterator[PictureFolder]:
    if not (earlier := job_of(folder)):
        mark_folder(folder, job)
    elif not (folder / _MANIFEST).exists() and any(folder.rglob("*.jpg")):
        # Release 0.1.0 wrote no manifest, so its pictures cannot be told from the user's.
        raise UsageError(
            f"{folder} holds pictures of an earlier version of logocli. Give a new folder."
        )
    with open_run_database(folder / _MANIFEST, folder, _TABLES) as database:
        pictures = PictureFolder(folder, kinds, database)
        if earlier not in ("", job):
            if aside := pictures.move_aside():
                moved[folder] = aside
            mark_folder(folder, job)
        try:
            yield pictures
        finally:
            shutil.rmtree(folder / DRAFTS, ignore_errors=True)


def _is_unmodified(path: Path, stamp: str) -> bool:
    return path.is_file() and stamp_of(path) == stamp
