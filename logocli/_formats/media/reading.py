"""A picture, whether it is a photo or a frame of a video."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from logocli._base import Photo, PhotoError
from logocli._formats.media.clock import Clock
from logocli._formats.media.frames import Frame, Size
from logocli._formats.media.photos import MAX_MEGAPIXELS, check_pixels, read_photo, reading
from logocli._formats.media.timeline import read_clock, video_digest
from logocli._formats.media.video import TOLERANCE, decode
from logocli._formats.storage import Location, open_file, version_of

_SEEK_BEYOND_SECONDS = 8
CHANGED = "it has changed since it was searched"
UNDECODABLE = "none of the video's frames can be decoded"


def read_picture(
    location: Location, timestamp: float | None = None, size: Size | None = None
) -> Photo:
    """Return a photo or, given a timestamp, that frame of a video. Raises `PhotoError`."""
    if timestamp is None:
        return read_photo(location)
    (frame,) = read_frames(location, [timestamp], size)
    return frame


def read_frames(
    location: Location, timestamps: Iterable[float], size: Size | None = None, digest: str = ""
) -> Iterator[Photo]:
    """Yield the frame at each timestamp. Rising timestamps are quickest.

    Args:
        size: If this is the size at which the frames are stored, they are left unstretched.
        digest: What `video_digest` gave when the timestamps were taken.
    """
    clock, frames = checked_clock(location, digest), iter(list[Frame]())
    frame = None
    for timestamp in timestamps:
        if not frame or not -TOLERANCE <= timestamp - frame.time <= _SEEK_BEYOND_SECONDS:
            frames, frame = decode(location, clock, timestamp - TOLERANCE), None
        while not frame or frame.time < timestamp - TOLERANCE:
            if not (frame := next(frames, None)):
                raise PhotoError(f"the frame at {timestamp:.1f} s cannot be decoded")
        yield Photo(frame.pixels(frame.stored_size if size == frame.stored_size else frame.size))


def checked_clock(location: Location, digest: str) -> Clock:
    """Return a video's clock. Raises `PhotoError` unless it has this `video_digest`, if given."""
    with reading():
        return _checked_clock(location, digest, version_of(location))


@lru_cache(maxsize=64)
def _checked_clock(location: Location, digest: str, version: str) -> Clock:
    """Cached by `version`, since some containers must be read to the end for their clock."""
    with open_file(location) as file:
        if digest and video_digest(file) != digest:
            raise PhotoError(CHANGED)
    return read_clock(location)


def frame_times(location: Location) -> list[float]:
    """Return the time of each of a video's frames. Raises `PhotoError`."""
    if times := [frame.time for frame in decode(location, read_clock(location))]:
        return times
    raise PhotoError(UNDECODABLE)


def video_sizes(location: Location) -> tuple[Size, Size]:
    """Return the upright size of a video's first frame as it is shown, and as it is stored."""
    if not (frame := next(decode(location, read_clock(location)), None)):
        raise PhotoError(UNDECODABLE)
    check_pixels(*frame.size, MAX_MEGAPIXELS)
    return frame.size, frame.stored_size


def picture_title(name: str, timestamp: float | None) -> str:
    """Return a name that tells the frames of one video apart."""
    return name if timestamp is None else f"{name}@{timestamp:.3f}s"
