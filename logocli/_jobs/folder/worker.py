"""What a worker does with each task of a folder."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from logocli._base import LogocliError, Photo
from logocli._formats.media.pages import page_name
from logocli._formats.media.photos import check_pixels, read_contents, read_photo
from logocli._formats.media.timeline import read_timeline
from logocli._formats.results.drafts import Drafts
from logocli._formats.results.entries import PhotoResult, results_in
from logocli._formats.storage import Location
from logocli._jobs.folder.file_keys import FileKeys
from logocli._jobs.folder.finder import Finder
from logocli._jobs.folder.journal import Pages, Record, decode_record, encode_record
from logocli._jobs.folder.tasks import DrawTask, PageTask, SegmentTask, Task
from logocli._jobs.folder.video_worker import VideoWorker
from logocli._plugins import Plugin
from logocli._store.store import Entry as StoreEntry
from logocli._store.store import Outbox, Store
from logocli._video.stitching import SegmentResults

DIGEST_LENGTH = 16


class Done(NamedTuple):
    """A task's record, whether the store had all that it needed, and entries for the store."""

    record: Record
    was_stored: bool = False
    unsent: Sequence[StoreEntry] = ()

    @property
    def results(self) -> list[PhotoResult]:
        record = self.record
        return record.results if isinstance(record, SegmentResults) else results_in(record)


@dataclass
class Worker:
    finder: Finder
    file_keys: FileKeys
    store: Store
    fps: float
    max_megapixels: float

    def __call__(self, task: Task) -> Done:
        misses = self.store.misses
        if isinstance(task, DrawTask):
            self.videos.draw(task)
            return Done([])
        record = self.videos.search(task) if isinstance(task, SegmentTask) else self._on_file(task)
        return Done(record, self.store.misses == misses, self.store.take_unsent())

    def is_stored(self, task: Task) -> bool:
        """Return whether the task can be done without reading its file."""
        if isinstance(task, SegmentTask):
            return not isinstance(task, DrawTask) and self.videos.is_stored(task)

        def refuse() -> Photo:
            raise LookupError

        # Any other fault comes up again when the task is done, and is reported then.
        with suppress(Exception):
            self.finder.find(self._open_photo(task, refuse), self.store)
            return True
        return False

    @cached_property
    def videos(self) -> VideoWorker:
        return VideoWorker(self.finder, self.file_keys, self.store, self.fps, self.max_megapixels)

    def _on_file(self, task: Task) -> Record:
        page = task.page if isinstance(task, PageTask) else 1
        location = task.file.location(self.file_keys.root, page)
        first = None
        if not (isinstance(task, PageTask) or self.store.get(self.file_keys.of_task(task))):
            if contents := self._stored_record(task, "layout"):
                return contents
            first, pages = read_contents(location, self.max_megapixels)
            if first is None:
                contents = Pages(pages) if pages else read_timeline(location, self.max_megapixels)
                if isinstance(contents, Pages) or not contents.fault:  # A fault may pass.
                    self._store_record(task, "layout", contents)
                return contents
        photo = self._open_photo(task, lambda: first or read_photo(location, self.max_megapixels))
        return [self._search_photo(photo, page_name(task.file.name, page))]

    def _open_photo(self, task: Task, load: Callable[[], Photo]) -> Photo:
        return self.store.open_photo(
            load, self.file_keys.source_of(task), self.file_keys.of_task(task)
        )

    def _search_photo(self, photo: Photo, name: str) -> PhotoResult:
        check_pixels(photo.width, photo.height, self.max_megapixels)
        findings = self.finder.find(photo, self.store)
        if self.finder.draw or self.finder.crops:
            drafts = Drafts.begin(name, self.finder.draw, self.finder.crops)
            self.finder.write_pictures(drafts, photo, findings)
        digest = photo.digest[:DIGEST_LENGTH]
        return PhotoResult(name, photo.width, photo.height, *findings, digest=digest)

    def _stored_record(self, task: Task, part: str) -> Any:
        """Return what an earlier job of any kind learned of the file's layout, or else None."""
        value = self.store.get(self.file_keys.of(task.file, (part, self.max_megapixels)))
        return value and decode_record(*value.decode().split(" ", 1))

    def _store_record(self, task: Task, part: str, record: Record) -> None:
        key = self.file_keys.of(task.file, (part, self.max_megapixels))
        value = " ".join(encode_record(record)).encode()
        self.store.put(StoreEntry(key, value, source=self.file_keys.source_of(task)))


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
