"""The last few seconds of a shot: its tracking frames, and the camera's motion between them."""

import math
from collections import deque
from dataclasses import dataclass, field

import cv2
import numpy as np

from logocli._base import Array, Pixels
from logocli._formats.media.frames import Frame

BUFFER_SECONDS = 4.0
_LONGEST_SIDE, _MOTION_SIDE = 1280, 400
_MAX_SKIPPED_PIXELS = 100e6  # Of the frames between tracking frames, which are kept undecimated.
_MIN_POINTS = 6
_STILL_PIXELS = 0.15
_SAME_LEVELS = 10
_DISSOLVE_LEVELS, _DISSOLVE_SHARE, _MAX_DETOUR = 6, 0.4, 1.15


class Pyramid:
    """A frame's picture at falling sizes, each half of the one before. They are made as needed."""

    def __init__(self, frame: Frame) -> None:
        self.size = frame.size
        divisor = math.ceil(max(frame.size) / _LONGEST_SIDE)
        width, height = (max(side // divisor, 1) for side in frame.size)
        self._levels = [frame.pixels((width, height))]
        self.scale = width / frame.size[0]

    def level(self, number: int) -> Pixels:
        while len(self._levels) <= number:
            half = [max(side // 2, 1) for side in self._levels[-1].shape[1::-1]]
            self._levels.append(_halved(self._levels[-1], *half))
        return self._levels[number]

    @property
    def coarse_level(self) -> int:
        return max(0, math.ceil(math.log2(max(self.size) * self.scale / _MOTION_SIDE)))

    def shows_same(self, other: "Pyramid") -> bool:
        level = min(self.coarse_level, 1)
        return cv2.norm(self.level(level), other.level(level), cv2.NORM_INF) < _SAME_LEVELS


@dataclass
class TrackingFrame:
    """A frame in which the tracks are checked.

    Attributes:
        camera: The 3 x 3 matrix that takes the scene from the shot's first frame to this one.
        skipped: The frames since the tracking frame before. Only recent ones are kept.
    """

    time: float
    end: float
    pyramid: Pyramid
    camera: Array
    skipped: list[Frame] = field(default_factory=list)

    def motion_to(self, other: "TrackingFrame") -> Array:
        return other.camera @ np.linalg.inv(self.camera)


class FrameBuffer:
    """The tracking `frames` of one shot, oldest first."""

    def __init__(self) -> None:
        self.frames = deque[TrackingFrame]()

    def add(self, frame: Frame, skipped: list[Frame]) -> TrackingFrame:
        pyramid, camera = Pyramid(frame), np.eye(3)
        if self.frames:
            camera = _camera_motion(self.frames[-1].pyramid, pyramid) @ self.frames[-1].camera
        self.frames.append(TrackingFrame(frame.time, frame.end, pyramid, camera, skipped))
        while len(self.frames) > 2 and frame.time - self.frames[1].time > BUFFER_SECONDS:
            self.frames.popleft()
        room = _MAX_SKIPPED_PIXELS / math.prod(frame.size) - len(skipped)
        for earlier in list(self.frames)[-2::-1]:
            room -= len(earlier.skipped)
            earlier.skipped = earlier.skipped if room >= 0 else []
        return self.frames[-1]

    @property
    def is_dissolving(self) -> bool:
        """Whether the picture changes widely over the last three frames, and as a blend does.

        In a dissolve or a fade, each pixel of the middle frame lies between those of the others.
        """
        if len(self.frames) < 3:
            return False
        frames = [self.frames[index] for index in (-3, -2, -1)]
        # A dissolve misleads the estimate of the camera's motion, so a still camera is tried too.
        still = [_aligned(frame, frame) for frame in frames]
        if np.array_equal(frames[0].camera, frames[-1].camera):
            return _is_blend(*still)
        moved = [_aligned(frame, frames[-1]) for frame in frames]
        return _is_blend(*min(still, moved, key=lambda x: np.abs(x[-1] - x[0]).mean()))


def _is_blend(first: Array, middle: Array, last: Array) -> bool:
    change = np.abs(last - first)
    earlier_step, later_step = np.abs(middle - first).mean(), np.abs(last - middle).mean()
    is_wide = np.mean(change.max(axis=2) > _DISSOLVE_LEVELS) > _DISSOLVE_SHARE
    is_direct = earlier_step + later_step < _MAX_DETOUR * change.mean()
    return bool(is_wide and is_direct and later_step > earlier_step / 2)


def _aligned(frame: TrackingFrame, onto: TrackingFrame) -> Array:
    """Return a frame's small picture, as the camera of another frame would show it."""
    level = frame.pyramid.coarse_level + 1
    pixels, motion = frame.pyramid.level(level), frame.motion_to(onto)[:2]
    motion[:, 2] *= frame.pyramid.scale / 2**level
    moved = cv2.warpAffine(pixels, motion, pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return moved.astype(np.float32)


def _halved(pixels: Pixels, width: int, height: int) -> Pixels:
    even = pixels[: 2 * height, : 2 * width]
    return np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def _camera_motion(before: Pyramid, after: Pyramid) -> Array:
    """Fit a shift, a turn and a zoom to the optical flow of corners (Lucas and Kanade, 1981)."""
    level = before.coarse_level
    first, second = (cv2.cvtColor(x.level(level), cv2.COLOR_RGB2GRAY) for x in (before, after))
    # Far apart, or most would lie in a score bar.
    corners = cv2.goodFeaturesToTrack(first, 100, 0.001, max(first.shape) / 20)
    if corners is None or len(corners) < _MIN_POINTS:
        return np.eye(3)
    moved, is_found, _ = cv2.calcOpticalFlowPyrLK(
        first, second, corners, corners.copy(), winSize=(11, 11), maxLevel=4
    )
    starts, ends = (points.reshape(-1, 2)[is_found.ravel() > 0] for points in (corners, moved))
    if len(starts) < _MIN_POINTS or np.median(np.abs(ends - starts).max(axis=1)) < _STILL_PIXELS:
        return np.eye(3)
    motion, _ = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=1)
    if motion is None or not 0.7 < np.hypot(*motion[0, :2]) < 1.4:
        return np.eye(3)
    motion[:, 2] *= 2**level / before.scale
    return np.vstack([motion, [0, 0, 1]])
