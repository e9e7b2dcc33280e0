"""Writing files without losing any."""

import hashlib
import itertools
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from logocli._base.errors import LogocliError, UsageError

OUTPUT_MARKER = ".logocli-output"
"""A file that marks a folder of pictures as ours, so that it is never read back as input."""


@contextmanager
def replacing(path: Path, writer: str | None = None) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block succeeds.

    A named `writer` always gets the same one, and so reuses what it left when it was killed.
    """
    token = uuid.uuid4().hex if writer is None else digest([writer, path.name])
    temporary = path.with_name(f".{token[:12]}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        temporary.replace(path)
    except OSError as error:
        raise LogocliError(
            f"Cannot write {path}: {error.strerror or error}. Free some space or write elsewhere."
        ) from None
    finally:
        if os.path.isdir(temporary):  # noqa: PTH112 Never raises.
            shutil.rmtree(temporary)
        with suppress(OSError):
            temporary.unlink()


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is an input."""
    if path.is_dir():
        raise UsageError(f"The output {path} is a folder. Give a file name.")
    if path.exists():
        if not path.is_file():
            raise UsageError(f"The output {path} is not an ordinary file. Give a file name.")
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise UsageError(f"The output {path} is also an input. Choose another name.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Write elsewhere.") from None


def move_aside(path: Path) -> Path:
    """Rename a file to the first free name among `name.1.ext`, `name.2.ext` and so on."""
    return path.rename(_free_name(path))


def claim_folder(folder: Path, job: str = "") -> Path | None:
    """Make a folder for our pictures. One that holds the user's own files is refused.

    Another `job`'s pictures would pass for this one's, so they are moved: return where to.
    """
    marker, aside = folder / OUTPUT_MARKER, None
    text = f"Written by logocli, which does not read this folder as input.\n{job}"
    check_claimable(folder)
    if job and marker.exists() and marker.read_text() != text:
        # The results may lie in this folder too, and must stay.
        pictures = [path for path in folder.iterdir() if path.suffix == ".jpg" or path.is_dir()]
        if pictures:
            aside = _free_name(folder.resolve())
            aside.mkdir()
            for path in marker, *pictures:
                shutil.move(path, aside / path.name)
    with replacing(marker) as temporary:
        temporary.write_text(text)
    return aside


def check_claimable(folder: Path) -> None:
    if not (folder / OUTPUT_MARKER).exists():
        check_empty(folder)


def check_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise UsageError(f"{folder} exists and holds other files. Give a new or empty folder.")


def digest(value: object) -> str:
    """Return a hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


def _free_name(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}.{n}{path.suffix}") for n in itertools.count(1))
    return next(name for name in names if not name.exists())
