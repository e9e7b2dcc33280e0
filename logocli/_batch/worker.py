"""What runs inside a worker process."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, NoReturn

import cloudpickle

from logocli._base import LogocliError, PhotoError, redacted

if sys.platform == "win32":
    import _winapi

READY = b""
"""The message that a worker sends once it has loaded a new task."""

_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Failure:
    """Why one item has no result.

    Attributes:
        fatal: Every other item would fail too, so the job must stop.
        is_unreadable: The item's file could not be read.
    """

    reason: str
    fatal: bool = False
    is_unreadable: bool = False

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        if isinstance(error, PhotoError):
            return cls(str(error), is_unreadable=True)
        if isinstance(error, LogocliError):
            return cls(str(error), fatal=True)
        return cls(redacted(" ".join(f"{type(error).__name__}: {error}".split())))


def serve(connection: Connection, parent: int) -> NoReturn:
    """Answer each pickled `(task or None, item)` with a result or a `Failure`, until the end."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    _die_with(parent)
    task: Callable[[Any], Any]
    while True:
        message = _or_exit(connection.recv_bytes)
        try:
            new_task, item = cloudpickle.loads(message)
            if new_task is not None:
                task = cloudpickle.loads(new_task)
                _or_exit(connection.send_bytes, READY)
        except Exception as error:
            failure = Failure(f"A worker cannot start: {Failure.of(error).reason}", fatal=True)
            _or_exit(connection.send_bytes, cloudpickle.dumps(failure))
            os._exit(1)
        try:
            answer = cloudpickle.dumps(task(item))
        except Exception as error:
            answer = cloudpickle.dumps(Failure.of(error))
        _or_exit(connection.send_bytes, answer)


def _or_exit(transfer: Callable[..., Any], *arguments: bytes) -> Any:
    try:
        return transfer(*arguments)
    except (EOFError, OSError):
        os._exit(0)


def _die_with(parent: int) -> None:
    """Exit when the parent does. A closed pipe ends only an idle worker, not a busy one."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        if sys.platform == "win32":  # There, `getppid` still returns the dead parent's id.
            wait([_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)])
        else:
            while os.getppid() == parent:
                time.sleep(1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
