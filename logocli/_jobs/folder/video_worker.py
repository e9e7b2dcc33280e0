"""What a worker does with a segment of a video, and with a video to be drawn."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial

import av

from logocli._base import Photo
from logocli._formats.media.frames import Frame
from logocli._formats.media.video import TOLERANCE
from logocli._formats.results.drafts import Drafts
from logocli._formats.results.entries import PhotoResult
from logocli._jobs.folder.file_keys import FileKeys
from logocli._jobs.folder.finder import Finder, Tracking
from logocli._jobs.folder.tasks import DrawTask, SegmentTask
from logocli._pipeline.model import Findings
from logocli._plugins import cache_key, hashed
from logocli._store.packing import pack, unpack
from logocli._store.store import Entry, Store
from logocli._video.annotated_video import annotating
from logocli._video.sampling import Sampled, is_sampled
from logocli._video.scan import SCAN_VERSION, scan
from logocli._video.segment import Segment
from logocli._video.shots import SegmentReader
from logocli._video.stitching import SegmentResults


@dataclass
class VideoWorker:
    finder: Finder
    file_keys: FileKeys
    store: Store
    fps: float
    max_megapixels: float

    def search(self, task: SegmentTask) -> SegmentResults:
        if tracking := self.finder.tracking:
            segment = self._tracks(task, tracking)
            layout, sampled = segment.layout, tracking.find(segment)
        else:
            reader = self._reader(task)
            sampled, layout = self._search_frames(task, reader), reader.layout()
        shots, results = layout.shot_list(), []
        for index, findings in sampled.frames.items():
            time = float(layout.frames[index, 0])
            shot = int(layout.shot_at(time))
            found = shots[shot].width, shots[shot].height, *findings
            results.append(
                PhotoResult(task.file.name, *found, time, shot=shot, digest=task.timeline.digest)
            )
        lost = [(start, end) for start, end in layout.lost.tolist()]
        return SegmentResults(results, shots, bool(layout.continues), lost, *sampled[1:])

    def is_stored(self, task: SegmentTask) -> bool:
        return bool(self.finder.tracking and self.store.get_many(self._keys(task)))

    def stored_tracks(self, task: SegmentTask) -> Segment | None:
        stored = self.store.get_many(self._keys(task))
        return Segment.from_arrays(unpack(next(iter(stored.values())))) if stored else None

    def draw(self, task: DrawTask) -> None:
        finder, waiting = self.finder, list(task.results)[::-1]
        drafts = Drafts.begin(task.file.name, finder.draw, finder.crops)
        stills = drafts if finder.stills or finder.maps else replace(drafts, draw=None)
        with ExitStack() as stack:
            video = None
            for frame, _, _ in self._reader(task):
                if waiting and frame.end > (waiting[-1].timestamp or 0) + TOLERANCE / 2:
                    result = waiting.pop()
                    if stills.draw or stills.crops:
                        findings = Findings(result.detections, result.candidates)
                        finder.write_pictures(stills, _photo(frame), findings, result.timestamp)
                if drafts.video and not video:
                    byte_rate = task.file.size / task.timeline.end
                    video = stack.enter_context(
                        annotating(drafts.video, frame, byte_rate, task.results)
                    )
                if video:
                    video.add(frame)

    def _tracks(self, task: SegmentTask, tracking: Tracking) -> Segment:
        if stored := self.stored_tracks(task):
            return stored
        self.store.misses += 1
        segment, used_classifier = scan(self._reader(task), tracking.model, tracking.exhaustive)
        if self.store.keeps_entries and not len(segment.layout.lost):  # A fault may pass.
            key, packed = self._keys(task)[used_classifier], pack(segment.as_arrays())
            self.store.put(Entry(key, packed, source=self.file_keys.source_of(task)))
        return segment

    def _search_frames(self, task: SegmentTask, reader: SegmentReader) -> Sampled:
        found = {}
        for index, (frame, _, _) in enumerate(reader):
            if is_sampled(frame.time, frame.end, self.fps):
                key = self.file_keys.of(task.file, frame.time)
                photo = self.store.open_photo(
                    partial(_photo, frame), self.file_keys.source_of(task), key
                )
                found[index] = self.finder.find(photo, self.store)
        return Sampled(found)

    def _keys(self, task: SegmentTask) -> list[bytes]:
        """Return the keys of tracks that do not depend on the classifier, and of those that do."""
        segment = self.file_keys.of(task.file, (task.start, task.stop))
        return [hashed(segment, key) for key in self._scan_keys]

    @cached_property
    def _scan_keys(self) -> tuple[bytes, bytes]:
        tracking = self.finder.tracking
        assert tracking
        model, parts = tracking.model, tracking.model.parts
        versions = f"{SCAN_VERSION} {av.__version__} {tracking.exhaustive}"
        general = hashed(versions, cache_key(parts.active_proposers), parts.features_key)
        return general, hashed(general, parts.key, repr((model.calibration, model.suppression)))

    def _reader(self, task: SegmentTask) -> SegmentReader:
        location = task.file.location(self.file_keys.root)
        return SegmentReader(location, task.timeline, task.start, task.stop, self.max_megapixels)


def _photo(frame: Frame) -> Photo:
    return Photo(frame.pixels(frame.size))
