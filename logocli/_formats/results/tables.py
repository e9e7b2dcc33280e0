"""CSV files for spreadsheets: results, and totals by brand and file."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from logocli._base.regions import TEXT, TRACK
from logocli._formats.results.entries import Entry, Skipped
from logocli._formats.results.exposure import Totals, shares_of_seconds
from logocli._formats.results.writer import box_rows

RESULT_COLUMNS = (
    *("file", "brand", "score", "x", "y", "width", "height"),
    *("image_width", "image_height", "timestamp", "skipped", "text", "track_id"),
)
TOTAL_COLUMNS = (
    *("brand", "file", "logos", "photos", "frames"),
    *("seconds", "appearances", "mean_share", "mean_score"),
    *("share_of_seconds", "mean_centrality", "weighted_seconds"),
)

Row = Iterable[object]
_FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|'*[\t\r\n]")


def as_text(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


@contextmanager
def writing_table(path: Path, columns: Row) -> Iterator[Callable[[Iterable[Row]], None]]:
    """Yield a function that adds rows. Excel needs the byte-order mark to see UTF-8."""
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        yield lambda rows: writer.writerows(
            [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )


def result_rows(entry: Entry) -> list[Row]:
    """Return a row for each detection; a photo without any, or a skipped file, gets one too."""
    if isinstance(entry, Skipped):
        return [[entry.name, *[None] * RESULT_COLUMNS.index("timestamp"), entry.reason, None, None]]
    own, picture = entry.detections, (entry.width, entry.height, entry.timestamp)
    rows = zip(
        box_rows(own), own.column(TEXT).tolist(), own.column(TRACK, int).tolist(), strict=True
    )
    found: list[Row] = [
        [entry.name, label, score, *box, *picture, None, text, track or None]
        for (label, score, box), text, track in rows
    ]
    return found or [[entry.name, *[None] * 6, *picture, None, "", None]]


def total_rows(name: str, totals: Mapping[str, Totals]) -> Iterator[Row]:
    shares = shares_of_seconds(totals)
    for brand, seen in sorted(totals.items()):
        counts = seen.logos, seen.photos, seen.frames, seen.seconds, len(seen.appearances)
        means = round(seen.mean_share, 6), round(seen.mean_score, 4)
        weighted = round(seen.mean_centrality, 4), seen.weighted_seconds
        yield brand, name, *counts, *means, round(shares.get(brand, 0), 6), *weighted
