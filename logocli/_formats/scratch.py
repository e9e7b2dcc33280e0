"""Private temporary folders for unfinished output, created beside its destination.

Each holds a file lock, which the OS releases however the process ends. A later run removes the
folders that are no longer locked.
"""

import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from logocli._base import LogocliError

_NAME = ".logocli-{}.partial"
_CONTENTS = "contents"
# Another run may hold a stopped run's lock while it removes that folder.
_LOCK_TIMEOUT_SECONDS = 0.5
_SECONDS_TO_TAKE_LOCK = 0.5


@contextmanager
def scratch_folder(output: Path) -> Iterator[Path]:
    """Yield an empty folder on the disk of `output`. An `OSError` becomes a `LogocliError`."""
    folder = output.with_name(_NAME.format(uuid.uuid4().hex[:12]))
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(output.parent)
        folder.mkdir(exist_ok=True)
        with _locked_until_removed(folder, _LOCK_TIMEOUT_SECONDS):
            (folder / _CONTENTS).mkdir(0o700)
            yield folder / _CONTENTS
    except OSError as error:
        raise cannot_write(output, error) from None


def cannot_write(path: Path, error: OSError) -> LogocliError:
    return LogocliError(
        f"Cannot write {path}: {error.strerror or error}. Free some space or write elsewhere."
    )


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(_NAME.format("*")):
        with suppress(OSError):
            # A new folder without contents is one whose run is about to take the lock.
            age = time.time() - folder.stat().st_mtime
            if (folder / _CONTENTS).exists() or age > _SECONDS_TO_TAKE_LOCK:
                with _locked_until_removed(folder, timeout=0):
                    pass


@contextmanager
def _locked_until_removed(folder: Path, timeout: float) -> Iterator[None]:
    lock = FileLock(folder / "lock", timeout)
    lock.acquire()
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        with suppress(OSError):  # Windows deletes the lock's file only once it is released.
            folder.rmdir()
