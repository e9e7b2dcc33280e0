"""The parts into which a file's work is divided. A worker does one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from logocli._formats.media.discovery import File
from logocli._formats.media.timeline import Timeline
from logocli._formats.results.entries import PhotoResult

_SECONDS_A_PHOTO = 3


@dataclass(frozen=True)
class Task:
    """A file as a whole: a photo is searched, and anything else is sized up.

    Attributes:
        part: Its name in the journal.
    """

    file: File
    part: str

    @property
    def weight(self) -> float:
        """How many photos' time it may take. Sizing up a video reads it all: one a gigabyte."""
        return 1 + self.file.size // 10**9

    @property
    def span(self) -> tuple[float, float] | None:
        """The seconds of video that are lost if it fails."""
        return None

    @property
    def amount(self) -> float:
        """How far it moves the progress bar: by one file or page, or by its seconds of video."""
        return 1


@dataclass(frozen=True)
class PageTask(Task):
    page: int


@dataclass(frozen=True)
class SegmentTask(Task):
    """The frames of a video from `start` up to `stop`, which is infinite for the last of them."""

    timeline: Timeline
    start: float
    stop: float

    @property
    def weight(self) -> float:
        return 1 + self.amount / _SECONDS_A_PHOTO

    @property
    def span(self) -> tuple[float, float]:
        return self.start, min(self.stop, self.timeline.end)

    @property
    def amount(self) -> float:
        return self.span[1] - self.start


@dataclass(frozen=True)
class DrawTask(SegmentTask):
    """Drawing the `results` of all of a video's segments."""

    results: Sequence[PhotoResult]
