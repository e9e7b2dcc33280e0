"""One spawned worker process, as its parent sees it."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker

import cloudpickle
from loky.backend import get_context

from logocli._base import THREADS_VARIABLE
from logocli._batch.worker import serve

# Single-threaded libraries sum in a fixed order, so results do not depend on the worker count.
_SINGLE_THREADED = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


class WorkerProcess:
    """`is_ready` is false from when a new task is sent until the worker has loaded it."""

    def __init__(self, threads: int) -> None:
        # Forked workers hang in OpenCV, and loky spawns without running the caller's script again.
        context = get_context("loky")
        self.connection, child_end = context.Pipe()
        environment = dict.fromkeys(_SINGLE_THREADED, "1") | {
            THREADS_VARIABLE: str(threads),
            "PYTHONSAFEPATH": "1",
        }
        self._process = context.Process(
            target=serve, args=(child_end, os.getpid()), env=environment, daemon=True
        )
        with _sigint_blocked():
            self._process.start()
        child_end.close()
        self._task: bytes | None = None
        self.is_ready = False

    def send(self, task: bytes, item: object) -> None:
        """Hand over an item, and the pickled task unless the worker has it."""
        self.is_ready = task == self._task
        self._task = task
        message = cloudpickle.dumps((None if self.is_ready else task, item))
        with suppress(OSError):  # A dead worker is detected when its answer is read.
            self.connection.send_bytes(message)

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def kill(self) -> None:
        """End the process, whatever it is doing."""
        if self.is_alive():
            os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        self._process.join()

    def stop(self) -> int:
        """End the process, close its pipe, and return its exit code."""
        self.kill()
        self.connection.close()
        return self._process.exitcode


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Block SIGINT. A child inherits the mask, so Ctrl-C cannot interrupt its start-up."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # Its first start would clear the mask.
    old_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, old_mask)
