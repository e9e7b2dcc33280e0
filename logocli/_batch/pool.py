"""Spawned workers, each with one item at a time, so that a fault is known as that item's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from multiprocessing.connection import wait
from typing import Any, Self, TypeVar

import cloudpickle
from loky.backend import get_context

from logocli._base.errors import LogocliError
from logocli._base.threads import THREADS_VARIABLE, usable_cores
from logocli._batch.progress import progress_bar
from logocli._batch.worker import Failure, serve

Item = TypeVar("Item")
Result = TypeVar("Result")

# One thread each keeps sums in one order, and so results the same, for any number of workers.
_SINGLE_THREADED = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


class _Worker:
    def __init__(self, threads: int) -> None:
        # Forked workers hang in OpenCV, and loky spawns without running the caller's script again.
        context = get_context("loky")
        self.connection, far_end = context.Pipe()
        environment = dict.fromkeys(_SINGLE_THREADED, "1") | {THREADS_VARIABLE: str(threads)}
        self.process = context.Process(target=serve, args=(far_end,), env=environment, daemon=True)
        self.process.start()
        far_end.close()
        self.task: bytes | None = None

    def send(self, task: bytes, item: object) -> None:
        self.connection.send_bytes(cloudpickle.dumps((None if task is self.task else task, item)))
        self.task = task

    def stop(self) -> None:
        self.process.terminate()
        self.connection.close()
        self.process.join()


class Pool:
    """Up to `jobs` workers, started when needed; one for each core by default."""

    def __init__(self, jobs: int | None = None, progress: bool = False) -> None:
        self.jobs = jobs or usable_cores()
        self.progress = progress
        self._idle: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        while self._idle:
            self._idle.pop().stop()

    def map(
        self, task: Callable[[Item], Result], items: Sequence[Item], label: str
    ) -> Iterator[Result]:
        """Yield each item's result in order. Any failure ends the job."""
        for item, result in zip(items, self.attempt(task, items, label), strict=True):
            if isinstance(result, Failure):
                name = getattr(item, "name", "a photo")
                raise LogocliError(f"{label} failed on {name}: {result.reason}")
            yield result

    def attempt(
        self, task: Callable[[Item], Result], items: Sequence[Item], label: str
    ) -> Iterator[Result | Failure]:
        """Yield each item's result or failure, in order."""
        early: dict[int, Result | Failure] = {}
        due = 0
        with progress_bar(label, len(items), self.progress) as bar:
            for index, result in self.as_completed(task, items):
                bar.update()
                early[index] = result
                while due in early:
                    yield early.pop(due)
                    due += 1

    def as_completed(
        self, task: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[int, Result | Failure]]:
        """Yield each item's index with its result or failure, as they come."""
        pickled = cloudpickle.dumps(task)
        waiting = enumerate(items)
        busy: dict[Any, tuple[_Worker, int]] = {}
        done: list[tuple[int, Result | Failure]] = []
        try:
            while True:
                batch = [
                    pair for _, pair in zip(range(self.jobs - len(busy)), waiting, strict=False)
                ]
                # All are started before any is sent to, since sending waits for its imports.
                while len(self._idle) < len(batch):
                    self._idle.append(_Worker(max(1, usable_cores() // self.jobs)))
                for index, item in batch:
                    worker = self._idle.pop()
                    busy[worker.connection] = worker, index
                    worker.send(pickled, item)
                yield from done
                if not busy:
                    return
                done = [self._collect(*busy.pop(ready)) for ready in wait(list(busy))]
        finally:
            for worker, _ in busy.values():
                worker.stop()

    def _collect(self, worker: _Worker, index: int) -> tuple[int, Any]:
        try:
            result = cloudpickle.loads(worker.connection.recv_bytes())
        except (EOFError, OSError):
            worker.stop()
            return index, Failure(f"its worker crashed (exit code {worker.process.exitcode})")
        self._idle.append(worker)
        if isinstance(result, Failure) and result.fatal:
            raise LogocliError(result.reason)
        return index, result
