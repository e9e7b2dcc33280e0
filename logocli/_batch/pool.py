"""A process pool with one item per worker, so that a crash or hang is traced to its item."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from multiprocessing.connection import wait
from typing import Any, Protocol, Self, TypeVar
from weakref import WeakSet

import cloudpickle

from logocli._base import LogocliError, usable_cores
from logocli._batch.process import WorkerProcess
from logocli._batch.progress import progress_bar
from logocli._batch.worker import READY, Failure

Item = TypeVar("Item")
Result = TypeVar("Result")

_TICK_SECONDS = 0.5


class Workers(Protocol):
    """Processes on this machine, or a cluster."""

    def __enter__(self) -> Self: ...

    def __exit__(self, *exception: object) -> None: ...

    def as_completed(
        self, task: Callable[[Item], Result], items: Iterable[tuple[Item, float]]
    ) -> Iterator[tuple[Item, Result | Failure]]:
        """Take (item, timeout in seconds) pairs; yield (item, result or failure) as each ends."""


@dataclass
class _Attempt:
    item: Any
    timeout: float
    elapsed: float = 0.0
    is_retry: bool = False


class Pool:
    """Up to `jobs` workers, started when needed; one for each core by default."""

    def __init__(
        self, jobs: int | None = None, progress: bool = False, threads: int | None = None
    ) -> None:
        self.jobs = jobs or usable_cores()
        self.progress = progress
        self._threads = threads or max(1, usable_cores() // self.jobs)
        self._idle: list[WorkerProcess] = []
        self._started: WeakSet[WorkerProcess] = WeakSet()
        self._is_cancelled = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in list(self._started):
            worker.stop()
        self._idle.clear()

    def cancel(self) -> None:
        """Kill the workers and refuse further work. Safe to call from another thread."""
        self._is_cancelled = True
        for worker in list(self._started):
            worker.kill()

    def map(
        self, task: Callable[[Item], Result], items: Sequence[Item], label: str
    ) -> Iterator[Result]:
        """Yield each item's result in order. Any failure ends the job."""
        numbered = ((pair, math.inf) for pair in enumerate(items))
        buffered: dict[int, Result] = {}
        next_index = 0
        with progress_bar(label, len(items), self.progress) as bar:
            for (index, item), result in self.as_completed(lambda pair: task(pair[1]), numbered):
                if isinstance(result, Failure):
                    name = getattr(item, "name", "a photo")
                    raise LogocliError(f"{label} failed on {name}: {result.reason}")
                bar.update()
                buffered[index] = result
                while next_index in buffered:
                    yield buffered.pop(next_index)
                    next_index += 1

    def as_completed(
        self, task: Callable[[Item], Result], items: Iterable[tuple[Item, float]]
    ) -> Iterator[tuple[Item, Result | Failure]]:
        return self.run_pickled(cloudpickle.dumps(task), items)

    def run_pickled(
        self, task: bytes, items: Iterable[tuple[Item, float]]
    ) -> Iterator[tuple[Item, Any]]:
        waiting = (_Attempt(*pair) for pair in items)
        retries: list[_Attempt] = []
        done: list[tuple[Item, Any]] = []
        busy: dict[WorkerProcess, _Attempt] = {}
        try:
            while not self._is_cancelled:
                free_slots = self.jobs - len(busy) - len(retries)
                self._start(task, [*retries, *islice(waiting, free_slots)], busy)
                yield from done
                if not busy:
                    return
                retries, done = [], []
                for attempt, outcome in self._collect(busy):
                    if isinstance(outcome, _Attempt):
                        retries.append(outcome)
                    elif isinstance(outcome, Failure) and outcome.fatal:
                        raise LogocliError(outcome.reason)
                    else:
                        done.append((attempt.item, outcome))
            raise LogocliError("The job was stopped.")
        finally:
            for worker in busy:
                worker.stop()

    def _start(
        self, task: bytes, attempts: list[_Attempt], busy: dict[WorkerProcess, _Attempt]
    ) -> None:
        self._idle = [worker for worker in self._idle if worker.is_alive()]
        # Start all workers first: `send` blocks until a worker has finished its imports.
        while len(self._idle) < len(attempts):
            self._idle.append(WorkerProcess(self._threads))
            self._started.add(self._idle[-1])
        for attempt in attempts:
            worker = self._idle.pop()
            busy[worker] = attempt
            worker.send(task, attempt.item)

    def _collect(self, busy: dict[WorkerProcess, _Attempt]) -> Iterator[tuple[_Attempt, Any]]:
        """Poll once; yield each finished attempt with its result, its failure or its retry."""
        before = time.monotonic()
        answered = wait([worker.connection for worker in busy], _TICK_SECONDS)
        # Capped, so that a suspended job (Ctrl-Z, sleep) does not time its items out.
        passed = min(time.monotonic() - before, 2 * _TICK_SECONDS)
        for worker, attempt in list(busy.items()):
            if worker.connection in answered:
                try:
                    answer = worker.connection.recv_bytes()
                except (EOFError, OSError):
                    yield busy.pop(worker), _after_crash(attempt, worker)
                    continue
                worker.is_ready = True
                if answer != READY:
                    self._idle.append(worker)
                    yield busy.pop(worker), cloudpickle.loads(answer)
            elif worker.is_ready:
                attempt.elapsed += passed
                if attempt.elapsed > attempt.timeout:
                    worker.stop()
                    yield busy.pop(worker), Failure(f"not done after {attempt.timeout:.0f} seconds")


def _after_crash(attempt: _Attempt, worker: WorkerProcess) -> _Attempt | Failure:
    """A worker may be killed from outside, so an item is blamed only for a second crash."""
    code = worker.stop()
    if not attempt.is_retry:
        return replace(attempt, elapsed=0.0, is_retry=True)
    if worker.is_ready:
        return Failure(f"its worker crashed (exit code {code})")
    return Failure(
        f"A worker crashed as it started (exit code {code}). Try fewer --jobs.", fatal=True
    )
