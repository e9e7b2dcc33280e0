"""An animated GIF, WebP, PNG or AVIF, read as `Capture` reads a video."""

from contextlib import ExitStack

from logocli._base import PhotoError, Pixels
from logocli._formats.media.photos import opened_image, reading, upright_photo
from logocli._formats.storage import Location

_UNLIMITED_MEGAPIXELS = 1e6  # The caller checks the size.
# Browsers show a frame of up to 10 ms for 100 ms.
_MIN_DURATION_MS, _DEFAULT_DURATION_MS = 10, 100


class Animation:
    """Plays the frames once. `end` is the time in seconds at which the last frame read ends."""

    frame_count = 0.0
    failures = 0
    is_key_frame = True

    def __init__(self, location: Location) -> None:
        self._resources = ExitStack()
        self._image = self._resources.enter_context(opened_image(location, _UNLIMITED_MEGAPIXELS))
        self.size = self.stored_size = self._image.size
        self.rate = 1000 / _DEFAULT_DURATION_MS
        self.end = 0.0
        self._next = 0
        self.is_cut_short = False

    def close(self) -> None:
        self._resources.close()

    def advance(self) -> float | None:
        try:
            with reading():
                if self._next >= getattr(self._image, "n_frames", 1):
                    return None
                self._image.seek(self._next)
                self._image.load()
        except PhotoError:
            self.is_cut_short = True
            return None
        stated = self._image.info.get("duration") or 0
        duration = stated if stated > _MIN_DURATION_MS else _DEFAULT_DURATION_MS
        time, self.end = self.end, round(self.end + duration / 1000, 3)
        self._next += 1
        return time

    def pixels(self) -> Pixels:
        return upright_photo(self._image).pixels
