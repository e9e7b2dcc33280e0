"""The sketch of every picture under some paths: from the store, or else made now."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import NamedTuple

from logocli._base.photo import Photo
from logocli._batch.pool import Pool
from logocli._batch.progress import progress_bar
from logocli._batch.worker import Failure
from logocli._formats.media.discovery import File
from logocli._formats.media.pages import page_name
from logocli._formats.media.photos import check_pixels, read_contents, read_photo
from logocli._formats.media.reading import read_picture
from logocli._formats.media.timeline import lost_stretch, read_timeline
from logocli._formats.media.video import Video
from logocli._formats.results.entries import Skipped
from logocli._formats.storage import canonical_name
from logocli._jobs.folder.addresses import Addresses
from logocli._jobs.folder.failures import FailureWatch, sample_first
from logocli._jobs.folder.run import RunOptions
from logocli._store.database import Row, Store, Table, source_row
from logocli._store.extractor import Extractor
from logocli._store.picture import Content, Picture
from logocli._store.sketches import Sketch
from logocli._video.scan import scan, segment_starts

_AT_ONCE = 5000


class Spot(NamedTuple):
    """A photo, a `page` of a file, or its frame at `timestamp` in a video of this `digest`."""

    file: File
    page: int = 0
    timestamp: float | None = None
    digest: str = ""

    @property
    def name(self) -> str:
        return page_name(self.file.name, self.page or 1)


class Contents(NamedTuple):
    """The spots of a file that holds several, and what is wrong with the rest of it."""

    spots: list[Spot]
    faults: list[str]


@dataclass(frozen=True)
class Index:
    addresses: Addresses
    extractor: Extractor
    store: Store
    options: RunOptions
    skipped: list[Skipped] = field(default_factory=list)

    def sketches(
        self, files: Sequence[File], pool: Pool
    ) -> Iterator[tuple[list[Spot], list[Sketch]]]:
        """Yield spots with their sketches, some thousands at a time and in no set order."""
        spots, watch = [Spot(file) for file in sample_first(files)], FailureWatch()
        while spots:
            missing, parts = list[Spot](), list[Spot]()
            for start in range(0, len(spots), _AT_ONCE):
                yield self._stored(spots[start : start + _AT_ONCE], missing)
            if len(missing) < len(spots):
                watch.note_success()
            timed = (
                (spot, self.options.timeout * (1 + spot.file.size // 10**8)) for spot in missing
            )
            with progress_bar(
                "Searching", len(missing), self.options.progress and bool(missing)
            ) as bar:
                for spot, outcome in pool.as_completed(self.open, timed):
                    bar.update()
                    if isinstance(outcome, Failure):
                        self.skipped.append(Skipped(spot.name, outcome.reason))
                        watch.note_failure(outcome)
                    elif isinstance(outcome, Contents):
                        parts += outcome.spots
                        self.skipped.extend(Skipped(spot.name, fault) for fault in outcome.faults)
                    else:
                        watch.note_success()
                        yield [spot], [outcome]
            spots = parts
        watch.check_at_end()

    def picture(self, spot: Spot, photo: Photo | None = None) -> Picture:
        location = spot.file.location(self.addresses.root, spot.page or 1)
        load = partial(read_photo, location, self.options.max_megapixels)
        if spot.timestamp is not None:
            load = partial(read_picture, location, spot.timestamp)
        source = canonical_name(spot.file.location(self.addresses.root))
        return Picture((lambda: photo) if photo else load, self.store, source, self._address(spot))

    def open(self, spot: Spot) -> Sketch | Contents:
        photo = None
        if spot == Spot(spot.file):
            key = self.addresses.of(spot.file, ("contents", self.options.fps))
            if known := self.store.get(Table.ARRAYS, key):
                rows, faults = json.loads(known)
                return Contents([Spot(spot.file, *row) for row in rows], faults)
            photo, pages = read_contents(
                spot.file.location(self.addresses.root), self.options.max_megapixels
            )
            if photo is None:
                found = Contents([Spot(spot.file, page + 1) for page in range(pages)], [])
                found = found if pages else self._frames(spot.file)
                rows = [one[1:] for one in found.spots]
                listed = json.dumps([rows, found.faults]).encode()
                source = canonical_name(spot.file.location(self.addresses.root))
                self.store.put(source_row(source, key), Row(Table.ARRAYS, key, listed, key))
                return found
        picture = self.picture(spot, photo)
        check_pixels(*picture.content[1:], self.options.max_megapixels)
        return Sketch.of(self.extractor.parts, self.extractor(picture))

    def _frames(self, file: File) -> Contents:
        """Return the frames that `detect` searches whole: each new view, and each change in one."""
        location, fps = file.location(self.addresses.root), self.options.fps
        timeline = read_timeline(location, self.options.max_megapixels)
        starts, found = (
            segment_starts(timeline.end, fps),
            Contents([], [*filter(None, [timeline.fault])]),
        )
        with Video(location, timeline.clock) as video:
            for start, stop in zip(starts, [*starts[1:], inf], strict=True):
                plan = scan(video, start, stop, timeline.end, fps, skips=True)
                found.faults.extend(lost_stretch(*span) for span in plan.lost)
                whole = (plan.samples[x.sample] for x in plan.looks if x.sample is not None)
                found.spots.extend(Spot(file, 0, x.timestamp, timeline.digest) for x in whole)
        return found

    def _address(self, spot: Spot) -> bytes:
        if spot.timestamp is not None:
            return self.addresses.of_frames(spot.file, [spot.timestamp])
        return self.addresses.of(spot.file, spot.page or "")

    def _stored(
        self, spots: Sequence[Spot], missing: list[Spot]
    ) -> tuple[list[Spot], list[Sketch]]:
        addresses = list(map(self._address, spots))
        contents = self.store.get_many(Table.ADDRESSES, addresses)
        most = self.options.max_megapixels * 1e6
        keys = {
            address: self.extractor.sketch_key(content)
            for address, value in contents.items()
            if (content := Content.decode(value)).width * content.height <= most
        }
        sketches = self.store.get_many(Table.SKETCHES, list(keys.values()))
        known: tuple[list[Spot], list[Sketch]] = [], []
        for spot, address in zip(spots, addresses, strict=True):
            if value := sketches.get(keys.get(address, b"")):
                known[0].append(spot)
                known[1].append(Sketch.decode(value))
            else:
                missing.append(spot)
        return known
