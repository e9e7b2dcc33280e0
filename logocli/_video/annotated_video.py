"""A video again, with its tracks drawn, as H.264 in an MP4 file."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from PIL import Image, ImageOps

from logocli._base import TRACK, Photo, Pixels, Regions
from logocli._formats.media.frames import Frame, Size
from logocli._formats.results.drawing import draw_regions
from logocli._formats.results.entries import PhotoResult
from logocli._formats.scratch import cannot_write

_LONGEST_SIDE = 1280
_SHORTEST_FRAME = 1 / 31
_TIME_BASE = Fraction(1, 1000)
_SHARE_OF_SOURCE = 0.7  # Of its bytes a second. The rest is for the index and the first key frame.
_MIN_KILOBITS = 8

Write = Callable[[Pixels, float, float], None]
"""Takes a frame, and the seconds at which it comes and goes."""


class _Detection(NamedTuple):
    time: float
    start: float
    end: float
    logo: Regions


class AnnotatedVideo:
    """Takes frames in order, and passes each to `write` with its boxes, its time and its end."""

    def __init__(
        self,
        write: Write,
        size: Size,
        results: Sequence[PhotoResult],
        draw: Callable[[Photo, Regions], Pixels] = draw_regions,
    ) -> None:
        self._write, self._size, self._draw, self._last = write, size, draw, -math.inf
        tracks: dict[int, list[_Detection]] = defaultdict(list)
        for result in results:
            for row, (start, end) in enumerate(result.spans(result.detections).tolist()):
                logo = result.detections[row]
                detection = _Detection(result.timestamp or 0, start, end, logo)
                tracks[int(logo.column(TRACK, int)[0])].append(detection)
        self._waiting = sorted(tracks.values(), key=lambda track: -track[0].start)
        self._shown: list[list[_Detection]] = []

    def add(self, frame: Frame) -> None:
        if frame.end - self._last < 1.5 * _SHORTEST_FRAME:
            return
        time = self._last = frame.time
        while self._waiting and self._waiting[-1][0].start <= time:
            self._shown.append(self._waiting.pop())
        self._shown = [track for track in self._shown if track[-1].end > time]
        scale = min(self._size[0] / frame.size[0], self._size[1] / frame.size[1])
        width, height = (max(1, round(side * scale)) for side in frame.size)
        logos = Regions.merge(_interpolated(track, time) for track in self._shown).scaled(scale)
        pixels = self._draw(Photo(frame.pixels((width, height))), logos)
        if (width, height) != self._size:
            pixels = np.asarray(ImageOps.pad(Image.fromarray(pixels), self._size))
        self._write(pixels, time, frame.following)


def _interpolated(track: Sequence[_Detection], time: float) -> Regions:
    """Return a track's box at any time, on the line through the two nearest samples."""
    index = bisect(track, time, 1, max(len(track) - 1, 1), key=lambda detection: detection.time)
    first, second = track[index - 1], track[min(index, len(track) - 1)]
    share = (time - first.time) / (second.time - first.time or math.inf)
    move = second.logo.boxes - first.logo.boxes
    shift = np.tile(move[:, :2] + move[:, 2:], 2) / 2
    boxes = first.logo.boxes + shift * share + (move - shift) * np.clip(share, 0, 1)
    return Regions(boxes, first.logo.scores, first.logo.labels, first.logo.data)


@contextmanager
def annotating(
    path: Path, first: Frame, byte_rate: float, results: Sequence[PhotoResult]
) -> Iterator[AnnotatedVideo]:
    """Yield a video that starts at the `first` frame. A write that fails raises `LogocliError`.

    Args:
        byte_rate: The bytes a second of the source, which this video stays under.
    """
    scale = min(1, _LONGEST_SIDE / max(first.size))
    width, height = (max(2, int(side * scale / 2) * 2) for side in first.size)
    kilobits = max(int(_SHARE_OF_SOURCE * byte_rate * 8 / 1000), _MIN_KILOBITS)
    rate = round(np.clip(1 / (first.end - first.time), 1, 1 / _SHORTEST_FRAME))
    with writing_video(path, (width, height), rate, kilobits) as write:

        def from_the_start(pixels: Pixels, time: float, end: float) -> None:
            write(pixels, time - first.time, end - first.time)

        yield AnnotatedVideo(from_the_start, (width, height), results)


@contextmanager
def writing_video(path: Path, size: Size, rate: int, kilobits: int) -> Iterator[Write]:
    """Yield a function that adds frames of this even size, at rising times from 0."""
    limits = {"maxrate": f"{kilobits}k", "bufsize": f"{kilobits // 2}k"}
    options = {"preset": "veryfast", "crf": "25", "threads": "1", **limits}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(path.absolute(), "w", "mp4", options={"movflags": "faststart"}) as container:
            stream = container.add_stream("libx264", rate, options)
            assert isinstance(stream, av.VideoStream)
            stream.width, stream.height = size
            stream.codec_context.time_base = _TIME_BASE
            durations: dict[int | None, int] = {}

            def mux(frame: av.VideoFrame | None) -> None:
                for packet in stream.encode(frame):
                    packet.duration = durations.pop(packet.pts)
                    container.mux(packet)

            def write(pixels: Pixels, time: float, end: float) -> None:
                frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
                frame.pts, frame.time_base = round(time / _TIME_BASE), _TIME_BASE
                durations[frame.pts] = round((end - time) / _TIME_BASE)
                mux(frame)

            yield write
            mux(None)
    except OSError as error:
        raise cannot_write(path, error) from None
