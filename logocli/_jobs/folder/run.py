"""What `detect` and `propose` share: files through the workers and the journal, into results."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from logocli._base.errors import UsageError
from logocli._batch.pool import Pool, Workers
from logocli._batch.progress import progress_bar
from logocli._formats.media.discovery import Listing, find_media
from logocli._formats.outputs import check_claimable, check_output, claim_folder, digest
from logocli._formats.results.journal import Record, open_journal
from logocli._formats.results.pictures import PictureFolders
from logocli._formats.storage import as_location, locate, without_password
from logocli._jobs.folder.output import write_outputs
from logocli._jobs.folder.search import Finder, Search, SearchElsewhere, Task
from logocli._jobs.folder.summary import Summary
from logocli._jobs.folder.work_plan import WorkPlan
from logocli._jobs.paths import Paths
from logocli._plugins.contract import Plugin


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

    def __post_init__(self) -> None:
        for name, most in ("fps", 1000), ("max_megapixels", 1e6), ("timeout", float("inf")):
            if not 0 < getattr(self, name) <= most:
                limit = f" and at most {most:,.0f}" if name != "timeout" else ""
                raise UsageError(f"--{name.replace('_', '-')} must be above 0{limit}.")
        if self.scheduler and self.jobs:
            raise UsageError("With --scheduler, the cluster's workers do the job. Drop --jobs.")


@dataclass(frozen=True)
class FolderJob:
    """What to do with each picture. `info` must hold everything that bears on the results."""

    find: Finder
    plugins: Sequence[Plugin]
    categories: Sequence[str]
    info: Mapping[str, Any]
    pictures: PictureFolders = field(default_factory=PictureFolders)
    maps: bool = False
    totals_file: Path | None = None


def list_inputs(paths: Paths, outputs: Sequence[Path], others: Iterable[Path | None]) -> Listing:
    """Find the files to search, and refuse outputs that would replace any input."""
    given = [paths] if isinstance(paths, str | Path) else paths
    listing = find_media([as_location(path) for path in given])
    if len({output.resolve() for output in outputs}) < len(outputs):
        raise UsageError(f"The results and the summary cannot both go to {outputs[0]}.")
    inputs = [path for path in others if path]
    for output in outputs:
        size = output.stat().st_size if output.exists() else None
        alike = (locate(listing.root, file.name) for file in listing.files if file.size == size)
        check_output(output, [*inputs, *(path for path in alike if isinstance(path, Path))])
    return listing


def run_folder(listing: Listing, job: FolderJob, options: RunOptions, summary: Summary) -> Summary:
    """Search what the journal lacks, write all results, and return `summary` filled in."""
    info = {
        "version": version("logocli"),
        "root": without_password(listing.root),
        **job.info,
        "fps": float(options.fps),
        "max_megapixels": float(options.max_megapixels),
    }
    _check_folders(job.pictures.folders, listing)
    identity = digest([info, _code_digest(job.plugins), job.maps])
    with open_journal(summary.output, digest([identity, job.pictures]), options.fresh) as journal:
        for folder in job.pictures.folders:
            if aside := claim_folder(folder, identity):
                summary.moved_aside[folder] = aside
        plan = WorkPlan(listing, journal, job.pictures)
        _search(plan, job, options)
        draft = partial(journal.publishing, digest([info, listing.given]), summary.moved_aside)
        write_outputs(plan.entries(), info, job.categories, summary, job.totals_file, draft)
    summary.reused = summary.photos + summary.frames - plan.searched
    return summary


def _search(plan: WorkPlan, job: FolderJob, options: RunOptions) -> None:
    search = Search(plan.listing.root, job.find, options.fps, options.max_megapixels)
    work: Callable[[Task], Record] = search
    if options.scheduler:
        work = SearchElsewhere(search, job.plugins, job.pictures.folders)

    def do(tasks: Iterable[Task], total: int, unit: str) -> None:
        timed = ((task, options.timeout * task.weight) for task in tasks)
        with progress_bar("Searching", total, options.progress, unit) as bar:
            for task, outcome in workers.as_completed(work, timed):
                plan.note(task, outcome)
                bar.update(len(task.samples) or 1)

    with _workers(options) as workers:
        if files := plan.files_due():
            do(map(Task, files), len(files), "file")
        if runs := plan.frames_due():
            do(runs, sum(len(run.samples) for run in runs), "frame")


def _workers(options: RunOptions) -> Workers:
    if options.scheduler is None:
        return Pool(options.jobs)
    try:
        from logocli._batch.cluster import Cluster
    except ImportError:
        raise UsageError("--scheduler needs Dask. Install logocli's 'dask' extra.") from None
    return Cluster(options.scheduler)


def _check_folders(folders: Sequence[Path], listing: Listing) -> None:
    if folders and isinstance(listing.root, Path):
        for path in ((listing.root / name).resolve() for name in listing.given):
            for folder in folders:
                if path.is_relative_to(folder.resolve()):
                    raise UsageError(f"{folder} holds the input. Choose another for the pictures.")
    for folder in folders:
        check_claimable(folder)


def _code_digest(plugins: Sequence[Plugin]) -> str:
    """Hash the plugins' source, so that an upgrade or an author's edit is a different job."""
    hashed = hashlib.sha256()
    for package in sorted({type(plugin).__module__.partition(".")[0] for plugin in plugins}):
        module = Path(getattr(sys.modules.get(package), "__file__", None) or "")
        for path in sorted(module.parent.rglob("*.py")) if module.stem == "__init__" else [module]:
            hashed.update(path.read_bytes() if path.is_file() else b"")
    return hashed.hexdigest()
