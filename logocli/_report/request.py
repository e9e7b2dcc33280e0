"""What every kind of report is asked for, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from logocli._base import LogocliError
from logocli._batch.pool import Pool
from logocli._formats.results.entries import Skipped
from logocli._formats.storage import Location
from logocli._report.rendering import Rendered, ReportImage


@dataclass(frozen=True)
class Request:
    """What to write.

    Attributes:
        job: A hash of what is reported on. A report of anything else is moved aside.
        scratch: An empty folder beside the output, for pictures and other unfinished files.
        price: That of 30 seconds of advertising.
        corrected: The number of pictures that have marks.
    """

    output: Path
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


def unread_files(
    images: Sequence[ReportImage], rendered: Rendered, root: Location
) -> list[Skipped]:
    """Return the files that could not be pictured. If that is all of them, the folder is wrong."""
    names = {image.index: image.result.name for image in images}
    errors = {names[index]: reason for index, reason in sorted(rendered.errors.items())}
    unread = [Skipped(name, reason) for name, reason in errors.items()]
    if unread and not rendered.indices:
        raise LogocliError(
            f"No photo can be read in {root} ({unread[0].name}: "
            f"{unread[0].reason}). If they have moved, give their folder with --photos."
        )
    return unread
