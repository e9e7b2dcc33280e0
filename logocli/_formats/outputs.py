"""Writing files without losing any."""

import itertools
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from logocli._base.errors import LogocliError, UsageError

OUTPUT_MARKER = ".logocli-output"
"""A file that marks a folder of pictures as ours, so that it is never read back as input."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block succeeds."""
    temporary = path.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        temporary.replace(path)
    except OSError as error:
        raise LogocliError(
            f"Cannot write {path}: {error.strerror or error}. Free some space or write elsewhere."
        ) from None
    finally:
        if temporary.exists():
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
    names = (path.with_name(f"{path.stem}.{n}{path.suffix}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def claim_folder(folder: Path) -> None:
    """Make a folder for our pictures. One that holds the user's own files is refused."""
    marker = folder / OUTPUT_MARKER
    if folder.exists() and not marker.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists and holds other files. Give a new or empty folder.")
    with replacing(marker) as temporary:
        temporary.write_text("Written by logocli, which does not read this folder as input.\n")
