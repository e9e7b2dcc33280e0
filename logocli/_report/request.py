"""The inputs and the result that every kind of report shares."""

from dataclasses import dataclass, field
from pathlib import Path

from logocli._batch.pool import Pool
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import Skipped
from logocli._formats.results.reader import Results
from logocli._formats.storage import Location


@dataclass(frozen=True)
class ReviewSummary:
    """What a review changed.

    Attributes:
        pictures: The photos and frames that have marks.
        threshold: The least score that it chose; None for the model's own thresholds.
        conflicts: The marks that contradict others, and that nobody has settled.
    """

    pictures: int
    threshold: float | None
    conflicts: int


@dataclass(frozen=True)
class Request:
    """What to write.

    Attributes:
        results: They are corrected already, and `table` holds their detections.
        root: The folder or URL that the photos' names are relative to.
        job: A hash of the results and the sponsor. An output of another job is moved aside.
        max_inline_bytes: A page holds pictures up to this total size.
        price: The price of 30 seconds of advertising.
    """

    results: Results
    table: BoxTable
    review: ReviewSummary
    output: Path
    root: Location
    job: str
    title: str
    picture_size: int
    max_inline_bytes: float
    price: float | None
    pool: Pool


@dataclass(frozen=True)
class Report:
    """A page or a workbook that was written.

    Attributes:
        unread: Photos that are counted but not shown, since they could not be read again.
        corrected: The photos and frames for which marks were taken in.
        marks: The files that those marks came from.
    """

    output: Path
    unread: list[Skipped]
    corrected: int = 0
    marks: list[Path] = field(default_factory=list)
