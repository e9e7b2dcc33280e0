"""A segment's frames in memory, small and a few a second, with the camera's motion between them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from logocli._base import Array, Photo, Pixels
from logocli._formats.media.video import TOLERANCE, Video
from logocli._video.plan import Plan

_SIDE, _MOTION_SIDE, _THUMBNAIL_SIDE = 640, 320, 80
_INTERVAL = 0.2
_LEAST_POINTS = 6
_STILL = 0.4  # Pixels.
_ABRUPT = 0.6


class Edge(NamedTuple):
    """When something came or went, and whether it did so from one frame to the next."""

    time: float
    is_abrupt: bool


@dataclass(frozen=True)
class Footage:
    """The probes: the samples, each shot's first frame, and enough frames between.

    Attributes:
        scale: Takes x and y of a frame to those of the `pictures`.
        motions: The 2 x 3 matrix that takes the probe before to each probe; None for no motion.
        frames: Each probe's index among all the frames, which have `frame_times` and `thumbnails`.
    """

    scale: Array
    pictures: list[Pixels]
    shots: Array
    motions: list[Array | None]
    frames: Array
    frame_times: Array
    thumbnails: list[Pixels]

    @property
    def times(self) -> Array:
        return self.frame_times[self.frames]

    @property
    def size(self) -> Array:
        return np.array(self.pictures[0].shape[1::-1])

    @classmethod
    def read(cls, video: Video, plan: Plan) -> Self:
        wanted = {
            *(sample.timestamp for sample in plan.samples),
            *(shot.start for shot in plan.shots),
        }
        pictures, frames, times, thumbnails = [], list[int](), list[float](), []
        for time in video.times_from(plan.shots[0].start):
            if time >= plan.shots[-1].end:
                break
            if time >= plan.shots[0].start:
                small = video.photo().shrunk(_SIDE)[0]
                if (
                    time in wanted
                    or not frames
                    or time >= times[frames[-1]] + _INTERVAL - TOLERANCE
                ):
                    frames.append(len(times))
                    pictures.append(np.asarray(cv2.GaussianBlur(small, (0, 0), 0.7), np.uint8))
                times.append(time)
                thumbnails.append(Photo(small).shrunk(_THUMBNAIL_SIDE)[0])
        starts = [shot.start for shot in plan.shots]
        shots = np.searchsorted(starts, np.array(times)[frames], "right") - 1
        motions = [
            _motion(pictures[n - 1], pictures[n]) if n and shots[n] == shots[n - 1] else None
            for n in range(len(pictures))
        ]
        scale = np.array(pictures[0].shape[1::-1]) / plan.size
        return cls(scale, pictures, shots, motions, np.array(frames), np.array(times), thumbnails)

    def probe_at(self, time: float) -> int:
        return int(np.abs(self.times - time).argmin())

    def carried(self, box: Array, origin: int, probe: int) -> Array:
        """Return where the camera's motion takes a box, from one probe to the next or the last."""
        if (motion := self.motions[max(origin, probe)]) is None:
            return box
        motion = motion if probe > origin else cv2.invertAffineTransform(motion)
        centre = motion @ [*(box[:2] + box[2:]) / 2, 1]
        reach = (box[2:] - box[:2]) / 2 * np.hypot(*motion[0, :2])
        return np.r_[centre - reach, centre + reach]

    def edge(self, probe: int, box: Array) -> Edge:
        """Return when the picture in a box changed, after this probe and within its shot."""
        is_last = probe + 1 == len(self.frames) or self.shots[probe + 1] != self.shots[probe]
        first = self.frames[probe]
        last = self.frames[probe + 1] if probe + 1 < len(self.frames) else len(self.frame_times)
        last -= is_last
        shrunk = box * self.thumbnails[0].shape[1] / self.size[0]
        (left, top), (right, bottom) = (
            shrunk[:2].clip(0).astype(int),
            shrunk[2:].clip(0).astype(int) + 1,
        )
        parts = np.array(
            [own[top:bottom, left:right] for own in self.thumbnails[first : last + 1]], int
        )
        changes = np.abs(np.diff(parts, axis=0)).sum(axis=(1, 2, 3))
        if changes.max(initial=0) > max(_ABRUPT * changes.sum(), 8 * parts[0].size):
            return Edge(float(self.frame_times[first + 1 + changes.argmax()]), True)
        return Edge(round(float(self.frame_times[[first, last]].mean()), 3), False)


def _motion(before: Pixels, after: Pixels) -> Array | None:
    """Fit a shift and a zoom to the optical flow of corners (Lucas and Kanade, 1981)."""
    (first, (factor, _)), (second, _) = (Photo(one).shrunk(_MOTION_SIDE) for one in (before, after))
    first, second = (
        np.asarray(cv2.cvtColor(one, cv2.COLOR_RGB2GRAY), np.uint8) for one in (first, second)
    )
    corners = cv2.goodFeaturesToTrack(first, 120, 0.02, 7)
    if corners is None or len(corners) < _LEAST_POINTS:
        return None
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        first, second, corners, corners.copy(), winSize=(15, 15), maxLevel=4
    )
    starts, ends = (
        points.reshape(-1, 2)[found.ravel() > 0] * factor for points in (corners, moved)
    )
    if len(starts) < _LEAST_POINTS or np.median(np.abs(ends - starts).max(axis=1)) < _STILL:
        return None
    motion, _ = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=2)
    return motion if motion is not None and 0.6 < np.hypot(*motion[0, :2]) < 1.6 else None
