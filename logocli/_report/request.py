"""What every kind of report is asked for, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from logocli._base import LogocliError
from logocli._batch.pool import Pool
from logocli._formats.results.entries import Skipped
from logocli._formats.storage import Location
from logocli._report.album import Album, Shot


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
    inside_bytes: float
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


def unread_files(shots: Sequence[Shot], album: Album, root: Location) -> list[Skipped]:
    """Return the files that could not be pictured. If that is all of them, the folder is wrong."""
    names = {shot.number: shot.result.name for shot in shots}
    faults = {names[number]: why for number, why in sorted(album.faults.items())}
    unread = [Skipped(name, reason) for name, reason in faults.items()]
    if unread and not album.pictured:
        raise LogocliError(
            f"No photo can be read in {root} ({unread[0].name}: "
            f"{unread[0].reason}). If they have moved, give their folder with --photos."
        )
    return unread
