"""Following one box, which a reviewer drew, through its shot in both directions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from logocli._base import Array, box_bounds, box_corners
from logocli._formats.media.clock import Clock
from logocli._formats.media.frames import Frame
from logocli._formats.media.video import TOLERANCE, decode
from logocli._formats.storage import Location
from logocli._video.cuts import mark_cuts
from logocli._video.poses import corners_of, pose_of
from logocli._video.tracker import TRACKING_INTERVAL, Tracker

MAX_SECONDS = 120
"""How far a box is followed, each way. A fixed camera's shot may last all day."""
_WINDOW_SECONDS = 2  # Decoded at once, to be gone through backwards.


class Stretch(NamedTuple):
    """An unbroken time in which a logo is seen, and its (N, 4) `boxes` at some `times`."""

    start: float
    end: float
    times: Array
    boxes: Array


def follow(location: Location, clock: Clock, time: float, box: Array) -> list[Stretch]:
    """Return when the picture in a (4,) box of the frame at `time` is seen, in order."""
    later = _frames_until(location, clock, time + TOLERANCE / 2, time + MAX_SECONDS)
    forwards = _followed(later, box)
    backwards = list(_followed_back(location, clock, time, box))[::-1]
    if not (forwards and backwards):
        return []
    before, after = backwards.pop(), forwards.pop(0)
    times, boxes = (np.concatenate([a[:-1], b]) for a, b in zip(before[2:], after[2:], strict=True))
    return [*backwards, Stretch(before.start, after.end, times, boxes), *forwards]


def _followed_back(location: Location, clock: Clock, time: float, box: Array) -> Iterator[Stretch]:
    """Follow a box through the video played backwards, on a mirrored clock."""
    true_times = {}

    def mirrored() -> Iterator[Frame]:
        stop = time + TOLERANCE / 2
        while stop > max(time - MAX_SECONDS, 0):
            start = stop - _WINDOW_SECONDS
            frames = _frames_until(location, clock, start, stop)
            for frame in reversed([frame for frame in frames if frame.time >= start]):
                true_times[-frame.end] = frame.time
                yield replace(frame, time=-frame.end, end=-frame.time, following=-frame.time)
            stop = start

    for start, end, times, boxes in _followed(mirrored(), box):
        yield Stretch(-end, -start, np.array([true_times[x] for x in times[::-1]]), boxes[::-1])


def _frames_until(location: Location, clock: Clock, start: float, stop: float) -> Iterator[Frame]:
    return takewhile(lambda frame: frame.time < stop, decode(location, clock, start))


def _followed(frames: Iterable[Frame], box: Array) -> list[Stretch]:
    tracker, skipped = Tracker(), list[Frame]()
    for marked, following in pairwise(chain(mark_cuts(frames), [None])):
        assert marked
        frame, is_cut = marked
        if not tracker.buffer.frames:
            tracker.begin_with(frame, pose_of(box_corners(box[None])[0]))
            continue
        if is_cut:
            break
        is_last = not following or following[1]
        if not is_last and frame.end <= tracker.buffer.frames[-1].time + TRACKING_INTERVAL:
            skipped.append(frame)
            continue
        tracker.advance(frame, skipped)
        skipped = []
        if not tracker.keep_following():
            break
    return [
        Stretch(x.start, x.end, np.array(x.times), box_bounds(corners_of(np.array(x.poses))))
        for x in sorted(tracker.tracks, key=lambda track: track.start)
    ]
