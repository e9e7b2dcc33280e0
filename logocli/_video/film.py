"""A video again, with its tracks drawn, as a WebM file that a browser plays."""

import math
import os
import shutil
import tempfile
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from logocli._base.errors import LogocliError
from logocli._base.photo import Photo
from logocli._base.regions import TRACK, Regions
from logocli._formats.results.drawing import draw_regions
from logocli._formats.results.entries import PhotoResult

_LONGEST, _MOST_RATE, _LEAST_RATE = 960, 30, 10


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
def filming(path: Path, rate: float, results: Sequence[PhotoResult]) -> Iterator[Film]:
    rate, writers = float(np.clip(rate, _LEAST_RATE, _MOST_RATE)), list[cv2.VideoWriter]()

    def write(pixels: np.ndarray) -> None:
        even = cv2.copyMakeBorder(
            pixels, 0, len(pixels) % 2, 0, pixels.shape[1] % 2, cv2.BORDER_REPLICATE
        )
        if not writers:
            writers.append(_opened(plain, rate, even.shape[1::-1]))
            stack.callback(writers[0].release)
        writers[0].write(cv2.cvtColor(even, cv2.COLOR_RGB2BGR))

    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:  # OpenCV takes only plain names.
        plain = Path(folder, "film.webm")
        with ExitStack() as stack:
            yield Film(write, rate, results)
        if writers:
            shutil.move(plain, path)


def _opened(path: Path, rate: float, size: Sequence[int]) -> cv2.VideoWriter:
    # OpenCV prints a needless complaint about WebM's lack of tags, past its own logging.
    errors = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            writer = cv2.VideoWriter(
                str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"VP80"), rate, size
            )
        finally:
            os.dup2(errors, 2)
            os.close(errors)
    if not writer.isOpened():
        raise LogocliError(
            "This build of OpenCV cannot write WebM. Drop --draw, or use OpenCV's own wheel."
        )
    return writer
