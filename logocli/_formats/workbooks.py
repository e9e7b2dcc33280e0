"""Reading the cells of an Excel workbook as text."""

import datetime
import warnings
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from logocli._base import LogocliError, UsageError

_UNSUPPORTED_SUFFIXES = ".xls", ".xlsb", ".ods", ".numbers"
SUFFIXES = ".xlsx", ".xlsm", *_UNSUPPORTED_SUFFIXES
_MAX_BYTES = 200_000_000
_MAX_COLUMNS = 100
_STRICT_OOXML = b"purl.oclc.org/ooxml/spreadsheetml"
_NOT_CALCULATED = "#UNCALCULATED!"
_ERRORS = "#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"


def read_sheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """Return each visible sheet's non-empty rows, as (row number from 1, cells), by sheet name."""
    import openpyxl

    if path.suffix.lower() in _UNSUPPORTED_SUFFIXES:
        raise LogocliError(
            f"{path} is a kind of workbook that is not read. Save it as .xlsx or CSV."
        )
    try:
        with ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_BYTES:
                raise ValueError(f"it unpacks to over {_MAX_BYTES // 10**6} MB")
            if "xl/workbook.xml" in archive.namelist() and _STRICT_OOXML in archive.read(
                "xl/workbook.xml"
            ):
                raise ValueError("it is in the 'Strict Open XML' form, which is not read")
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as values,
            closing(openpyxl.load_workbook(path, read_only=True)) as formulas,
        ):
            visible = (sheet for sheet in values.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: _rows(sheet, formulas[sheet.title]) for sheet in visible}
    except Exception as error:  # Its failures come from several libraries, with no common base.
        raise LogocliError(
            f"Cannot read the workbook {path} ({error}). Save it again as an ordinary .xlsx or CSV."
        ) from None


def checked_cell(cell: str, place: str) -> str:
    """Return `cell`, or raise `UsageError` if its formula failed or was never calculated."""
    if cell == _NOT_CALCULATED:
        raise UsageError(
            f"{place} has a formula whose value was never calculated. Open the workbook in a "
            "spreadsheet program, and save it."
        )
    if cell in _ERRORS:
        raise UsageError(f"{place} has a formula that gives {cell}. Correct it.")
    return cell


def _rows(values: Any, formulas: Any) -> list[tuple[int, list[str]]]:
    """Return a sheet's non-empty rows, given that sheet loaded with values and with formulas."""
    values.reset_dimensions()  # Many programs state them wrongly.
    formulas.reset_dimensions()
    rows = []
    for number, (cells, sources) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        pairs = zip(cells[:_MAX_COLUMNS], sources, strict=False)
        texts = [_NOT_CALCULATED if _lacks_value(*pair) else _text(pair[0].value) for pair in pairs]
        if any(texts):
            rows.append((number, texts))
    return rows


def _lacks_value(cell: Any, source: Any) -> bool:
    """Programs that write formulas but cannot calculate them store nothing for each, or 0."""
    if source.data_type != "f" or cell.data_type != "n":
        return False
    return cell.value is None or (cell.value == 0 and '"' in str(source.value))


def _text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else unescape(str(value)).strip()
