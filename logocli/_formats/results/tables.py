"""CSV files for spreadsheets: results, and totals by brand and file."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from logocli._base.regions import TEXT
from logocli._formats.results.entries import Entry, Skipped
from logocli._formats.results.exposure import Totals
from logocli._formats.results.writer import box_rows

RESULT_COLUMNS = (
    *("file", "brand", "score", "x", "y", "width", "height"),
    *("image_width", "image_height", "timestamp", "skipped", "text"),
)
TOTAL_COLUMNS = (
    *("brand", "file", "logos", "photos", "frames"),
    *("seconds", "appearances", "mean_share", "mean_score"),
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
        return [[entry.name, *[None] * (len(RESULT_COLUMNS) - 3), entry.reason, None]]
    found = [[label, score, *box] for label, score, box in box_rows(entry.detections)]
    picture = entry.width, entry.height, entry.timestamp
    rows = zip(found or [[None] * 6], entry.detections.column(TEXT).tolist() or [""], strict=True)
    return [[entry.name, *cells, *picture, None, text] for cells, text in rows]


def total_rows(name: str, totals: Mapping[str, Totals]) -> Iterator[Row]:
    for brand, seen in sorted(totals.items()):
        counts = seen.logos, seen.photos, seen.frames, seen.seconds, len(seen.appearances)
        yield brand, name, *counts, round(seen.mean_share, 6), round(seen.mean_score, 4)
