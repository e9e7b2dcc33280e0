"""What a worker does with each task of a folder."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from logocli._base.arrays import Array
from logocli._base.errors import LogocliError
from logocli._base.photo import Photo
from logocli._base.regions import Regions
from logocli._formats.media.discovery import File
from logocli._formats.media.pages import page_name
from logocli._formats.media.photos import check_pixels, read_contents, read_photo
from logocli._formats.media.timeline import read_timeline
from logocli._formats.media.video import TOLERANCE, Video
from logocli._formats.results.drafts import Drafts
from logocli._formats.results.entries import Entry, PhotoResult, Skipped
from logocli._formats.storage import Location, canonical_name
from logocli._jobs.folder.addresses import Addresses
from logocli._jobs.folder.journal import Pages, Record
from logocli._jobs.folder.tasks import (
    DrawTask,
    FollowTask,
    LookTask,
    PageTask,
    ScanTask,
    Task,
    VideoTask,
)
from logocli._pipeline.model import Findings
from logocli._plugins.contract import Plugin
from logocli._store.database import Outbox, Row, Store
from logocli._store.picture import Picture
from logocli._video import looks
from logocli._video.film import filming
from logocli._video.footage import Footage
from logocli._video.scan import scan
from logocli._video.tracks import track

DIGEST_LENGTH = 16


@dataclass(frozen=True)
class Finder:
    """What to do with each picture.

    Attributes:
        thresholds: Those of a job whose logos are tracked; without, each frame stands alone.
        maps: Gives the score maps to draw for a photo and its findings.
    """

    find: Callable[[Picture], Findings]
    thresholds: Mapping[str, float] | None = None
    maps: Callable[[Photo, Findings], Mapping[str, Array]] | None = None
    draw: Path | None = None
    crops: Path | None = None


class Done(NamedTuple):
    """A task's record, whether the store had all that it needed, and rows for the store."""

    record: Record
    was_stored: bool = False
    unsent: Sequence[Row] = ()


