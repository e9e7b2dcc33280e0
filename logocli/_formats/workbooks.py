"""The cells of an Excel workbook, as the text that a table would have."""

import datetime
import warnings
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

from logocli._base.errors import LogocliError

SUFFIXES = ".xlsx", ".xlsm"
OTHER_SUFFIXES = ".xls", ".xlsb", ".ods", ".numbers"
_MOST_BYTES, _MOST_COLUMNS = 200_000_000, 100


def read_sheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """Return the rows that hold anything, with their numbers, of each sheet that is not hidden."""
    import openpyxl

    if path.suffix.lower() in OTHER_SUFFIXES:
        raise LogocliError(
            f"{path} is a kind of workbook that is not read. Save it as .xlsx or CSV."
        )
    sheets = {}
    try:
        with ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise ValueError(f"it unpacks to over {_MOST_BYTES // 10**6} MB")
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # Many programs state them wrongly.
                rows = enumerate(sheet.iter_rows(values_only=True), 1)
                texts = ((n, [*map(_text, row[:_MOST_COLUMNS])]) for n, row in rows)
                sheets[sheet.title] = [(n, cells) for n, cells in texts if any(cells)]
    except Exception as error:  # Its failures come from several libraries, with no common base.
        raise LogocliError(f"Cannot read the workbook {path} ({error}). Save it again.") from None
    return sheets


def _text(value: object) -> str:
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()
