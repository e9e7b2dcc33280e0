"""The rule for every output: overwrite only a file that the same job wrote and nobody changed.

`check_output` refuses an input or a read-only file. `move_into_place` renames any other file that
is in the way.
"""

import filecmp
import hashlib
import itertools
import json
import logging
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from logocli._base import UsageError
from logocli._formats.scratch import scratch_folder

OUTPUT_MARKER = ".logocli-output"
"""A file that marks a folder of pictures as output, so that it is never read back as input."""

_DRAFT = "draft"
_OS_METADATA_FILES = {".DS_Store", "Thumbs.db", "desktop.ini"}


@contextmanager
def publishing(
    path: Path, moved: dict[Path, Path] | None = None, stamp: str = ""
) -> Iterator[Path]:
    """Yield a temporary path to write to, and move that file to `path` on success.

    Args:
        moved: Records the new name of a file that was in the way. If None, that is logged.
        stamp: The `stamp_of` this job's earlier output. A file that still has it is overwritten.
    """
    with scratch_folder(path) as folder:
        yield folder / _DRAFT
        if aside := move_into_place(folder / _DRAFT, path, stamp):
            if moved is None:
                logging.getLogger("logocli").warning("The earlier %s is kept as %s.", path, aside)
            else:
                moved[path] = aside


def move_into_place(draft: Path, path: Path, stamp: str = "") -> Path | None:
    """Rename `draft` to `path`, and return the new name of any file that was moved aside."""
    is_foreign = os.path.lexists(path) and stamp_of(path) != stamp
    is_identical = is_foreign and path.is_file() and filecmp.cmp(draft, path, shallow=False)
    inherit_permissions(draft, path)
    aside = path.rename(unused_name(path)) if is_foreign and not is_identical else None
    draft.replace(path)
    return aside


def inherit_permissions(draft: Path, path: Path) -> None:
    """Copy the mode of `path`, if it exists, to `draft`, so that a private output stays private."""
    if path.exists() and path.is_dir() == draft.is_dir():
        with suppress(PermissionError):  # Some disks, such as memory cards, have no modes.
            shutil.copymode(path, draft)


def stamp_of(path: Path) -> str:
    """Return text that changes when a file is edited."""
    status = path.lstat()
    return f"{status.st_size}.{status.st_mtime_ns}"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, which atomically overwrites `path` on success."""
    with scratch_folder(path) as folder:
        yield folder / _DRAFT
        inherit_permissions(folder / _DRAFT, path)
        (folder / _DRAFT).replace(path)


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is an input."""
    if path.is_dir():
        raise UsageError(f"The output {path} is a folder. Give a file name.")
    if path.exists():
        if not path.is_file():
            raise UsageError(f"The output {path} is not an ordinary file. Give a file name.")
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise UsageError(f"The output {path} is also an input. Choose another name.")
        if not path.stat().st_mode & stat.S_IWUSR:
            raise UsageError(f"The output {path} is read-only. Choose another name.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Write elsewhere.") from None


def mark_folder(folder: Path, job: str = "") -> None:
    with replacing(folder / OUTPUT_MARKER) as temporary:
        temporary.write_text(
            f"Written by logocli, which does not read this folder as input.\n{job}"
        )


def job_of(folder: Path) -> str:
    """Return the job that a folder was marked with, if any."""
    marker = folder / OUTPUT_MARKER
    return marker.read_text(errors="replace").partition("\n")[2] if marker.is_file() else ""


def check_empty(folder: Path) -> None:
    if os.path.lexists(folder) and (
        not folder.is_dir() or set(os.listdir(folder)) - _OS_METADATA_FILES  # noqa: PTH208
    ):
        raise UsageError(f"{folder} exists and holds other files. Give a new or empty folder.")


def digest(value: object) -> str:
    """Return a hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def unused_name(path: Path) -> Path:
    """Return the first free name among `name.1.ext`, `name.2.ext` and so on."""
    names = (path.with_name(f"{path.stem}.{n}{path.suffix}") for n in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))