@dataclass
class Worker:
    finder: Finder
    addresses: Addresses
    store: Store
    fps: float
    max_megapixels: float
    _kept: tuple[File, Video] | None = None

    def __call__(self, task: Task) -> Done:
        done = self._on_video(task) if isinstance(task, VideoTask) else self._on_file(task)
        return done._replace(unsent=self.store.take_unsent())

    def _on_file(self, task: Task) -> Done:
        page = task.page if isinstance(task, PageTask) else 1
        name, location = (
            page_name(task.file.name, page),
            task.file.location(self.addresses.root, page),
        )
        address = self.addresses.of_task(task)
        picture = Picture(
            partial(read_photo, location, self.max_megapixels),
            self.store,
            self._source(task),
            address,
        )
        if not (picture.is_known or isinstance(task, PageTask)):
            photo, pages = read_contents(location, self.max_megapixels)
            if photo is None:
                return Done(Pages(pages) if pages else read_timeline(location, self.max_megapixels))
            picture = Picture(lambda: photo, self.store, self._source(task), address)
        check_pixels(*picture.content[1:], self.max_megapixels)
        findings, (digest, width, height) = self.finder.find(picture), picture.content
        if self.finder.draw or self.finder.crops:
            self._draw(
                Drafts.begin(name, self.finder.draw, self.finder.crops), picture.photo, findings
            )
        result = PhotoResult(name, width, height, *findings, digest=digest.hex()[:DIGEST_LENGTH])
        return Done([result], not picture.was_computed)

    def _on_video(self, task: VideoTask) -> Done:
        match task:
            case ScanTask():
                skips = self.finder.thresholds is not None
                return Done(
                    scan(
                        self._video(task), task.start, task.stop, task.timeline.end, self.fps, skips
                    )
                )
            case LookTask():
                return self._look(task)
            case FollowTask():
                return Done(self._follow(task))
        assert isinstance(task, DrawTask)
        self._draw_video(task)
        return Done([])

    def _look(self, task: LookTask) -> Done:
        plan, look = task.plan, task.plan.looks[task.look]
        address = self.addresses.of_task(task)
        picture = Picture(
            lambda: looks.picture_of(look, plan, self._video(task)),
            self.store,
            self._source(task),
            address,
        )
        findings = self.finder.find(picture)
        results: list[Entry] = [
            _frame_result(
                task, sample, *(looks.in_sample(own, look, sample, plan) for own in findings)
            )
            for sample in look.samples
        ]
        return Done(results, not picture.was_computed)

    def _follow(self, task: FollowTask) -> list[Entry]:
        plan, thresholds = task.plan, self.finder.thresholds
        seen = [entry for entry in task.seen if isinstance(entry, PhotoResult)]
        faults: list[Entry] = [entry for entry in task.seen if isinstance(entry, Skipped)]
        if thresholds is None:
            return [*seen, *faults]
        by_time: dict[float | None, list[Regions]] = {one.timestamp: [] for one in plan.samples}
        for result in seen:
            by_time[result.timestamp] += result.detections, result.candidates
        found = [Regions.merge(own) for own in by_time.values()]
        tracked = [Findings(own, own) for own in found]
        if any(map(len, found)):
            tracked = track(found, plan, Footage.read(self._video(task), plan), thresholds)
        return [*(_frame_result(task, sample, *own) for sample, own in enumerate(tracked)), *faults]

    def _draw_video(self, task: DrawTask) -> None:
        drafts = Drafts.begin(task.file.name, self.finder.draw, self.finder.crops)
        video, waiting = self._video(task), list(task.results)[::-1]
        with ExitStack() as stack:
            film = drafts.film and stack.enter_context(
                filming(drafts.film, video.size, video.rate, task.results)
            )
            for time in video.times_from(0):
                if waiting and time >= (waiting[-1].timestamp or 0) - TOLERANCE:
                    result = waiting.pop()
                    self._draw(
                        drafts, video.photo(), Findings(result.detections, result.candidates), time
                    )
                if film:
                    film.add(time, video.photo)
            if film:
                film.hold_until(task.timeline.end)

    def _draw(
        self, drafts: Drafts, photo: Photo, findings: Findings, time: float | None = None
    ) -> None:
        drafts.write(photo, findings.detections, time)
        for title, scores in self.finder.maps(photo, findings).items() if self.finder.maps else ():
            drafts.write_map(photo, title, scores, time)

    def _source(self, task: Task) -> str:
        return canonical_name(task.file.location(self.addresses.root))

    def _video(self, task: VideoTask) -> Video:
        """A video stays open, since one without an index would be decoded again from its start."""
        if not self._kept or self._kept[0] != task.file:
            if self._kept:
                self._kept[1].close()
            self._kept = None
            self._kept = (
                task.file,
                Video(task.file.location(self.addresses.root), task.timeline.clock),
            )
        return self._kept[1]


def _frame_result(
    task: LookTask | FollowTask, sample: int, detections: Regions, candidates: Regions
) -> PhotoResult:
    time, shot, _ = task.plan.samples[sample]
    found = *task.plan.size, detections, candidates
    return PhotoResult(task.file.name, *found, time, shot=shot, digest=task.timeline.digest)


@dataclass(frozen=True)
class WorkerElsewhere:
    """Pickles as a `Worker` that first makes another machine ready, as it is loaded there."""

    worker: Worker
    plugins: Sequence[Plugin]

    def __call__(self, task: Task) -> Done:
        return self.worker(task)

    def __reduce__(self) -> tuple[Any, ...]:
        store = Outbox() if self.worker.store.keeps else Store()
        return _made_ready, (replace(self.worker, store=store), self.plugins)


def _made_ready(worker: Worker, plugins: Sequence[Plugin]) -> Worker:
    places: list[Location | None] = [worker.addresses.root, worker.finder.draw, worker.finder.crops]
    for folder in places:
        if isinstance(folder, Path) and not folder.is_dir():
            raise LogocliError(
                f"it cannot see {folder}. Mount that folder at the same path on every machine."
            )
    for plugin in plugins:
        plugin.prepare()
    return worker
