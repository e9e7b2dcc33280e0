"""The parts into which a file's work is divided. A worker does one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from logocli._formats.media.discovery import File
from logocli._formats.media.timeline import Timeline
from logocli._formats.results.entries import Entry, PhotoResult
from logocli._video.plan import Plan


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


@dataclass(frozen=True)
class PageTask(Task):
    page: int


@dataclass(frozen=True)
class VideoTask(Task):
    timeline: Timeline

    @property
    def weight(self) -> float:
        # Where the times are broken, the way to any frame may lead through all before it.
        return 1 if self.timeline.clock.is_regular else 1 + self.timeline.end / 600


@dataclass(frozen=True)
class ScanTask(VideoTask):
    start: float
    stop: float

    @property
    def span(self) -> tuple[float, float]:
        return self.start, min(self.stop, self.timeline.end)


@dataclass(frozen=True)
class LookTask(VideoTask):
    plan: Plan
    look: int

    @property
    def span(self) -> tuple[float, float]:
        samples = self.plan.looks[self.look].samples
        following = [sample.timestamp for sample in self.plan.samples[samples[-1] + 1 :]]
        return self.plan.samples[samples[0]].timestamp, [*following, self.plan.shots[-1].end][0]


@dataclass(frozen=True)
class FollowTask(VideoTask):
    plan: Plan
    searched: Sequence[Entry]

    @property
    def span(self) -> tuple[float, float]:
        return self.plan.shots[0].start, self.plan.shots[-1].end


@dataclass(frozen=True)
class DrawTask(VideoTask):
    results: Sequence[PhotoResult]

    @property
    def weight(self) -> float:
        return 1 + self.timeline.end / 30
