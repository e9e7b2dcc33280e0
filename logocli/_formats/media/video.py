"""Decoding video, through OpenCV's own FFmpeg."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, Self, cast

import cv2

from logocli._base.arrays import Pixels
from logocli._base.errors import PhotoError
from logocli._base.photo import Photo
from logocli._formats.media import signatures
from logocli._formats.media.photos import MAX_MEGAPIXELS, check_pixels, reading
from logocli._formats.storage import Location, open_file

TOLERANCE = 0.001
"""Timestamps are written to the millisecond."""

_SEEK_BEYOND_SECONDS = 8


class Video:
    """An open video. Times are seconds from its first frame; faults raise `PhotoError`.

    Attributes:
        size: The upright width and height.
        rate: The mean frames a second.
        frame_count: What the header states or implies; not positive for a live recording.
    """

    _now: float | None
    _asked: float

    def __init__(self, location: Location) -> None:
        self._location, self._resources = location, ExitStack()
        self._open()
        get = self._capture.get
        self.size = int(get(cv2.CAP_PROP_FRAME_WIDTH)), int(get(cv2.CAP_PROP_FRAME_HEIGHT))
        self.rate = get(cv2.CAP_PROP_FPS) if get(cv2.CAP_PROP_FPS) > 0 else 25.0
        self.frame_count = get(cv2.CAP_PROP_FRAME_COUNT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    @property
    def can_seek(self) -> bool:
        return self.frame_count > 0

    def frame(self, timestamp: float) -> Photo:
        """Return the upright frame at a timestamp. Rising timestamps are quickest."""
        is_far = self.can_seek and timestamp - (self._now or 0) > _SEEK_BEYOND_SECONDS
        if is_far or timestamp < self._asked:
            self._seek_before(timestamp)
        self._asked = timestamp
        while (self._now is None or self._now < timestamp - TOLERANCE) and self._step():
            pass
        decoded, frame = (False, None) if self._now is None else self._capture.retrieve()
        if not decoded or frame is None:
            raise PhotoError(f"the frame at {timestamp:.1f} s cannot be decoded")
        return Photo(cast(Pixels, cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)))

    def packet_times(self) -> list[float]:
        """Return every packet's time, in decoding order. No frame can be read after this."""
        self._capture.set(cv2.CAP_PROP_FORMAT, -1)
        return self._remaining_times()

    def last_times(self, roughly: float) -> list[float]:
        """Decode to the end from shortly before `roughly`, and return those frames' times."""
        self._seek_before(roughly - 0.5)
        return ([] if self._now is None else [self._now]) + self._remaining_times()

    def _remaining_times(self) -> list[float]:
        return [self._now or 0.0 for _ in iter(self._step, False)]

    def _step(self) -> bool:
        moved = self._capture.grab()
        if self._stream.error:
            with reading():
                raise self._stream.error
        self._now = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if moved else None
        return moved

    def _seek_before(self, timestamp: float) -> None:
        """OpenCV seeks by counting frames at the mean rate, so it overshoots if the rate varies."""
        margin = 0.2
        while self.can_seek and margin < timestamp:
            self._capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * (timestamp - margin))
            if self._step() and (self._now or 0) <= timestamp + TOLERANCE:
                return
            margin *= 4
        self.close()
        self._open()

    def _open(self) -> None:
        # FFmpeg and OpenCV would print their own complaints over the progress bar.
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        # By default OpenCV gives up on a frame that stays for over a minute of sound.
        os.environ.setdefault("OPENCV_FFMPEG_READ_ATTEMPTS", "10000000")
        location = self._location
        with reading(), ExitStack() as resources:
            file = resources.enter_context(open_file(location))
            if not signatures.is_video(file.read(signatures.HEAD_BYTES)):
                raise PhotoError("not a known kind of video")
            if not cv2.videoio_registry.hasBackend(cv2.CAP_FFMPEG):
                raise PhotoError("this build of OpenCV has no FFmpeg, which video needs")
            file.seek(0)
            self._stream = _Stream(file)
            # OpenCV takes only some names, and crashes on others.
            has_plain_name = isinstance(location, Path) and str(location.absolute()).isascii()
            source: Any = str(Path(location).absolute()) if has_plain_name else self._stream
            self._capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
            resources.callback(self._capture.release)
            if not self._capture.isOpened():
                fault = PhotoError("the video is damaged or unfinished, or has no picture")
                raise self._stream.error or fault
            self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
            self._resources = resources.pop_all()
        self._now, self._asked = None, 0.0


def read_frames(location: Location, timestamps: Iterable[float]) -> Iterator[Photo]:
    """Yield the upright frame at each timestamp."""
    with Video(location) as video:
        yield from map(video.frame, timestamps)


def video_size(location: Location) -> tuple[int, int]:
    """Return the upright width and height of a video's frames."""
    with Video(location) as video:
        check_pixels(*video.size, MAX_MEGAPIXELS)
        return video.size


class _Stream(io.BufferedIOBase):
    """An open file for OpenCV, which would take a failed read for the end of the video."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.error: Exception | None = None

    def read(self, size: int | None = -1) -> bytes:
        try:
            return b"" if self.error else self._file.read(size or 0)
        except Exception as error:
            self.error = error
            return b""

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError):
            return -1
