"""The inputs and the result that every kind of report shares."""

from dataclasses import dataclass
from pathlib import Path

from logocli._batch.pool import Pool
from logocli._formats.results.entries import Skipped
from logocli._formats.storage import Location


@dataclass(frozen=True)
class Request:
    """What to write.

    Attributes:
        root: The folder or URL that the photos' names are relative to.
        job: A hash of the results and the sponsor. An output of another job is moved aside.
        scratch: An empty folder beside the output, for pictures and other temporary files.
        max_inline_bytes: The pictures are embedded in the page up to this total size.
        price: The price of 30 seconds of advertising.
        corrected: The number of pictures that have marks.
    """

    output: Path
    root: Location
    job: str
    scratch: Path
    title: str
    picture_size: int
    max_inline_bytes: float
    price: float | None
    corrected: int
    pool: Pool


@dataclass(frozen=True)
class Report:
    """A page or a workbook that was written.

    Attributes:
        pictures: The folder that must stay beside the page; None if they are inside it.
        unread: Photos that are counted but not shown, since they could not be read again.
        corrected: The photos and frames for which marks were taken in.
    """

    output: Path
    pictures: Path | None
    unread: list[Skipped]
    corrected: int = 0
