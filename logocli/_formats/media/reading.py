"""A picture, whether it is a photo or a frame of a video."""

from logocli._base.photo import Photo
from logocli._formats.media.photos import read_photo
from logocli._formats.media.video import read_frames
from logocli._formats.storage import Location


def read_picture(location: Location, timestamp: float | None = None) -> Photo:
    """Return a photo or, given a timestamp, that frame of a video. Raises `PhotoError`."""
    if timestamp is None:
        return read_photo(location)
    (frame,) = read_frames(location, [timestamp])
    return frame


def picture_title(name: str, timestamp: float | None) -> str:
    """Return a name that tells the frames of one video apart."""
    return name if timestamp is None else f"{name}@{timestamp:.3f}s"
