"""A table of events: which files are of which match, and what its advertising time costs."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from logocli._base import UsageError, brand_key
from logocli._formats import workbooks
from logocli._formats.money import Money, read_currency, read_money, read_number

_MAX_BYTES = 20_000_000
_TITLE_ROWS = 20
_COLUMNS = {
    "file": "file files filename video videos clip path",
    "event": "event eventname match game fixture",
    "date": "date day",
    "price": "price priceof30s priceper30s priceof30seconds priceper30seconds rate",
    "audience": "audience viewers",
    "cpm": "cpm",
    "currency": "currency",
}
_BRACKETS = re.compile(r"[(\[](.*?)[)\]]")

_Rows = Sequence[tuple[int, list[str]]]


class EventRow(NamedTuple):
    """`file` is a name, a folder or a pattern. `price` is that of 30 seconds, if it is given."""

    file: str
    event: str
    date: str
    price: Money | None


def read_events(path: Path) -> list[EventRow]:
    """Read a CSV file or a workbook. An empty event cell repeats the one above, as a merged one."""
    for rows in _tables(path):
        for index, (_, titles) in enumerate(rows[:_TITLE_ROWS]):
            keys = [brand_key(_BRACKETS.sub("", title)) for title in titles]
            columns = {
                name: keys.index(known[0])
                for name, spellings in _COLUMNS.items()
                if (known := [key for key in spellings.split() if key in keys])
            }
            if columns.keys() >= {"file", "event"}:
                if events := list(_events(path, titles, columns, rows[index + 1 :])):
                    return events
                raise UsageError(f"{path} lists no file. Give a row for each.")
    raise UsageError(
        f"{path} has no heading with the columns 'file' and 'event'. It may also have 'date', and "
        "'price' or 'audience' and 'CPM'."
    )


def _tables(path: Path) -> Iterator[_Rows]:
    """Yield each sheet of a workbook, or a text split by each usual separator."""
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise UsageError(f"There is no table of events {path} of up to {_MAX_BYTES // 10**6} MB.")
    if path.suffix.lower() in workbooks.SUFFIXES:
        yield from workbooks.read_sheets(path).values()
        return
    try:
        text = path.read_text("utf-8-sig")
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            yield [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except (UnicodeDecodeError, csv.Error):
        raise UsageError(f"Cannot read {path}. Save it as a UTF-8 CSV file, or as .xlsx.") from None


def _events(
    path: Path, titles: Sequence[str], columns: Mapping[str, int], rows: _Rows
) -> Iterator[EventRow]:
    event = ""
    for number, cells in rows:
        place = f"{path}, row {number}"
        values = dict.fromkeys(_COLUMNS, "")
        for name, column in columns.items():
            values[name] = workbooks.checked_cell("".join(cells[column : column + 1]), place)
        if not values["file"] or cells == titles:
            continue
        if any(cells[len(titles) :]):
            raise UsageError(f"{place} has more cells than the heading. Put quotes around 12,000.")
        if not (event := values["event"] or event):
            raise UsageError(f"{place} names no event.")
        try:
            price = _price(values, titles[columns.get("price" if values["price"] else "cpm", 0)])
        except UsageError as error:
            raise UsageError(f"{place}: {error}") from None
        yield EventRow(values["file"], event, values["date"].removesuffix(" 00:00:00"), price)


def _price(values: Mapping[str, str], title: str) -> Money | None:
    """The currency may stand in the cell, in a column of its own, or in the column's `title`."""
    if values["price"]:
        price = read_money(values["price"])
    elif values["audience"] and values["cpm"]:
        cpm = read_money(values["cpm"])
        price = Money(read_number(values["audience"]) / 1000 * cpm.amount, cpm.currency)
    elif values["audience"] or values["cpm"]:
        raise UsageError("Give a price, or both the audience and the CPM.")
    else:
        return None
    currency = price.currency or read_currency(values["currency"])
    for bracketed in _BRACKETS.findall(title):
        with suppress(UsageError):  # Such as "(30 s)".
            currency = currency or read_currency(bracketed.strip())
    return Money(price.amount, currency)
