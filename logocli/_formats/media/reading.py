"""A picture, whether it is a photo or a frame of a video."""

from collections.abc import Iterable, Iterator
from contextlib import closing

from logocli._base import Photo, PhotoError
from logocli._formats.media.capture import Capture
from logocli._formats.media.photos import MAX_MEGAPIXELS, check_pixels, read_photo, reading
from logocli._formats.media.timeline import read_clock, video_digest
from logocli._formats.media.video import Video
from logocli._formats.storage import Location, open_file

Size = tuple[int, int]
CHANGED = "it has changed since it was searched"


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
    """Yield the frame at each timestamp.

    Args:
        size: If this is the size at which the frames are stored, they are left unstretched.
        digest: What `video_digest` gave when the timestamps were taken.
    """
    if digest:
        with reading(), open_file(location) as file:
            if video_digest(file) != digest:
                raise PhotoError(CHANGED)
    with Video(location, read_clock(location)) as video:
        if size == video.source.stored_size:
            video.size = video.source.stored_size
        yield from map(video.frame, timestamps)


def frame_times(location: Location) -> list[float]:
    """Return the time of each of a video's frames. Raises `PhotoError`."""
    with Video(location, read_clock(location)) as video:
        if times := list(video.times_from(0)):
            return times
    raise PhotoError("none of the video's frames can be decoded")


def video_sizes(location: Location) -> tuple[Size, Size]:
    """Return the upright size of a video's frames as they are shown, and as they are stored."""
    with closing(Capture(location)) as capture:
        check_pixels(*capture.size, MAX_MEGAPIXELS)
        return capture.size, capture.stored_size


def picture_title(name: str, timestamp: float | None) -> str:
    """Return a name that tells the frames of one video apart."""
    return name if timestamp is None else f"{name}@{timestamp:.3f}s"
