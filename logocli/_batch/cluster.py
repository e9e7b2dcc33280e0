"""Running on Dask distributed.

Each thread of a Dask worker hands its items to a process of ours, as a local run does. So the
results are the same, and a photo that crashes or hangs takes no Dask worker with it.
"""

import logging
import multiprocessing
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.metadata import version
from itertools import count, islice
from typing import Any, Self, cast

import cloudpickle
import distributed
from distributed.utils import silence_logging_cmgr

from logocli._base import LogocliError, redacted
from logocli._batch.pool import Item, Pool, Result
from logocli._batch.worker import Failure

_CONNECT_SECONDS = 15
_QUEUED_PER_THREAD = 4
_RECOUNT_EVERY = 50


class Cluster:
    """The workers of a Dask scheduler. They may come and go during a job."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._name = f"logocli-{uuid.uuid4().hex}"
        self._task: object = None

    def __enter__(self) -> Self:
        try:
            self._client = distributed.Client(
                self._address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise LogocliError(
                f"Cannot reach a Dask scheduler at {self._address} ({error}). Start one with "
                "'dask scheduler', and give the address that it prints."
            ) from None
        return self

    def __exit__(self, *exception: object) -> None:
        if self._task is not None and self._client.status == "running":
            with suppress(OSError, CancelledError):
                self._client.unregister_worker_plugin(self._name)
        # Dask logs a traceback if it is closed while it tries to reach a lost scheduler again.
        with silence_logging_cmgr(logging.CRITICAL):
            self._client.close()

    def as_completed(
        self, task: Callable[[Item], Result], items: Iterable[tuple[Item, float]]
    ) -> Iterator[tuple[Item, Result | Failure]]:
        waiting = iter(items)
        pending: dict[Any, Item] = {}
        completed = distributed.as_completed(loop=self._client.loop)
        try:
            self._install(task)
            for finished in count():
                if finished % _RECOUNT_EVERY == 0:
                    window = _QUEUED_PER_THREAD * self._threads()
                for item, timeout in islice(waiting, max(0, window - len(pending))):
                    # As bytes, so that Dask mistakes no part of an item for a key or a task.
                    message = cloudpickle.dumps((item, timeout))
                    future = self._client.submit(_run, self._name, message, pure=False)
                    pending[future] = item
                    completed.add(future)
                if not pending:
                    return
                future = next(completed)
                yield pending.pop(future), _outcome(future)
        except LogocliError:
            raise
        except Exception as error:  # Dask passes on whatever was raised on another machine.
            raise LogocliError(
                f"The cluster at {self._address} failed ({Failure.of(error).reason}). Check that "
                "it runs, with this version of logocli on every machine; then run the same "
                "command to go on."
            ) from None

    def _install(self, task: object) -> None:
        """Send the task as a worker plugin, which Dask also gives to workers that join later."""
        if task is not self._task:
            self._client.register_plugin(_CleanupPlugin(self._name, self._client.id), self._name)
            self._task = task
            self._client.register_plugin(_TaskPlugin(cloudpickle.dumps(task)), self._name)

    def _threads(self) -> int:
        threads = sum(self._client.nthreads().values())
        if not threads:
            logging.getLogger("logocli").warning(
                "Waiting for a worker to join %s.", redacted(self._address)
            )
        return max(threads, 2)


class _TaskPlugin(distributed.WorkerPlugin):
    """Holds a job's task on a Dask worker, and a process for each of the worker's threads."""

    def __init__(self, task: bytes) -> None:
        self._task = task
        self._version = version("logocli")

    def setup(self, worker: Any) -> None:
        self._pools: dict[int, Pool] = {}
        self._error: str | None = None
        if (installed := version("logocli")) != self._version:
            self._error = (
                f"A worker has logocli {installed}, not {self._version}. Install the same."
            )
        # Python forbids a daemon to have children. It is safe here: ours exit with their parent.
        multiprocessing.current_process().daemon = False

    def teardown(self, worker: Any) -> None:
        self._error = "The job was stopped."
        for pool in list(self._pools.values()):
            pool.cancel()

    def run(self, item: object, timeout: float) -> Any:
        if self._error:
            return Failure(self._error, fatal=True)
        pool = self._pools.setdefault(threading.get_ident(), Pool(1, threads=1))
        try:
            ((_, outcome),) = pool.run_pickled(self._task, [(item, timeout)])
        except LogocliError as error:
            return Failure.of(error)
        return outcome


class _CleanupPlugin(distributed.SchedulerPlugin):
    """Removes a job's task from the workers when its client disconnects, even by `kill -9`."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self._client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self.name)
            if self.name in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)


def _run(plugin_name: str, message: bytes) -> Any:
    worker = distributed.get_worker()
    outcome = cast(_TaskPlugin, worker.plugins[plugin_name]).run(*cloudpickle.loads(message))
    if worker.status in (distributed.Status.closing, distributed.Status.closed):
        raise distributed.Reschedule  # The Dask worker's shutdown killed the item's process.
    return outcome


def _outcome(future: Any) -> Any:
    try:
        outcome = future.result()
    except distributed.KilledWorker:
        return Failure("several Dask workers died on it")
    if isinstance(outcome, Failure) and outcome.fatal:
        raise LogocliError(outcome.reason)
    return outcome
