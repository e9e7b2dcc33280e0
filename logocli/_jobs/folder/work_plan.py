"""A folder's work, stage by stage: what the journal lacks, and what it holds."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from logocli._batch.worker import Failure
from logocli._formats.media.discovery import File, Listing
from logocli._formats.media.pages import page_name
from logocli._formats.media.timeline import Timeline, lost_stretch
from logocli._formats.results.entries import Entry, Skipped
from logocli._formats.results.picture_folder import PictureFolder
from logocli._jobs.folder.failures import sample_first
from logocli._jobs.folder.journal import RESULTS, Journal, Pages
from logocli._jobs.folder.tasks import DrawTask, PageTask, SegmentTask, Task
from logocli._jobs.folder.worker import Done
from logocli._video.segment import segment_spans
from logocli._video.stitching import SegmentResults, stitched

_log = logging.getLogger("logocli")
_WHOLE = ""
_FAULTS_SHOWN = 20


class Stage(NamedTuple):
    """`due` yields its tasks once the stages before it are done."""

    label: str
    unit: str
    due: Callable[[], Iterator[Task]]


@dataclass
class WorkPlan:
    """Of each video, the seconds within `span` are searched.

    `done` counts the photos and frames that this run has done, and `stored` its store's hits.
    """

    listing: Listing
    journal: Journal
    folders: Sequence[PictureFolder]
    span: tuple[float, float]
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
        yield Stage("Searching", "s", lambda: self._lacking(self._segments()))
        yield Stage("Drawing", "s", self._drawings)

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
        if isinstance(outcome.record, Timeline) and outcome.record.note:
            _log.warning("%s: %s.", task.file.name, outcome.record.note)
        results = outcome.results
        for result in (result for result in results if result.timestamp is None):
            self._publish(result.name, result.digest)
        self.journal.write(task.file, task.part, outcome.record)
        self.done += len(results)
        self.stored += outcome.was_stored * len(results)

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
                yield from stitched(self._read_segments(file, record, faults), track_ids)
                if faults := [*faults, *filter(None, [record.fault, self._undrawn.get(file.name)])]:
                    omitted = len(faults) - _FAULTS_SHOWN
                    more = f"; and {omitted} more" if omitted > 0 else ""
                    yield Skipped(file.name, "; ".join(faults[:_FAULTS_SHOWN]) + more)
            else:
                yield from record
        yield from self.listing.unreadable

    def _read_segments(
        self, file: File, timeline: Timeline, faults: list[str]
    ) -> Iterator[SegmentResults]:
        for task in self._segments_of(file, timeline):
            record = self.journal.read(file, task.part)
            if isinstance(record, SegmentResults):
                faults += [lost_stretch(*span) for span in record.lost]
                yield record
            else:
                faults += [entry.reason for entry in record]
        if self.span[0] >= timeline.end:
            faults.append(f"it ends at {timeline.end:.1f} s, before --from")

    def _lacking(self, tasks: Iterator[Task]) -> Iterator[Task]:
        """A photo whose pictures are missing is not done."""
        for task in tasks:
            is_done = self.journal.is_done(task.file, task.part)
            if is_done and self.folders and self.journal.kind(task.file, task.part) == RESULTS:
                results = self.journal.read(task.file, task.part)
                is_done = all(self._has(result.name, result.digest) for result in results)
            if not is_done:
                yield task

    def _pages(self) -> Iterator[Task]:
        for file, record in self._divided:
            yield from _pages_of(file, record) if isinstance(record, Pages) else ()

    def _segments(self) -> Iterator[SegmentTask]:
        for file, record in self._divided:
            yield from self._segments_of(file, record) if isinstance(record, Timeline) else ()

    def _segments_of(self, file: File, timeline: Timeline) -> Iterator[SegmentTask]:
        for start, stop in segment_spans(timeline.end, *self.span):
            yield SegmentTask(file, f"from {start}", timeline, start, stop)

    def _drawings(self) -> Iterator[Task]:
        for file, record in self._divided if self.folders else ():
            if isinstance(record, Timeline):
                results = list(stitched(self._read_segments(file, record, []), count(1)))
                task = DrawTask(file, "drawn", record, *self.span, results)
                if results and not self._has(file.name, _version(task)):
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
