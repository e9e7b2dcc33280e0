"""A video's frames as a player shows them, on one clock that only runs forwards."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from logocli._base import Photo, PhotoError
from logocli._formats.media.animation import Animation
from logocli._formats.media.capture import Capture
from logocli._formats.storage import Location

TOLERANCE = 0.001
"""Timestamps are written to the millisecond."""

_SEEK_BEYOND_SECONDS = 8
_LONGEST_RECOVERY = 10  # Some streams have no key frames, and mend themselves bit by bit.


@dataclass(frozen=True)
class Clock:
    """How to read a file's times.

    Attributes:
        is_regular: They need no mending, so that a frame can be sought by its time.
        longest_hold: A longer step between frames is a jump of the times, and takes no time.
        is_damaged: A long step between frames is a stretch that was lost.
        repeats_by_failing: A read that fails only means that the frame stays, as in Ogg.
    """

    is_regular: bool = True
    longest_hold: float = 1e9
    is_damaged: bool = False
    repeats_by_failing: bool = False
    is_animation: bool = False


class Video:
    """An open video. Times are seconds from its first frame; faults raise `PhotoError`.

    Attributes:
        now: The time of the current frame; None before the first and after the last.
        lost_from: Where a stretch that cannot be decoded begins, if one ends at the current frame.
    """

    now: float | None
    lost_from: float | None
    _offset: float

    def __init__(self, location: Location, clock: Clock) -> None:
        self._location, self._clock = location, clock
        self._open()
        self.size, self.rate = self.source.size, self.source.rate

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.source.close()

    @property
    def can_seek(self) -> bool:
        return self._clock.is_regular and self.source.frame_count > 0

    def frame(self, timestamp: float) -> Photo:
        """Return the frame at a timestamp. Rising timestamps are quickest."""
        next((time for time in self.times_from(timestamp) if time >= timestamp - TOLERANCE), None)
        if self.now is None:
            raise PhotoError(f"the frame at {timestamp:.1f} s cannot be decoded")
        return self.photo()

    def photo(self) -> Photo:
        """Return the current frame."""
        if (pixels := self.source.pixels()) is None:
            raise PhotoError(f"the frame at {self.now or 0:.1f} s cannot be decoded")
        return Photo(Photo(pixels).resized(*self.size))

    def times_from(self, start: float) -> Iterator[float]:
        """Move through the frames from one at or before `start`, and yield the time of each."""
        is_far = self.can_seek and start - (self.now or 0) > _SEEK_BEYOND_SECONDS
        if is_far or (self._has_moved and (self.now is None or start < self.now - TOLERANCE)):
            self._seek_before(start)
        while self.now is not None or self._step():
            assert self.now is not None
            yield self.now
            if not self._step():
                return

    def _step(self) -> bool:
        before, clock, interval = self.now, self._clock, 1 / self.rate
        self.now, self.lost_from, self._has_moved = None, None, True
        raw = self.source.advance()
        while clock.is_regular and raw is not None and before is not None and raw <= before:
            raw = self.source.advance()
        if raw is None:
            return False
        step = interval if before is None else raw + self._offset - before
        has_failed = self.source.failures and not clock.repeats_by_failing and step > 1.5 * interval
        is_lost = has_failed or (clock.is_damaged and step > max(0.3, 3 * interval))
        if not clock.is_regular and (step <= 0 or (step > clock.longest_hold and not is_lost)):
            self._offset += interval - step
        elif is_lost and before is not None and step > 0.3:
            self.lost_from, resumed = round(before + interval, 3), raw
            # Until the next key frame, the decoder shows what was there before the gap.
            while not self.source.is_key_frame and resumed <= raw < resumed + _LONGEST_RECOVERY:
                if (raw := self.source.advance()) is None:
                    return False
        self.now = max(round(raw + self._offset, 3), 0)
        return True

    def _seek_before(self, timestamp: float) -> None:
        margin = 0.2
        while isinstance(self.source, Capture) and self.can_seek and margin < timestamp:
            self.source.seek(timestamp - margin)
            self.now = None
            if self._step() and (self.now or 0) <= timestamp + TOLERANCE:
                return
            margin *= 4
        self.close()
        self._open()

    def _open(self) -> None:
        self.source = (Animation if self._clock.is_animation else Capture)(self._location)
        self.now = self.lost_from = None
        self._offset, self._has_moved = 0.0, False
