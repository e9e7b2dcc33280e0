"""A video again, with its tracks drawn, as a WebM file that a browser plays."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logocli._base import TRACK, Photo, Regions
from logocli._formats.results.drawing import draw_regions
from logocli._formats.results.entries import PhotoResult
from logocli._formats.scratch import cannot_write

_LONGEST, _MOST_RATE, _LEAST_RATE = 960, 30, 10
_ENCODER_OPTIONS = {
    "crf": "12",
    "b": "3M",
    "deadline": "realtime",
    "cpu-used": "-6",
    "threads": "1",
}


class _Sighting(NamedTuple):
    time: float
    start: float
    end: float
    logo: Regions


class Film:
    """Takes frames in order. Each stays until the next one's time, so the clock is the video's."""

    def __init__(
        self, write: Callable[[np.ndarray], None], rate: float, results: Sequence[PhotoResult]
    ) -> None:
        self._write, self._rate, self._written = write, rate, 0
        self._held: np.ndarray | None = None
        tracks: dict[int, list[_Sighting]] = defaultdict(list)
        for result in results:
            for row, (start, end) in enumerate(result.spans(result.detections).tolist()):
                logo = result.detections[row]
                number = int(logo.column(TRACK, int)[0]) or -len(tracks) - 1
                tracks[number].append(_Sighting(result.timestamp or 0, start, end, logo))
        self._waiting = sorted(tracks.values(), key=lambda own: -own[0].start)
        self._shown: list[list[_Sighting]] = []

    def add(self, time: float, frame: Callable[[], Photo]) -> None:
        self.hold_until(time)
        while self._waiting and self._waiting[-1][0].start <= time:
            self._shown.append(self._waiting.pop())
        self._shown = [own for own in self._shown if own[-1].end > time]
        logos = Regions.merge(_between(own, time) for own in self._shown)
        self._held = draw_regions(frame(), logos, _LONGEST)

    def hold_until(self, time: float) -> None:
        while self._held is not None and self._written < round(time * self._rate):
            self._write(self._held)
            self._written += 1


def _between(track: Sequence[_Sighting], time: float) -> Regions:
    """Return a track's box at any time, on the line through the two nearest samples."""
    index = bisect(track, time, 1, max(len(track) - 1, 1), key=lambda one: one.time)
    first, second = track[index - 1], track[min(index, len(track) - 1)]
    share = (time - first.time) / (second.time - first.time or math.inf)
    move = second.logo.boxes - first.logo.boxes
    shift = np.tile(move[:, :2] + move[:, 2:], 2) / 2
    boxes = first.logo.boxes + shift * share + (move - shift) * np.clip(share, 0, 1)
    return Regions(boxes, first.logo.scores, first.logo.labels, first.logo.data)


@contextmanager
def filming(
    path: Path, size: tuple[int, int], rate: float, results: Sequence[PhotoResult]
) -> Iterator[Film]:
    """Yield a film for frames of this `size`. A write that fails raises `LogocliError`."""
    import av

    frame_rate = Fraction(min(max(rate, _LEAST_RATE), _MOST_RATE)).limit_denominator(1001)
    scale = min(1, _LONGEST / max(size))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(path.absolute(), "w", "webm") as container:
            stream = container.add_stream("libvpx", frame_rate, _ENCODER_OPTIONS)
            assert isinstance(stream, av.VideoStream)
            stream.width, stream.height = (max(1, round(side * scale)) for side in size)

            def write(pixels: np.ndarray) -> None:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))

            yield Film(write, float(frame_rate), results)
            container.mux(stream.encode())
    except OSError as error:
        raise cannot_write(path, error) from None
