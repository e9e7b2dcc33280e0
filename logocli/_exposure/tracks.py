"""The tracks of results: each logo's time in a video, or its one box in a photo."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from logocli._base import MOTION, TEXT, TRACK
from logocli._formats.results.entries import PhotoResult


@dataclass(slots=True)
class Track:
    """One logo, from `start` to `end` seconds. In a photo both are 0.

    Attributes:
        id: The `track_id` of its boxes; 0 for a box that has none.
        name: That of its file.
        score: The best of its boxes' scores.
        motion: `graphic`, `fixed` or `moving`; empty if that is not known.
    """

    id: int
    name: str
    brand: str
    start: float
    end: float
    shot: int | None
    score: float
    text: str
    motion: str


class TrackCollector:
    """Joins the detections of one file's pictures into `tracks`."""

    def __init__(self) -> None:
        self._by_id: dict[int, Track] = {}
        self.tracks: list[Track] = []

    def add(self, picture: PhotoResult) -> None:
        found = picture.detections
        columns = [found.column(TRACK, int), found.labels, picture.spans(found), found.scores]
        columns += [found.column(TEXT), found.column(MOTION)]
        rows = zip(*(column.tolist() for column in columns), strict=True) if len(found) else ()
        for number, brand, (start, end), score, text, motion in rows:
            if track := self._by_id.get(number):
                track.start, track.end = min(track.start, start), max(track.end, end)
                track.score, track.text = max(track.score, score), track.text or text
                continue
            track = Track(
                number, picture.name, brand, start, end, picture.shot, score, text, motion
            )
            self.tracks.append(track)
            if number:
                self._by_id[number] = track


def tracks_of(photos: Iterable[PhotoResult]) -> Iterator[Track]:
    """Yield the tracks of the detections, file by file. A video's frames must be together."""
    for _, pictures in groupby(photos, attrgetter("name")):
        collector = TrackCollector()
        for picture in pictures:
            collector.add(picture)
        yield from collector.tracks
