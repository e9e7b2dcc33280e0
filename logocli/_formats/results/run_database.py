"""A SQLite file beside an output, locked so that only one run uses it at a time."""

import random
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from logocli._base import LogocliError

_LOCK_ATTEMPTS = 5
# The exclusive lock keeps a second run out, and the system releases it however this one ends.
_OPENING = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    {tables}
    COMMIT;
"""


@contextmanager
def open_run_database(path: Path, output: Path, tables: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(_connect(path, output, tables)) as database:
            yield database
    except sqlite3.OperationalError as error:
        raise LogocliError(
            f"Cannot write {path}: {error}. Free some space, then run the same command to go on."
        ) from None
    except sqlite3.DatabaseError as error:
        raise LogocliError(f"{path} is damaged ({error}). Delete it and run again.") from None


def _connect(path: Path, output: Path, tables: str) -> sqlite3.Connection:
    for _ in range(_LOCK_ATTEMPTS):
        database = sqlite3.connect(path, timeout=0, isolation_level=None)
        try:
            return database.executescript(_OPENING.format(tables=tables)).connection
        except sqlite3.Error as error:
            database.close()
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
        # Two runs that start at the same moment can each stand in the other's way.
        time.sleep(random.uniform(0.02, 0.2))
    raise LogocliError(f"Another run is writing {output}. Wait for it, or choose another output.")
