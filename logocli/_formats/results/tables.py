"""CSV files for spreadsheets."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from logocli._base import TEXT, TRACK
from logocli._formats.results.entries import Entry, Skipped
from logocli._formats.results.writer import box_rows

RESULT_COLUMNS = (
    *("file", "brand", "score", "x", "y", "width", "height"),
    *("image_width", "image_height", "timestamp", "skipped", "text", "track_id"),
)

Row = Iterable[object]
_FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|'*[\t\r\n]")


def escape_formula(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    """Undo `escape_formula`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


@contextmanager
def writing_table(path: Path, columns: Row) -> Iterator[Callable[[Iterable[Row]], None]]:
    """Yield a function that adds rows. Excel needs the byte-order mark to see UTF-8."""
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        yield lambda rows: writer.writerows(
            [escape_formula(cell) if isinstance(cell, str) else cell for cell in row]
            for row in rows
        )


def result_rows(entry: Entry, further: Sequence[str] = ()) -> list[Row]:
    """Return a row for each detection; a photo without any, or a skipped file, gets one too.

    Each has the `RESULT_COLUMNS`, and then the detections' `further` columns.
    """
    blanks = [None] * (2 + len(further))
    if isinstance(entry, Skipped):
        return [[entry.name, *[None] * RESULT_COLUMNS.index("timestamp"), entry.reason, *blanks]]
    picture = entry.width, entry.height, entry.timestamp
    rows: list[Row] = []
    for index, (label, score, box) in enumerate(box_rows(entry.detections)):
        values = entry.detections.column_values(index)
        cells = values.get(TEXT), values.get(TRACK) or None, *map(values.get, further)
        rows.append([entry.name, label, score, *box, *picture, None, *cells])
    return rows or [[entry.name, *[None] * 6, *picture, None, *blanks]]
