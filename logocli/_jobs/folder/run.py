"""The folder job: files go through the workers and the journal, into results."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from logocli._base import UsageError
from logocli._batch.pool import Pool, Workers
from logocli._batch.progress import progress_bar
from logocli._batch.worker import Failure
from logocli._formats.media.discovery import Listing, find_media
from logocli._formats.media.reading import picture_title
from logocli._formats.outputs import check_output, digest
from logocli._formats.results.entries import Entry, PhotoResult
from logocli._formats.storage import as_location, locate, shown
from logocli._jobs.folder.failures import FailureWatch
from logocli._jobs.folder.file_keys import FileKeys
from logocli._jobs.folder.finder import Finder
from logocli._jobs.folder.journal import open_journal
from logocli._jobs.folder.output import write_outputs
from logocli._jobs.folder.pictures import check_picture_folders, open_picture_folders
from logocli._jobs.folder.summary import Summary
from logocli._jobs.folder.tasks import Task
from logocli._jobs.folder.work_plan import WorkPlan
from logocli._jobs.folder.worker import Done, Worker, WorkerElsewhere
from logocli._jobs.paths import Paths, as_list
from logocli._plugins import Plugin
from logocli._store.store import Store


@dataclass(frozen=True)
class RunOptions:
    """How files are read, and by whom. `detect` describes each."""

    fps: float
    max_megapixels: float
    timeout: float
    fresh: bool
    jobs: int | None
    scheduler: str | None
    progress: bool
    span: tuple[float, float] = (0, math.inf)

    def __post_init__(self) -> None:
        if not 0 <= self.span[0] < self.span[1]:
            raise UsageError("--to must be later than --from, and neither can be negative.")
        for name, most in ("fps", 1000), ("max_megapixels", 1e6), ("timeout", float("inf")):
            if not 0 < getattr(self, name) <= most:
                limit = f" and at most {most:,.0f}" if name != "timeout" else ""
                raise UsageError(f"--{name.replace('_', '-')} must be above 0{limit}.")
        if self.scheduler and self.jobs:
            raise UsageError("With --scheduler, the cluster's workers do the job. Drop --jobs.")


@dataclass(frozen=True)
class FolderJob:
    """`info` must hold everything that bears on the results.

    Attributes:
        cache_key: A hash of the `plugins`' code and weights. With a new one, the journal lapses.
        select: Takes all the entries, in order of name, and returns those to write.
        trained_on: The digests of the pictures that the model learned from.
    """

    finder: Finder
    plugins: Sequence[Plugin]
    cache_key: bytes
    categories: Sequence[str]
    info: Mapping[str, Any]
    totals_file: Path | None = None
    trained_on: frozenset[str] = frozenset()
    select: Callable[[Iterable[Entry]], Iterable[Entry]] = iter


def list_inputs(paths: Paths, outputs: Sequence[Path], others: Iterable[Path | None]) -> Listing:
    """Find the files to search, and refuse outputs that would replace any input."""
    listing = find_media([as_location(path) for path in as_list(paths)])
    if len({output.resolve() for output in outputs}) < len(outputs):
        raise UsageError(f"The results and the summary cannot both go to {outputs[0]}.")
    inputs = [path for path in others if path]
    for output in outputs:
        size = output.stat().st_size if output.exists() else None
        alike = (locate(listing.root, file.name) for file in listing.files if file.size == size)
        check_output(output, [*inputs, *(path for path in alike if isinstance(path, Path))])
    return listing


def run_folder(
    listing: Listing, job: FolderJob, options: RunOptions, store: Store, summary: Summary
) -> Summary:
    """Search what the journal lacks, write all results, and return `summary` filled in."""
    info = {
        "version": version("logocli"),
        "root": shown(listing.root),
        **job.info,
        "fps": float(options.fps),
        "max_megapixels": float(options.max_megapixels),
    }
    finder, moved = job.finder, summary.moved_aside
    check_picture_folders(finder.draw, finder.crops, listing)
    job_id = digest([info, job.cache_key.hex(), finder.maps is not None, finder.stills])
    with (
        open_journal(summary.output, job_id, options.fresh) as journal,
        open_picture_folders(finder.draw, finder.crops, job_id, listing, moved) as folders,
    ):
        plan = WorkPlan(listing, journal, folders, options.span, moved)
        _work(plan, job, options, store)

        def entries() -> Iterable[Entry]:
            return job.select(_marked(entry, job.trained_on) for entry in plan.entries())

        draft = partial(journal.publishing, digest([info, listing.given]), moved)
        write_outputs(entries, info, job.categories, summary, job.totals_file, draft)
    summary.reused = max(summary.photos + summary.frames - plan.done, 0)
    summary.stored += plan.stored
    return summary


def _marked(entry: Entry, trained_on: frozenset[str]) -> Entry:
    if (
        isinstance(entry, PhotoResult)
        and picture_title(entry.digest, entry.timestamp) in trained_on
    ):
        return replace(entry, trained_on=True)
    return entry


def _work(plan: WorkPlan, job: FolderJob, options: RunOptions, store: Store) -> None:
    worker = Worker(
        job.finder, FileKeys(plan.listing.root), store, options.fps, options.max_megapixels
    )
    watch = FailureWatch(plan.journal.has_results())
    with ExitStack() as stack:
        cluster = options.scheduler and stack.enter_context(_cluster(options.scheduler))
        pool = stack.enter_context(Pool(options.jobs))
        elsewhere = WorkerElsewhere(worker, job.plugins)
        for stage in plan.stages():
            if not (total := sum(task.amount for task in stage.due())):
                continue
            shares: list[tuple[Workers, Callable[[Task], Done], Iterable[Task]]]
            shares = [(pool, worker, stage.due())]
            if cluster:  # The store is on this machine, so what it holds is done here.
                far: list[Task] = []
                near = _stored(stage.due(), worker, far)
                shares = [(pool, worker, near), (cluster, elsewhere, far)]
            with progress_bar(stage.label, total, options.progress, stage.unit) as bar:
                for workers, work, tasks in shares:
                    for task, outcome in _outcomes(workers, work, tasks, options.timeout, watch):
                        if isinstance(outcome, Done) and outcome.unsent:
                            store.put(*outcome.unsent)
                        plan.note(task, outcome)
                        bar.update(task.amount)
    watch.check_at_end()


def _outcomes(
    workers: Workers,
    work: Callable[[Task], Done],
    tasks: Iterable[Task],
    timeout: float,
    watch: FailureWatch,
) -> Iterator[tuple[Task, Done | Failure]]:
    remaining = iter(tasks)
    for first in remaining:  # It comes round again only after a false alarm.
        started = chain([first], watch.until_alarmed(remaining))
        timed = ((task, timeout * task.weight) for task in started)
        for task, outcome in workers.as_completed(work, timed):
            yield task, outcome
            if isinstance(outcome, Failure):
                watch.note_failure(outcome)
            elif outcome.results:
                watch.note_success()
        watch.check_when_idle()


def _stored(tasks: Iterable[Task], worker: Worker, others: list[Task]) -> Iterator[Task]:
    """Yield the tasks whose pictures need not be read, and put the rest in `others`."""

    for task in tasks:
        if worker.is_stored(task):
            yield task
        else:
            others.append(task)


def _cluster(address: str) -> Workers:
    try:
        from logocli._batch.cluster import Cluster
    except ImportError:
        raise UsageError("--scheduler needs Dask. Install logocli's 'dask' extra.") from None
    return Cluster(address)
