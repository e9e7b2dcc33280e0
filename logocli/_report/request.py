"""The inputs and the result that every kind of report shares."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from logocli._batch.pool import Pool
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import Skipped
from logocli._formats.storage import Location
from logocli._report.figures import Figures, Table


@dataclass(frozen=True)
class ReviewSummary:
    """What a review changed.

    Attributes:
        pictures: The photos and frames that have marks.
        thresholds: The least scores that it chose in place of the model's, if any.
        conflicts: The marks that contradict others, and that nobody has settled.
    """

    pictures: int
    thresholds: list[float]
    conflicts: int


@dataclass(frozen=True)
class Request:
    """What to write.

    Attributes:
        detections: The corrected results' boxes, with the unknown logos.
        root: The folder or URL that the photos' names are relative to.
        job: A hash of the results and the sponsor. An output of another job is moved aside.
        max_inline_bytes: A page holds pictures up to this total size.
    """

    figures: Figures
    detections: BoxTable
    review: ReviewSummary
    output: Path
    root: Location
    job: str
    title: str
    picture_size: int
    max_inline_bytes: float
    pool: Pool

    @cached_property
    def file_names(self) -> dict[str, str]:
        """How each file is shown. A sponsor sees no folders, and duplicates become `a.mp4 (2)`."""
        names, counts = {}, Counter[str]()
        for path in self.detections.file_names:
            name = path.rpartition("/")[2] if self.figures.sponsor else path
            counts[name] += 1
            names[path] = name if counts[name] == 1 else f"{name} ({counts[name]})"
        return names


@dataclass(frozen=True)
class Report:
    """A report that was written.

    Attributes:
        unread: Photos that are counted but not shown, since they could not be read again.
        corrected: The photos and frames for which marks were taken in.
        marks: The files that those marks came from.
        tables: Its main tables. `basis` has its formula, its price and how much was reviewed.
    """

    output: Path
    unread: list[Skipped]
    corrected: int = 0
    marks: list[Path] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    basis: list[tuple[str, str]] = field(default_factory=list)
