"""What a worker does with each task of a folder."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from logocli._base import Array, LogocliError, Photo, Regions
from logocli._formats.media.discovery import File
from logocli._formats.media.pages import page_name
from logocli._formats.media.photos import check_pixels, read_contents, read_photo
from logocli._formats.media.timeline import read_timeline
from logocli._formats.media.video import TOLERANCE, Video
from logocli._formats.results.drafts import Drafts
from logocli._formats.results.entries import Entry, PhotoResult, Skipped, results_in
from logocli._formats.storage import Location, canonical_name
from logocli._jobs.folder.file_keys import FileKeys
from logocli._jobs.folder.journal import Pages, Record, decode_record, encode_record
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
from logocli._plugins import Plugin
from logocli._store.store import Entry as StoreEntry
from logocli._store.store import Outbox, Store
from logocli._video import looks
from logocli._video.film import filming
from logocli._video.footage import Footage
from logocli._video.plan import Plan
from logocli._video.scan import scan
from logocli._video.tracks import track

DIGEST_LENGTH = 16


@dataclass(frozen=True)
class Finder:
    """What to do with each picture.

    Attributes:
        find: Takes a photo, and the store to extract it through.
        thresholds: Those of a job whose logos are tracked; without, each frame stands alone.
        maps: Gives the score maps to draw for a photo and its findings.
        key_frames_only: Of a video, search just the frames that show something new.
    """

    find: Callable[[Photo, Store], Findings]
    thresholds: Mapping[str, float] | None = None
    maps: Callable[[Photo, Findings], Mapping[str, Array]] | None = None
    draw: Path | None = None
    crops: Path | None = None
    key_frames_only: bool = False


class Done(NamedTuple):
    """A task's record, whether the store had all that it needed, and entries for the store."""

    record: Record
    was_stored: bool = False
    unsent: Sequence[StoreEntry] = ()


@dataclass
class Worker:
    finder: Finder
    file_keys: FileKeys
    store: Store
    fps: float
    max_megapixels: float
    _open_video: tuple[File, Video] | None = None

    def __call__(self, task: Task) -> Done:
        misses = self.store.misses
        record = self._on_video(task) if isinstance(task, VideoTask) else self._on_file(task)
        has_searched = isinstance(record, list) and not isinstance(task, FollowTask | DrawTask)
        return Done(record, has_searched and self.store.misses == misses, self.store.take_unsent())

    def _on_file(self, task: Task) -> Record:
        page = task.page if isinstance(task, PageTask) else 1
        location = task.file.location(self.file_keys.root, page)
        first = None
        if not (isinstance(task, PageTask) or self.store.get(self.file_keys.of_task(task))):
            if contents := self._stored_record(task, "contents"):
                return contents
            first, pages = read_contents(location, self.max_megapixels)
            if first is None:
                contents = Pages(pages) if pages else read_timeline(location, self.max_megapixels)
                if isinstance(contents, Pages) or not contents.fault:  # A fault may pass.
                    self._store_record(task, "contents", contents)
                return contents
        photo = self._open_photo(task, lambda: first or read_photo(location, self.max_megapixels))
        return [self._search_photo(photo, page_name(task.file.name, page))]

    def _open_photo(self, task: Task, load: Callable[[], Photo]) -> Photo:
        return self.store.open_photo(load, self._source(task), self.file_keys.of_task(task))

    def _search_photo(self, photo: Photo, name: str) -> PhotoResult:
        check_pixels(photo.width, photo.height, self.max_megapixels)
        findings = self.finder.find(photo, self.store)
        if self.finder.draw or self.finder.crops:
            self._draw(Drafts.begin(name, self.finder.draw, self.finder.crops), photo, findings)
        digest = photo.digest[:DIGEST_LENGTH]
        return PhotoResult(name, photo.width, photo.height, *findings, digest=digest)

    def _on_video(self, task: VideoTask) -> Record:
        match task:
            case ScanTask():
                return self._scan(task)
            case LookTask():
                return self._look(task)
            case FollowTask():
                return self._follow(task)
        assert isinstance(task, DrawTask)
        self._draw_video(task)
        return []

    def _scan(self, task: ScanTask) -> Plan:
        skips = self.finder.key_frames_only or self.finder.thresholds is not None
        part = f"plan {task.start} {task.stop} {self.fps} {skips}"
        if not (plan := self._stored_record(task, part)):
            plan = scan(
                self._video(task), task.start, task.stop, task.timeline.end, self.fps, skips
            )
            if not plan.lost:
                self._store_record(task, part, plan)
        if self.finder.key_frames_only:
            return plan._replace(looks=[look for look in plan.looks if not look.patches])
        return plan

    def _look(self, task: LookTask) -> list[Entry]:
        plan, look = task.plan, task.plan.looks[task.look]
        photo = self._open_photo(task, lambda: looks.picture_of(look, plan, self._video(task)))
        findings = self.finder.find(photo, self.store)
        return [
            _frame_result(
                task, sample, *(looks.in_sample(found, look, sample, plan) for found in findings)
            )
            for sample in look.samples
        ]

    def _follow(self, task: FollowTask) -> list[Entry]:
        plan, thresholds = task.plan, self.finder.thresholds
        results = results_in(task.searched)
        faults: list[Entry] = [entry for entry in task.searched if isinstance(entry, Skipped)]
        if thresholds is None:
            return [*results, *faults]
        by_time: dict[float | None, list[Regions]] = {
            sample.timestamp: [] for sample in plan.samples
        }
        for result in results:
            by_time[result.timestamp] += result.detections, result.candidates
        found = [Regions.merge(parts) for parts in by_time.values()]
        tracked = [Findings(regions, regions) for regions in found]
        if any(map(len, found)):
            tracked = track(found, plan, Footage.read(self._video(task), plan), thresholds)
        return [
            *(_frame_result(task, sample, *findings) for sample, findings in enumerate(tracked)),
            *faults,
        ]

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

    def _stored_record(self, task: Task, part: str) -> Any:
        """Return what an earlier job of any kind learned of the file's layout, or else None."""
        value = self.store.get(self.file_keys.of(task.file, (part, self.max_megapixels)))
        return value and decode_record(*value.decode().split(" ", 1))

    def _store_record(self, task: Task, part: str, record: Record) -> None:
        key = self.file_keys.of(task.file, (part, self.max_megapixels))
        value = " ".join(encode_record(record)).encode()
        self.store.put(StoreEntry(key, value, source=self._source(task)))

    def _source(self, task: Task) -> str:
        return canonical_name(task.file.location(self.file_keys.root))

    def _video(self, task: VideoTask) -> Video:
        """A video stays open, since one without an index would be decoded again from its start."""
        if not self._open_video or self._open_video[0] != task.file:
            if self._open_video:
                self._open_video[1].close()
            self._open_video = None
            self._open_video = (
                task.file,
                Video(task.file.location(self.file_keys.root), task.timeline.clock),
            )
        return self._open_video[1]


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
        store = Outbox() if self.worker.store.keeps_entries else Store()
        return _made_ready, (replace(self.worker, store=store), self.plugins)


def _made_ready(worker: Worker, plugins: Sequence[Plugin]) -> Worker:
    places: list[Location | None] = [worker.file_keys.root, worker.finder.draw, worker.finder.crops]
    for folder in places:
        if isinstance(folder, Path) and not folder.is_dir():
            raise LogocliError(
                f"it cannot see {folder}. Mount that folder at the same path on every machine."
            )
    for plugin in plugins:
        plugin.prepare()
    return worker
