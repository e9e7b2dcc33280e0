"""A video file, open in OpenCV's own FFmpeg."""

import io
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, cast

import cv2

from logocli._base import PhotoError, Pixels
from logocli._formats.media import signatures
from logocli._formats.media.photos import reading
from logocli._formats.storage import Location, open_file

# A failed read may be a damaged packet or the end, and only reading on tells which.
_LEAST_PATIENCE, _MOST_PATIENCE = 500, 200_000
_WIDEST_PIXEL = 4


class Capture:
    """Gives frames with the file's own times. Faults raise `PhotoError`.

    Attributes:
        stored_size: The upright width and height; `size` has the pixels stretched to squares.
        rate: The mean frames a second.
        frame_count: What the header states or implies; not positive for a live recording.
        failures: The reads that failed just before the last frame.
    """

    def __init__(self, location: Location) -> None:
        quieten_ffmpeg()
        # By default OpenCV gives up on a frame that stays for over a minute of sound.
        os.environ.setdefault("OPENCV_FFMPEG_READ_ATTEMPTS", "10000000")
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
        get = self._capture.get
        self.stored_size = int(get(cv2.CAP_PROP_FRAME_WIDTH)), int(get(cv2.CAP_PROP_FRAME_HEIGHT))
        self.rate = get(cv2.CAP_PROP_FPS) if get(cv2.CAP_PROP_FPS) > 0 else 25.0
        self.frame_count = get(cv2.CAP_PROP_FRAME_COUNT)
        self.failures, self._time = 0, 0.0
        aspect = get(cv2.CAP_PROP_SAR_NUM) / max(get(cv2.CAP_PROP_SAR_DEN), 1)
        aspect = aspect if 1 / _WIDEST_PIXEL <= aspect <= _WIDEST_PIXEL else 1
        width, height = self.stored_size
        is_turned = get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
        self.size = (
            (width, round(height * aspect)) if is_turned else (round(width * aspect), height)
        )

    def close(self) -> None:
        self._resources.close()

    def advance(self) -> float | None:
        """Move to the next frame that decodes, and return its time; None at the end."""
        remaining = self.frame_count - self._time * self.rate
        for failures in range(int(min(max(remaining, 0) + _LEAST_PATIENCE, _MOST_PATIENCE))):
            moved = self._capture.grab()
            if self._stream.error:
                with reading():
                    raise self._stream.error
            if moved:
                self.failures, self._time = (
                    failures,
                    self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000,
                )
                return self._time
        return None

    def packet_times(self) -> list[float]:
        """Return every packet's time, in decoding order. No frame can be read after this."""
        self._capture.set(cv2.CAP_PROP_FORMAT, -1)
        return list(iter(self.advance, None))

    def seek(self, time: float) -> None:
        """OpenCV counts frames at the mean rate, so it may overshoot if the rate varies."""
        self._capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * time)

    @property
    def is_key_frame(self) -> bool:
        return self._capture.get(cv2.CAP_PROP_FRAME_TYPE) == ord("I")

    def pixels(self) -> Pixels | None:
        decoded, frame = self._capture.retrieve()
        return cast(Pixels, cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)) if decoded else None


def quieten_ffmpeg() -> None:
    """FFmpeg and OpenCV would print their own complaints over the progress bar."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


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
