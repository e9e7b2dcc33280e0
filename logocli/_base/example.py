"""A labelled photo."""

from collections.abc import Callable
from dataclasses import dataclass

from logocli._base.photo import Photo
from logocli._base.regions import Regions


@dataclass(frozen=True, eq=False)
class Example:
    """A photo's true boxes. The pixels are read on demand, so examples are cheap to send.

    Attributes:
        name: The photo's path within its data set, with forward slashes.
        truth: The logos in it, labelled by brand; empty for a photo without any.
        load: Returns the photo.
        fold: In training, the fold of this photo, of its copies and of the rest of its shot.
        source: The full path or URL of its file, if it has one.
    """

    name: str
    width: int
    height: int
    truth: Regions
    load: Callable[[], Photo]
    fold: int = 0
    source: str = ""
