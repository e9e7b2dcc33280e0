"""The frames of one segment of a video, shot by shot."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from logocli._formats.media.frames import Frame
from logocli._formats.media.photos import MAX_MEGAPIXELS, check_pixels
from logocli._formats.media.timeline import Timeline
from logocli._formats.media.video import decode
from logocli._formats.storage import Location
from logocli._video.cuts import mark_cuts
from logocli._video.segment import Layout, Shot

_CONTEXT_SECONDS = 0.15  # A cut is known by the frames around it.
_LATE_START = 1.0


class ShotFrame(NamedTuple):
    frame: Frame
    begins_shot: bool
    ends_shot: bool


class SegmentReader:
    """Decodes the frames from `start` up to `stop`, once. Afterwards it has their `layout`.

    A frame belongs to the segment in which it comes, however long it stays.
    """

    def __init__(
        self,
        location: Location,
        timeline: Timeline,
        start: float,
        stop: float,
        max_megapixels: float = MAX_MEGAPIXELS,
    ) -> None:
        self._location, self._timeline, self._start, self._stop = location, timeline, start, stop
        self._max_megapixels = max_megapixels
        self._frames: list[tuple[float, float]] = []
        self._shots: list[Shot] = []
        self._lost: list[tuple[float, float]] = []
        self._continues = False

    def __iter__(self) -> Iterator[ShotFrame]:
        timeline, start, stop = self._timeline, self._start, self._stop
        frames = decode(self._location, timeline.clock, start - _CONTEXT_SECONDS, timeline.end)
        following = 0.0
        for marked, after in pairwise(chain(mark_cuts(frames), [None])):
            assert marked
            frame, is_cut = marked
            if frame.time >= stop:
                break
            if not (start or following) and frame.time > _LATE_START:
                self._lost.append((0, frame.time))
            following = frame.following
            if frame.time < start:
                continue
            if frame.following > frame.end:
                self._lost.append((frame.end, frame.following))
            begins = is_cut or not self._shots
            if not self._shots:
                self._continues = not is_cut
            if begins:
                check_pixels(*frame.size, self._max_megapixels)
                self._shots.append(Shot(frame.time, frame.end, *frame.size))
            self._shots[-1] = self._shots[-1]._replace(end=frame.end)
            self._frames.append((frame.time, frame.end))
            yield ShotFrame(frame, begins, not after or after[1] or after[0].time >= stop)
        if not following and not start:
            self._lost.append((start, min(stop, timeline.end)))

    def layout(self) -> Layout:
        frames, lost = (np.array(rows, float).reshape(-1, 2) for rows in (self._frames, self._lost))
        shots = np.array(self._shots, float).reshape(-1, len(Shot._fields))
        return Layout(frames, shots, np.array(self._continues), lost)
