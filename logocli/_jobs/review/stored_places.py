"""Everything that was described in the results' files, read back from the store.

The results hold only what had a score. The store also has the tracks and regions that had none.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np

from logocli._base import (
    APPEARANCE,
    UNKNOWN,
    Array,
    LogocliError,
    Photo,
    Regions,
    box_bounds,
    first_at_each_place,
    to_xywh,
)
from logocli._formats.marks.actions import Mark
from logocli._formats.media.discovery import find_media
from logocli._formats.media.pages import split_page
from logocli._formats.media.timeline import Timeline
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.reader import Results
from logocli._formats.storage import Location, locate
from logocli._jobs.folder.file_keys import FileKeys
from logocli._jobs.folder.finder import Finder, Tracking
from logocli._jobs.folder.tasks import PageTask, SegmentTask, Task
from logocli._jobs.folder.worker import Worker
from logocli._jobs.review.offers import Place
from logocli._pipeline.appearance_hashes import appearance_hashes, hash_words, nearest_bits
from logocli._pipeline.extraction import extract
from logocli._pipeline.model import Findings, Model
from logocli._review.places import picture_fields, thinned
from logocli._store.store import Store
from logocli._video.poses import corners_of
from logocli._video.sampling import Sampled
from logocli._video.segment import TrackTable, segment_spans

_ANY_SIZE = 1e6  # Megapixels. Nothing is decoded here.


class _Chunk(NamedTuple):
    """The (4, N) hashes of a photo or a segment. `nearest` picks among those given, best first."""

    words: Array
    nearest: Callable[[Array], Iterator[tuple[int, Mark]]]


@dataclass(frozen=True)
class StoredPlaces:
    chunks: list[_Chunk]

    @classmethod
    def read(cls, results: Results, root: Location, model: Model, store: Store) -> "StoredPlaces":
        """A file that the store lacks, or that has moved or changed since, is passed over."""
        chunks: list[_Chunk] = []
        for photo in {photo.name: photo for photo in results.photos}.values():
            with suppress(LogocliError, OSError):
                chunks += _chunks_of(photo, results, root, model, store)
        return cls(chunks)

    def like(self, queries: Array, max_bits: int, limit: int) -> list[Place]:
        """Return up to `limit` places that are near any of some (4, N) hashes, nearest first."""
        distances = [nearest_bits(chunk.words, queries) for chunk in self.chunks]
        least = np.sort(np.concatenate([[max_bits], *distances]))
        max_bits = min(max_bits, least[: 3 * limit][-1])  # A place has a few hashes.
        places = []
        for chunk, bits in zip(self.chunks, distances, strict=True):
            if len(near := np.argsort(bits, kind="stable")[: np.count_nonzero(bits <= max_bits)]):
                found = chunk.nearest(near)
                places += [Place(mark, chunk.words[:, x], int(bits[x])) for x, mark in found]
        return sorted(places, key=lambda place: place.bits)[:limit]


def _chunks_of(
    photo: PhotoResult, results: Results, root: Location, model: Model, store: Store
) -> Iterator[_Chunk]:
    location, page = split_page(locate(root, photo.name))
    listing, info = find_media([location]), results.info
    tracking = Tracking(model, lambda _: Sampled({}), info.get("exhaustive") is True)
    finder = Finder(partial(_hashed_regions, model), tracking)
    megapixels = info.get("max_megapixels", _ANY_SIZE)
    worker = Worker(finder, FileKeys(listing.root), store, 1, megapixels)
    for file in listing.files:
        if photo.timestamp is None:
            for task in Task(file, ""), PageTask(file, "", page):
                if (page == 1 or isinstance(task, PageTask)) and worker.is_stored(task):
                    regions = worker(task).results[0].detections
                    words = hash_words(regions.column(APPEARANCE))[0]
                    yield _Chunk(words, partial(_region_marks, photo, regions.boxes))
                    break
        elif isinstance(timeline := worker(Task(file, "")).record, Timeline):
            for span in segment_spans(
                timeline.end, float(info.get("from", 0)), info.get("to", inf)
            ):
                segment = worker.videos.stored_tracks(SegmentTask(file, "", timeline, *span))
                if segment and len(segment.regions):
                    words = hash_words(appearance_hashes(model.parts, segment.features))[0]
                    table = segment.tracks
                    yield _Chunk(words[:, table.link_views], partial(_track_marks, photo, table))


def _hashed_regions(model: Model, photo: Photo, store: Store) -> Findings:
    (extraction,) = extract(model.parts, [photo], cache=store)
    regions = Regions(extraction.regions.boxes)
    if len(regions):
        hashes = appearance_hashes(model.parts, extraction.features)
        regions = regions.with_columns({APPEARANCE: hashes})
    return Findings(regions, Regions.empty())


def _region_marks(photo: PhotoResult, boxes: Array, rows: Array) -> Iterator[tuple[int, Mark]]:
    for row in rows[first_at_each_place(boxes[rows])].tolist():
        path = [(0.0, to_xywh(boxes[[row]].astype(float))[0].round(2).tolist())]
        yield row, Mark(**picture_fields(photo), path=path, called=UNKNOWN, brand=UNKNOWN)


def _track_marks(frame: PhotoResult, table: TrackTable, links: Array) -> Iterator[tuple[int, Mark]]:
    for link in links[np.sort(np.unique(table.link_tracks[links], return_index=True)[1])].tolist():
        number = table.link_tracks[link]
        steps = slice(*table.first_steps[number : number + 2])
        boxes = to_xywh(box_bounds(corners_of(table.poses[steps]))).round(2).tolist()
        path = thinned(list(zip(table.times[steps].tolist(), boxes, strict=True)))
        span, fields = table.spans[number].tolist(), picture_fields(frame)
        yield link, Mark(**fields, span=span, path=path, called=UNKNOWN, brand=UNKNOWN)
