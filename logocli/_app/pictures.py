"""The app's pictures. Photos and frames are decoded when they are asked for."""

import time
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from logocli._base import Array, Photo, Pixels, Regions
from logocli._formats.media.reading import checked_clock
from logocli._formats.media.video import decode
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import PhotoResult, read_again
from logocli._formats.storage import Location, locate
from logocli._report.pictures import preview
from logocli._video.annotated_video import AnnotatedVideo
from logocli._video.following import Stretch, follow

_KEPT_PICTURES = 8
_PLAYED_SIDE, _PLAYED_SECONDS, _LEAD_SECONDS = 960, 30, 0.5


class Pictures:
    """Each method raises `PhotoError` if its file is missing, or has changed."""

    def __init__(self, root: Location) -> None:
        self._root = root
        self._read = lru_cache(_KEPT_PICTURES)(self._decode)

    def read(self, photo: PhotoResult) -> Photo:
        # A copy, since a photo keeps whatever is computed from it.
        return Photo(
            self._read(photo.name, photo.width, photo.height, photo.timestamp, photo.digest)
        )

    def follow(self, frame: PhotoResult, box: Array) -> list[Stretch]:
        location = locate(self._root, frame.name)
        return follow(location, checked_clock(location, frame.digest), frame.timestamp or 0, box)

    def play(self, track: BoxTable) -> Iterator[bytes]:
        """Return the frames of one track's seconds with its box, as JPEGs, at the video's pace."""
        first = track.photo_of(0)
        location = locate(self._root, first.name)
        clock = checked_clock(location, first.digest)
        start = max(track.spans.min() - _LEAD_SECONDS, 0)
        stop = min(track.spans.max() + _LEAD_SECONDS, start + _PLAYED_SECONDS)
        scale = min(1, _PLAYED_SIDE / max(first.width, first.height))
        size = round(first.width * scale), round(first.height * scale)
        drawn: list[Pixels] = []
        video = AnnotatedVideo(lambda pixels, *_: drawn.append(pixels), size, track.split())

        def paced() -> Iterator[bytes]:
            began = None
            for frame in takewhile(lambda x: x.time < stop, decode(location, clock, start)):
                began = began or time.monotonic() - frame.time
                video.add(frame)
                if drawn:
                    jpeg = preview(Photo(drawn.pop()), _PLAYED_SIDE)
                    time.sleep(max(began + frame.time - time.monotonic(), 0))
                    yield jpeg

        return paced()

    def _decode(
        self, name: str, width: int, height: int, timestamp: float | None, digest: str
    ) -> Pixels:
        empty = Regions.empty()
        result = PhotoResult(name, width, height, empty, empty, timestamp, digest=digest)
        return next(read_again([result], locate(self._root, name))).pixels
