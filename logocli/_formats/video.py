"""Sampling and decoding video, through OpenCV's own FFmpeg."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import cv2
import numpy as np

from logocli._base.arrays import Array, Pixels
from logocli._base.errors import PhotoError
from logocli._base.photo import Photo
from logocli._formats import signatures
from logocli._formats.photos import MAX_MEGAPIXELS, check_pixels, reading
from logocli._formats.storage import Location, open_file

# Timestamps are written to the millisecond.
_TOLERANCE = 0.001
_SEEK_BEYOND_SECONDS = 8
_LONGEST_SECONDS = 1e7


class Sample(NamedTuple):
    """A frame's own time, and the seconds of video that it stands for."""

    timestamp: float
    duration: float


class Sampling(NamedTuple):
    """The frames to search, and what is wrong with the rest of the video, if anything is."""

    samples: list[Sample]
    fault: str | None


def sample_video(location: Location, fps: float, max_megapixels: float) -> Sampling:
    """Choose the frame that is on screen at each `1 / fps` seconds, without decoding any.

    A frame that stays for several of those moments is chosen once.
    """
    with _capture(location) as capture:
        check_pixels(*_size(capture), max_megapixels)
        rate, listed = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        capture.set(cv2.CAP_PROP_FORMAT, -1)
        # Packets come in decoding order, and those before zero are cut off by an edit list.
        packets = np.fromiter(iter(lambda: _next_time(capture), None), float)
    times = np.unique(packets.clip(min=0).round(3))
    if not len(times) or times[-1] > _LONGEST_SECONDS or (len(times) == 1 and len(packets) > 2):
        raise PhotoError("the video has no frames with usable times")
    stated = listed / rate if rate > 0 and listed > 0 else 0
    end = times[-1] + (np.median(np.diff(times)) if len(times) > 1 else 1 / max(rate, 1))
    if len(packets) == listed and packets.min() > -0.5:
        end = max(end, stated)  # Nothing is missing, so the last frame is held.
    is_cut = stated > max(end + 2, end * 1.05) and len(packets) < listed
    fault = f"cut short: only {end:.1f} s of {stated:.1f} s could be read" if is_cut else None
    return Sampling(_on_screen(times, float(end), fps), fault)


def read_frames(location: Location, timestamps: Iterable[float]) -> Iterator[Photo]:
    """Yield the upright frame at each timestamp. Rising timestamps are quickest."""
    with ExitStack() as stack:
        capture = stack.enter_context(_capture(location))
        now, previous = _next_time(capture), 0.0
        for timestamp in timestamps:
            wanted = timestamp - _TOLERANCE
            if now is None or timestamp < previous or wanted - now > _SEEK_BEYOND_SECONDS:
                now = _seek_before(capture, timestamp)
                if now is None:
                    stack.close()
                    capture = stack.enter_context(_capture(location))
                    now = _next_time(capture)
            while now is not None and now < wanted:
                now = _next_time(capture)
            decoded, frame = capture.retrieve() if now is not None else (False, None)
            if not decoded or frame is None:
                raise PhotoError(f"the frame at {timestamp:.1f} s cannot be decoded")
            previous = timestamp
            yield Photo(cast(Pixels, cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)))


def video_size(location: Location) -> tuple[int, int]:
    """Return the upright width and height of a video's frames."""
    with _capture(location) as capture:
        check_pixels(*_size(capture), MAX_MEGAPIXELS)
        return _size(capture)


def _on_screen(times: Array, end: float, fps: float) -> list[Sample]:
    # A frame is chosen if some moment falls between its time and the next frame's.
    moments_before = np.ceil((np.append(times, end) - _TOLERANCE / 2) * fps)
    chosen = np.diff(moments_before) > 0
    chosen[0] = True
    starts = times[chosen]
    return list(map(Sample, starts.tolist(), np.diff(starts, append=end).round(3).tolist()))


def _seek_before(capture: cv2.VideoCapture, timestamp: float) -> float | None:
    """Land on a frame no later than `timestamp`, and return its time; None if there is no way.

    OpenCV seeks by counting frames at the mean rate, so it overshoots where the rate varies.
    """
    margin = 0.2
    while margin < timestamp and capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * (timestamp - margin)):
        now = _next_time(capture)
        if now is not None and now <= timestamp + _TOLERANCE:
            return now
        margin *= 4
    return None


def _next_time(capture: cv2.VideoCapture) -> float | None:
    return capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if capture.grab() else None


def _size(capture: cv2.VideoCapture) -> tuple[int, int]:
    return int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))


@contextmanager
def _capture(location: Location) -> Iterator[cv2.VideoCapture]:
    # FFmpeg and OpenCV would print their own complaints over the progress bar.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    with reading(), open_file(location) as file:
        if not signatures.is_video(file.read(signatures.HEAD_BYTES)):
            raise PhotoError("not a known kind of video")
        file.seek(0)
        stream, threads = _Stream(file), [cv2.CAP_PROP_N_THREADS, 1]
        source = str(location.absolute()) if isinstance(location, Path) else stream
        capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, threads)  # type: ignore[arg-type]
        try:
            if not capture.isOpened():
                raise PhotoError("the video is damaged or unfinished, or has no picture")
            capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
            yield capture
        finally:
            capture.release()
            if stream.error:
                raise stream.error


class _Stream(io.BufferedIOBase):
    """A remote file for OpenCV, which would take a failed read for the end of the video."""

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
