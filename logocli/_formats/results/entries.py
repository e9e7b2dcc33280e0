"""What a run gives for each photo, frame or unreadable file."""

from dataclasses import dataclass

from logocli._base.regions import Regions
from logocli._formats.media.reading import picture_title


@dataclass(frozen=True, slots=True)
class PhotoResult:
    """What was found in one photo, or in one frame of the video `name`.

    Attributes:
        timestamp: A frame's time in seconds; None for a photo.
        duration: The seconds of video that a frame stands for.
    """

    name: str
    width: int
    height: int
    detections: Regions
    candidates: Regions
    timestamp: float | None = None
    duration: float | None = None

    @property
    def title(self) -> str:
        return picture_title(self.name, self.timestamp)

    def scoring(self, min_score: float | None) -> Regions:
        """Return the detections as they would be with one threshold, or as they are."""
        if min_score is None:
            return self.detections
        found = Regions.merge([self.detections, self.candidates])
        return found[found.scores >= min_score]


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file that could not be done, or not all of it."""

    name: str
    reason: str


Entry = PhotoResult | Skipped
