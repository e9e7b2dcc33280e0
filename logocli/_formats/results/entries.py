"""What a run gives for each photo, frame or unreadable file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from logocli._base import END, START, Array, Photo, PhotoError, Regions
from logocli._base.wording import clock
from logocli._formats.media.photos import MAX_MEGAPIXELS, read_photo
from logocli._formats.media.reading import CHANGED, picture_title, read_frames
from logocli._formats.storage import Location


@dataclass(frozen=True, slots=True)
class PhotoResult:
    """What was found in one photo, or in one frame of the video `name`.

    Attributes:
        timestamp: A frame's time in seconds; None for a photo.
        duration: The seconds of video up to the next frame that was sampled.
        shot: The number of a frame's shot within its video.
        digest: A hash of the photo's pixels or of the video's file, to tell if it has changed.
        trained_on: Whether the model has learned from this very picture.
    """

    name: str
    width: int
    height: int
    detections: Regions
    candidates: Regions
    timestamp: float | None = None
    duration: float | None = None
    shot: int | None = None
    digest: str = ""
    trained_on: bool = False

    @property
    def title(self) -> str:
        return picture_title(self.name, self.timestamp)

    @property
    def caption(self) -> str:
        return self.name if self.timestamp is None else f"{self.name} at {clock(self.timestamp)}"

    def spans(self, regions: Regions) -> Array:
        """Return the (N, 2) start and end times, in seconds, for N of this frame's boxes."""
        stated = np.column_stack([regions.column(START, float), regions.column(END, float)])
        start = self.timestamp or 0
        return np.where(stated[:, 1:] > 0, stated, [start, round(start + (self.duration or 0), 3)])

    def scoring(self, min_score: float | None) -> Regions:
        """Return the detections and candidates that reach `min_score`; if None, the detections."""
        if min_score is None:
            return self.detections
        found = Regions.merge([self.detections, self.candidates])
        return found[found.scores >= min_score]


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file that could not be processed, wholly or in part."""

    name: str
    reason: str


Entry = PhotoResult | Skipped


def read_again(results: Sequence[PhotoResult], location: Location) -> Iterator[Photo]:
    """Reread the photo or frames of one file's results. Raises `PhotoError` if it has changed."""
    first = results[0]
    size = first.width, first.height
    if first.timestamp is None:
        # The photo was searched, so the user had raised the size limit far enough for it.
        photos = iter([read_photo(location, max(MAX_MEGAPIXELS, size[0] * size[1] / 1e6 + 1))])
    else:
        photos = read_frames(
            location, [result.timestamp or 0 for result in results], size, first.digest
        )
    for photo in photos:
        is_same = (
            first.timestamp is not None or not first.digest or photo.digest.startswith(first.digest)
        )
        if (photo.width, photo.height) != size or not is_same:
            raise PhotoError(CHANGED)
        yield photo


def results_in(record: object) -> list[PhotoResult]:
    """Return the results in a list of entries. Anything else holds none."""
    entries = record if isinstance(record, list) else []
    return [entry for entry in entries if isinstance(entry, PhotoResult)]
