"""The first pass over a segment of a video: it decodes every frame, and runs no plugin."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from logocli._base import Array, Pixels
from logocli._formats.media.video import TOLERANCE, Video
from logocli._video import cuts
from logocli._video.changes import WORKING_SIDE, plan_looks
from logocli._video.plan import Look, Plan, Sample, Shot

_SEGMENT_SECONDS, _SEGMENT_SAMPLES = 60, 300
_CONTEXT_SECONDS = 0.5
_SETTLING_SECONDS = 0.2
_SHORTEST_SHOT = 0.2


class _Frame(NamedTuple):
    """It is on screen until `end`, and the `following` frame comes later if a stretch is lost."""

    time: float
    end: float
    following: float
    picture: Pixels


def segment_starts(end: float, fps: float) -> list[float]:
    """Divide a video into segments, each of which is scanned and followed on its own."""
    length = min(_SEGMENT_SECONDS, _SEGMENT_SAMPLES / fps)
    return [round(number * length, 3) for number in range(max(1, int(end / length + 0.8)))]


def scan(video: Video, start: float, stop: float, end: float, fps: float, skips: bool) -> Plan:
    """Plan the search of the frames from `start` up to `stop`, in a video that ends at `end`.

    The samples are the frames on screen at each `1 / fps` seconds, and one of any shot that those
    miss. With `skips`, only what has changed in them is looked at.
    """
    spans, thumbnails, pictures, settling = [], [], dict[int, tuple[Pixels, Pixels]](), list[int]()
    for index, frame in enumerate(_frames(video, start - _CONTEXT_SECONDS, stop, end)):
        spans.append(frame[:3])
        thumbnails.append(cuts.thumbnail(frame.picture))
        for sample in settling:
            pictures[sample] = pictures[sample][0], frame.picture
        settling = [x for x in settling if frame.end - spans[x][0] <= _SETTLING_SECONDS]
        moments = [math.ceil((time - TOLERANCE / 2) * fps) for time in frame[:2]]
        if start <= frame.time < stop and (moments[1] > moments[0] or not (start or index)):
            pictures[index] = frame.picture, frame.picture
            settling += [index] * (frame.end - frame.time <= _SETTLING_SECONDS)

    times, ends, following = np.array(spans).reshape(-1, 3).T
    inside = np.flatnonzero((times >= start) & (times < stop))
    begins = cuts.find_cuts(times, np.array(thumbnails)) if len(inside) else np.zeros(0, bool)
    begins[1:] |= (following > ends)[:-1] if len(inside) else False
    firsts = [index for index in inside.tolist() if begins[index] or index == inside[0]]
    shots, chosen = [], []
    for number, (first, after) in enumerate(pairwise([*firsts, *(inside[-1:] + 1)])):
        shots.append(Shot(float(times[first]), float(ends[after - 1])))
        own = [index for index in range(first, after) if index in pictures]
        is_long = shots[-1].end - shots[-1].start >= _SHORTEST_SHOT
        chosen += [(index, number) for index in own or [(first + after - 1) // 2] * is_long]
    cameras, looks = list(range(len(chosen))), list(map(Look, range(len(chosen))))
    if skips:
        cameras, looks = plan_looks([pictures.get(index) for index, _ in chosen], video.size)
    samples = [
        Sample(float(times[index]), shot, camera)
        for (index, shot), camera in zip(chosen, cameras, strict=True)
    ]
    continues = bool(len(inside) and inside[0] and not begins[inside[0]])
    return Plan(
        video.size, shots, continues, _lost(times, ends, following, inside, start), samples, looks
    )


def _frames(video: Video, start: float, stop: float, end: float) -> Iterator[_Frame]:
    """Yield the frames from one at or before `start` to a few after `stop`."""
    held: tuple[float, Pixels] | None = None
    for time in video.times_from(start):
        if held:
            yield _Frame(held[0], video.lost_from or time, time, held[1])
            if held[0] >= stop + 0.1:
                return
        # Frames that are only passed on the way are not worth converting.
        is_near = time >= start - 1 or video.can_seek
        held = (time, video.photo().shrunk(WORKING_SIDE)[0]) if is_near else None
    if held:
        last = max(end, round(held[0] + TOLERANCE, 3))
        yield _Frame(held[0], last, last, held[1])


def _lost(times: Array, ends: Array, following: Array, inside: Array, start: float) -> list[Shot]:
    lost = [Shot(float(ends[i]), float(following[i])) for i in inside if following[i] > ends[i]]
    return [Shot(0, float(times[0]))] * bool(not start and len(times) and times[0] > 1) + lost
