"""A folder's work, stage by stage: what the journal lacks, and what it holds."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from logocli._batch.worker import Failure
from logocli._formats.media.discovery import File, Listing
from logocli._formats.media.pages import page_name
from logocli._formats.media.timeline import Timeline, lost_stretch
from logocli._formats.results.entries import Entry, PhotoResult, Skipped, results_in
from logocli._formats.results.picture_folder import PictureFolder
from logocli._jobs.folder.failures import sample_first
from logocli._jobs.folder.journal import RESULTS, Journal, Pages
from logocli._jobs.folder.tasks import DrawTask, FollowTask, LookTask, PageTask, ScanTask, Task
from logocli._jobs.folder.worker import Done
from logocli._video.plan import Plan
from logocli._video.scan import segment_starts
from logocli._video.stitching import stitched

_WHOLE = ""
_FAULTS_SHOWN = 20


class Stage(NamedTuple):
    """`due` yields its tasks once the stages before it are done."""

    label: str
    unit: str
    due: Callable[[], Iterator[Task]]


@dataclass
class WorkPlan:
    """`done` counts the photos and frames that this run has done, and `stored` its store's hits."""

    listing: Listing
    journal: Journal
    folders: Sequence[PictureFolder]
    fps: float
    moved: dict[Path, Path]
    done: int = 0
    stored: int = 0
    _divided: list[tuple[File, Pages | Timeline]] = field(default_factory=list)
    _undrawn: dict[str, str] = field(default_factory=dict)

    def stages(self) -> Iterator[Stage]:
        files, kinds = sample_first(self.listing.files), (Pages.__name__, Timeline.__name__)
        yield Stage("Searching", "file", lambda: self._lacking(Task(f, _WHOLE) for f in files))
        divided = (file for file in files if self.journal.kind(file, _WHOLE) in kinds)
        self._divided = [(file, self.journal.read(file, _WHOLE)) for file in divided]
        yield Stage("Searching", "page", lambda: self._lacking(self._pages()))
        yield Stage("Finding shots", "segment", lambda: self._lacking(self._scans()))
        yield Stage("Searching", "frame", lambda: self._lacking(self._looks()))
        yield Stage("Following logos", "segment", self._follows)
        yield Stage("Drawing", "video", self._drawings)

    def note(self, task: Task, outcome: Done | Failure) -> None:
        if isinstance(task, DrawTask):
            if isinstance(outcome, Failure):
                self._undrawn[task.file.name] = f"it could not be drawn: {outcome.reason}"
            else:
                self._publish(task.file.name, _version(task))
            return
        if isinstance(outcome, Failure):
            name = (
                page_name(task.file.name, task.page)
                if isinstance(task, PageTask)
                else task.file.name
            )
            span = "from {:.1f} s to {:.1f} s: ".format(*task.span) if task.span else ""
            outcome = Done([Skipped(name, span + outcome.reason)])
        results = results_in(outcome.record)
        for result in (result for result in results if result.timestamp is None):
            self._publish(result.name, result.digest)
        self.journal.write(task.file, task.part, outcome.record)
        self.done += 0 if isinstance(task, LookTask) else len(results)
        self.stored += outcome.was_stored

    def entries(self) -> Iterator[Entry]:
        """Yield everything, in order of name. A video's faults make one entry."""
        track_ids = count(1)
        for file in self.listing.files:
            record = self.journal.read(file, _WHOLE)
            if isinstance(record, Pages):
                for task in _pages_of(file, record):
                    yield from self.journal.read(file, task.part)
            elif isinstance(record, Timeline):
                faults: list[str] = []
                yield from stitched(self._segments(file, record, faults), track_ids)
                if faults := [*faults, *filter(None, [record.fault, self._undrawn.get(file.name)])]:
                    omitted = len(faults) - _FAULTS_SHOWN
                    more = f"; and {omitted} more" if omitted > 0 else ""
                    yield Skipped(file.name, "; ".join(faults[:_FAULTS_SHOWN]) + more)
            else:
                yield from record
        yield from self.listing.unreadable

    def _segments(
        self, file: File, timeline: Timeline, faults: list[str]
    ) -> Iterator[tuple[Plan, list[PhotoResult]]]:
        for task in self._scans_of(file, timeline):
            record = self.journal.read(file, task.part)
            if isinstance(plan := record, Plan):
                faults += [lost_stretch(*span) for span in plan.lost]
                record = self.journal.read(file, f"{task.part} followed") if plan.samples else []
                yield plan, results_in(record)
            faults += [entry.reason for entry in record if isinstance(entry, Skipped)]

    def _lacking(self, tasks: Iterator[Task]) -> Iterator[Task]:
        """A photo whose pictures are missing is not done."""
        for task in tasks:
            is_done = self.journal.is_done(task.file, task.part)
            if is_done and self.folders and self.journal.kind(task.file, task.part) == RESULTS:
                stills = (
                    entry
                    for entry in self.journal.read(task.file, task.part)
                    if entry.timestamp is None
                )
                is_done = all(self._has(result.name, result.digest) for result in stills)
            if not is_done:
                yield task

    def _pages(self) -> Iterator[Task]:
        for file, record in self._divided:
            yield from _pages_of(file, record) if isinstance(record, Pages) else ()

    def _scans(self) -> Iterator[ScanTask]:
        for file, record in self._divided:
            yield from self._scans_of(file, record) if isinstance(record, Timeline) else ()

    def _scans_of(self, file: File, timeline: Timeline) -> Iterator[ScanTask]:
        starts = segment_starts(timeline.end, self.fps)
        for number, (start, stop) in enumerate(zip(starts, [*starts[1:], math.inf], strict=True)):
            yield ScanTask(file, f"segment {number}", timeline, start, stop)

    def _planned(self) -> Iterator[tuple[ScanTask, Plan, list[LookTask]]]:
        for scan in self._scans():
            if isinstance(plan := self.journal.read(scan.file, scan.part), Plan) and plan.samples:
                looks = range(len(plan.looks))
                yield (
                    scan,
                    plan,
                    [
                        LookTask(scan.file, f"{scan.part} look {n}", scan.timeline, plan, n)
                        for n in looks
                    ],
                )

    def _looks(self) -> Iterator[Task]:
        return (look for _, _, looks in self._planned() for look in looks)

    def _follows(self) -> Iterator[Task]:
        for scan, plan, looks in self._planned():
            if not self.journal.is_done(scan.file, part := f"{scan.part} followed"):
                searched = [
                    entry for look in looks for entry in self.journal.read(look.file, look.part)
                ]
                yield FollowTask(scan.file, part, scan.timeline, plan, searched)

    def _drawings(self) -> Iterator[Task]:
        for file, record in self._divided if self.folders else ():
            if isinstance(record, Timeline):
                results = list(stitched(self._segments(file, record, []), count(1)))
                if not self._has(
                    file.name, _version(task := DrawTask(file, "drawn", record, results))
                ):
                    yield task

    def _has(self, source: str, version: str) -> bool:
        return all(folder.has(source, version) for folder in self.folders)

    def _publish(self, source: str, version: str) -> None:
        for folder in self.folders:
            folder.publish(source, version, self.moved)


def _version(task: DrawTask) -> str:
    """A run that makes up for a failed part of a video has more to draw."""
    return f"{task.timeline.digest} {sum(len(result.detections) for result in task.results)}"


def _pages_of(file: File, pages: Pages) -> Iterator[PageTask]:
    return (PageTask(file, f"page {page}", page) for page in range(1, pages.total + 1))
