"""A folder's work, task by task: what the journal lacks, and what it holds."""

from collections.abc import Iterator
from dataclasses import dataclass

from logocli._batch.worker import Failure
from logocli._formats.media.discovery import File, Listing
from logocli._formats.media.sampling import Sampling
from logocli._formats.results.entries import Entry, PhotoResult, Skipped
from logocli._formats.results.journal import Journal, Record
from logocli._formats.results.pictures import PictureFolders
from logocli._jobs.folder.search import Task

# Each run of frames costs a seek, and is what a kill or a crash can lose.
_FRAMES_IN_A_TASK = 20


@dataclass
class WorkPlan:
    """`searched` counts the photos and frames that this run has done."""

    listing: Listing
    journal: Journal
    pictures: PictureFolders
    searched: int = 0

    def files_due(self) -> list[File]:
        return [file for file in self.listing.files if not self._is_done(Task(file))]

    def frames_due(self) -> list[Task]:
        """Return the runs of frames to search, once the files are done and so videos are known."""
        videos = (file for file in self.listing.files if self.journal.status(file, 0).is_video)
        runs = (run for file in videos for run in _runs(file, self.journal.read(file, 0)))
        return [run for run in runs if not self._is_done(run)]

    def note(self, task: Task, outcome: Record | Failure) -> None:
        if isinstance(outcome, Failure):
            span = ""
            if task.samples:
                span = f"from {task.samples[0].timestamp:.1f} s to {sum(task.samples[-1]):.1f} s: "
            outcome = [Skipped(task.file.name, span + outcome.reason)]
        self.journal.write(task.file, task.part, outcome)
        self.searched += len(_results_in(outcome))

    def entries(self) -> Iterator[Entry]:
        """Yield everything, in order of name. A video's faults make one entry."""
        for file in self.listing.files:
            record = self.journal.read(file, 0)
            if not isinstance(record, Sampling):
                yield from record
                continue
            faults = []
            for run in _runs(file, record):
                for entry in self.journal.read(file, run.part):
                    if isinstance(entry, PhotoResult):
                        yield entry
                    elif isinstance(entry, Skipped):
                        faults.append(entry.reason)
            if faults := [*faults, *filter(None, [record.fault])]:
                yield Skipped(file.name, "; ".join(faults[:3]) + "; and more" * (len(faults) > 3))
        yield from self.listing.unreadable

    def _is_done(self, task: Task) -> bool:
        """A task whose pictures were deleted is not; those of a changed file are removed."""
        file, paths = task.file, self.pictures.paths
        if not self.journal.status(file, task.part).is_done:
            for record in self.journal.outdated(file):
                for path in (path for result in _results_in(record) for path in paths(result)):
                    path.unlink(missing_ok=True)
            return False
        results = _results_in(self.journal.read(file, task.part)) if self.pictures.folders else []
        return all(path.exists() for result in results for path in paths(result))


def _runs(file: File, record: Record) -> Iterator[Task]:
    samples = record.samples if isinstance(record, Sampling) else []
    for part, start in enumerate(range(0, len(samples), _FRAMES_IN_A_TASK), 1):
        yield Task(file, part, samples[start : start + _FRAMES_IN_A_TASK])


def _results_in(record: Record) -> list[PhotoResult]:
    entries = () if isinstance(record, Sampling) else record
    return [entry for entry in entries if isinstance(entry, PhotoResult)]
