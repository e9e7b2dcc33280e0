"""What a worker does with one task of a folder: a photo, or a run of a video's frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from logocli._base.errors import LogocliError, PhotoError
from logocli._base.photo import Photo
from logocli._base.regions import Regions
from logocli._formats.media.discovery import File
from logocli._formats.media.photos import IsVideoError, read_photo
from logocli._formats.media.sampling import Sample, sample_video
from logocli._formats.media.video import Video
from logocli._formats.results.entries import Entry, PhotoResult, Skipped
from logocli._formats.results.journal import Record
from logocli._formats.results.pictures import picture_name
from logocli._formats.storage import Location, locate
from logocli._plugins.contract import Plugin

Finder = Callable[[str, Photo], tuple[Regions, Regions]]
"""Takes the name for any pictures, and the photo; returns detections and candidates."""


class Task(NamedTuple):
    """Part 0 is a file as a whole. A video's further parts each have some of its `samples`."""

    file: File
    part: int = 0
    samples: Sequence[Sample] = ()

    @property
    def weight(self) -> int:
        """How many photos' time it may take. Sampling reads a whole video: one a gigabyte."""
        return len(self.samples) or 1 + self.file.size // 10**9


@dataclass
class Search:
    root: Location
    find: Finder
    fps: float
    max_megapixels: float
    _kept: tuple[File, Video] | None = None

    def __call__(self, task: Task) -> Record:
        name = task.file.name
        location = locate(self.root, name)
        if task.part:
            return self._search_frames(task, location)
        try:
            return [self._result(name, read_photo(location, self.max_megapixels))]
        except IsVideoError:
            return sample_video(location, self.fps, self.max_megapixels)

    def _search_frames(self, task: Task, location: Location) -> Record:
        kept, self._kept = self._kept, None
        video = kept[1] if kept and kept[0] == task.file else Video(location)
        entries: list[Entry] = []
        try:
            for sample in task.samples:
                entries.append(self._result(task.file.name, video.frame(sample.timestamp), *sample))
        except PhotoError as error:
            entries.append(Skipped(task.file.name, str(error)))
        # A live recording has no index, so each task would decode it again from its start.
        if video.can_seek or isinstance(entries[-1], Skipped):
            video.close()
        else:
            self._kept = task.file, video
        return entries

    def _result(
        self, name: str, photo: Photo, timestamp: float | None = None, duration: float | None = None
    ) -> PhotoResult:
        found = self.find(picture_name(name, timestamp), photo)
        return PhotoResult(name, photo.width, photo.height, *found, timestamp, duration)


@dataclass(frozen=True)
class SearchElsewhere:
    """Pickles as a `Search` that first makes another machine ready, as it is loaded there."""

    search: Search
    plugins: Sequence[Plugin]
    folders: Sequence[Path]

    def __call__(self, task: Task) -> Record:
        return self.search(task)

    def __reduce__(self) -> tuple[Any, ...]:
        return _made_ready, (self.search, self.plugins, self.folders)


def _made_ready(search: Search, plugins: Sequence[Plugin], folders: Sequence[Path]) -> Search:
    for folder in search.root, *folders:
        if isinstance(folder, Path) and not folder.is_dir():
            raise LogocliError(
                f"it cannot see {folder}. Mount that folder at the same path on every machine."
            )
    for plugin in plugins:
        plugin.prepare()
    return search
