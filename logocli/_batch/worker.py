"""What runs inside a worker process."""

import ctypes
import os
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle

from logocli._base.errors import LogocliError, PhotoError

_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Failure:
    """Why one item has no result. If `fatal`, no other item would fare better."""

    reason: str
    fatal: bool = False

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        if isinstance(error, LogocliError):
            return cls(str(error), fatal=not isinstance(error, PhotoError))
        return cls(" ".join(f"{type(error).__name__}: {error}".split()))


def serve(connection: Connection) -> None:
    """Answer each pickled `(task or None, item)` with a result or a `Failure`, until the end."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    if sys.platform == "linux":
        # The closed pipe ends an idle worker; this ends one that is stuck in compiled code.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    task: Callable[[Any], Any]
    while True:
        try:
            message = connection.recv_bytes()
        except (EOFError, OSError):
            os._exit(0)
        try:
            new_task, item = cloudpickle.loads(message)
            if new_task is not None:
                task = cloudpickle.loads(new_task)
        except Exception as error:
            answer = Failure(f"A worker cannot start: {Failure.of(error).reason}", fatal=True)
        else:
            try:
                answer = task(item)
            except Exception as error:
                answer = Failure.of(error)
        try:
            connection.send_bytes(cloudpickle.dumps(answer))
        except OSError:
            os._exit(0)
