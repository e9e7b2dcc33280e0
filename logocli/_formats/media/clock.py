"""One clock for a video, which only runs forwards, from the times of its packets."""

from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from logocli._base import Array, PhotoError
from logocli._formats.media.container import Packet, demux, frame_rate, has_own_index, is_broadcast

MIN_LOST_SECONDS = 0.3
"""A shorter gap between frames is never taken for a loss or a join."""
_LONGEST_HOLD, _LONGEST_STREAMED_HOLD, _LONGEST_STEADY_HOLD = 600.0, 10.0, 1.0
_KEY_FRAME_SPACING = 2.0
_MIN_HOLE_BYTES, _MIN_HOLE_SHARE = 4096, 0.2  # The share is of what so many seconds usually take.
_REORDERED = 3
_MAX_TAIL_PACKETS = 600


class KeyFrame(NamedTuple):
    """Where decoding can start: a `time` on the clock, a byte, and the packet's own timestamp."""

    time: float
    position: int
    timestamp: int


@dataclass(frozen=True)
class Clock:
    """How to read a file's times.

    Attributes:
        joins: The bytes at which the times restart or jump, as in joined recordings.
        offsets: The seconds to add to the times before the first join, and after each.
        key_frames: Empty if the file's own index serves.
        has_holes: The demuxer has skipped damage, so a long step between frames is a loss.
    """

    joins: tuple[int, ...] = ()
    offsets: tuple[float, ...] = (0.0,)
    key_frames: tuple[KeyFrame, ...] = ()
    has_holes: bool = False
    is_animation: bool = False

    def offset_at(self, position: int) -> float:
        return self.offsets[bisect(self.joins, position)]


class PacketTable:
    """The picture's packets as parallel arrays, in decoding order. Nothing is decoded.

    Attributes:
        last_end: The latest second that a packet of any stream reaches, in the file's own time.
        tail: The packets from the last key frame on, unless they are very many.
    """

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._container, self._stream = container, stream
        self.last_end = 0.0
        self.tail: list[Packet] = []
        rows, position, accounted = [], 0, 0
        for packet in demux(container):
            stamp = packet.dts if packet.pts is None else packet.pts
            accounted += packet.size
            if stamp is None:
                continue
            end = (stamp + (packet.duration or 0)) * float(packet.time_base)
            self.last_end = max(self.last_end, end)
            if packet.stream is stream and not packet.is_discard:
                position = packet.pos or position
                decoded = stamp if packet.dts is None else packet.dts
                skipped = position - accounted + packet.size
                duration = packet.duration or 0
                rows.append((stamp, decoded, duration, position, skipped, packet.is_keyframe))
                if packet.is_keyframe or len(self.tail) >= _MAX_TAIL_PACKETS:
                    self.tail = []
                if packet.size and (self.tail or packet.is_keyframe):
                    self.tail.append(packet)
        if not rows:
            raise PhotoError("the video has no frames with usable times")
        table = np.array(rows, np.int64)
        self._stamps = table[:, 0]
        self._times, self._decoded, self._durations = table.T[:3] * float(stream.time_base or 0)
        self._positions, self._skipped, self._is_key = table.T[3:]

    def clock(self) -> tuple[Clock, float]:
        """Return the clock, and the second on it at which the last frame ends."""
        steps = np.diff(self._decoded)
        is_hole = self._holes(steps)
        # Other containers state no decoding times, and FFmpeg's guesses may step back a little.
        restarts = steps < (0 if is_broadcast(self._container) else -MIN_LOST_SECONDS)
        is_join = restarts | ((steps > self._longest_hold(steps)) & ~is_hole)
        firsts = np.flatnonzero(is_join) + 1
        times, offsets, end = self._times.copy(), [], 0.0
        for first, stop in pairwise([0, *firsts, len(times)]):
            piece = times[first:stop]
            offsets.append(end - piece.min() if first else start_offset(self._stream))
            piece += offsets[-1]
            duration = self._durations[first + piece.argmax()] or 1 / frame_rate(self._stream)
            end = float(piece.max() + duration)
        keys = np.flatnonzero(self._is_key)
        keys = keys[np.unique(times[keys] // _KEY_FRAME_SPACING, return_index=True)[1]]
        columns = (column[keys].tolist() for column in (times, self._positions, self._stamps))
        joins = tuple(self._positions[firsts].tolist())
        key_frames = tuple(map(KeyFrame, *columns))
        return Clock(joins, tuple(map(float, offsets)), key_frames, bool(is_hole.any())), end

    def _holes(self, steps: Array) -> Array:
        """A frame that is merely held takes no bytes. A lost stretch took its usual share."""
        byte_rate = self._positions[-1] / max(steps.clip(min=0).sum(), 1e-3)
        needed = np.maximum(_MIN_HOLE_SHARE * byte_rate * steps, _MIN_HOLE_BYTES)
        # Guessed decoding times lag behind by the few frames that a codec reorders.
        earlier = np.r_[self._skipped[:1].repeat(_REORDERED), self._skipped][: len(steps)]
        return (steps > MIN_LOST_SECONDS) & (self._skipped[1:] - earlier > needed)

    def _longest_hold(self, steps: Array) -> float:
        """A broadcast never holds a frame, so there a gap is a join."""
        if has_own_index(self._container):
            return np.inf
        is_streamed = is_broadcast(self._container) or self._container.format.name == "flv"
        if not (is_streamed and len(steps)):
            return _LONGEST_HOLD
        usual = np.median(steps)
        is_steady = usual < 0.21 and np.mean(steps > 1.6 * usual) < 0.04
        return _LONGEST_STEADY_HOLD if is_steady else _LONGEST_STREAMED_HOLD


def start_offset(stream: av.VideoStream) -> float:
    """Return the seconds to add to a stream's times, so that its first frame is at 0."""
    return -float((stream.start_time or 0) * (stream.time_base or 0))
