"""Giving each file of some results its event and its price."""

import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from logocli._base import Array, UsageError, brand_key
from logocli._formats.events import EventRow
from logocli._formats.money import Money
from logocli._formats.results.box_table import BoxTable

_OTHER_FILES = "Other files"


class Event(NamedTuple):
    """`prices` are the different prices of 30 seconds among its videos."""

    name: str
    date: str
    prices: list[Money]


@dataclass(frozen=True)
class Schedule:
    """The events of a table's files. Without a table of events, there are none.

    Attributes:
        file_events: The index of each file's event.
        file_prices: Each file's price of 30 seconds; None if no video has a price.
    """

    events: list[Event]
    file_events: Array
    file_prices: Array | None
    currency: str


def schedule_of(table: BoxTable, rows: Sequence[EventRow], price: Money | None) -> Schedule:
    """`price` is for the files that have none of their own."""
    names = table.file_names
    lengths = np.bincount(table.photo_files, [x.duration or 0 for x in table.photos], len(names))
    matched = [_row_for(name, rows) for name in names]
    if unused := [row.file for row in rows if row not in matched]:
        logging.getLogger("logocli").warning(
            "Rows of the events that match no file: %d, such as '%s'.", len(unused), unused[0]
        )
    by_event: dict[str, list[EventRow]] = {}
    for row in (*rows, *matched):
        by_event.setdefault(brand_key(row.event), []).append(row)
    prices = [_price_of(row, by_event[brand_key(row.event)]) or price for row in matched]
    currency = _one_currency([*filter(None, prices)])
    is_priced = any(own and length for own, length in zip(prices, lengths, strict=True))
    for name, own, length in zip(names, prices, lengths, strict=True):
        if is_priced and length and own is None:
            raise UsageError(f"{name} has no price. Add it to the events, or give --price too.")

    present = {brand_key(row.event) for row in matched}
    keys = [key for key in by_event if key in present]
    file_events = np.array([keys.index(brand_key(row.event)) for row in matched], int)
    amounts = np.array([own.amount if own else 0 for own in prices])
    events = []
    for number, key in enumerate(keys if rows else ()):
        is_video = (file_events == number) & (lengths > 0)
        own_prices = [Money(x, currency) for x in np.unique(amounts[is_video]).tolist()]
        date = next((row.date for row in by_event[key] if row.date), "")
        events.append(Event(by_event[key][0].event, date, own_prices if is_priced else []))
    return Schedule(events, file_events, amounts if is_priced else None, currency)


def _row_for(name: str, rows: Sequence[EventRow]) -> EventRow:
    """Return the row that names a file most closely: by path, by folder, or by pattern."""
    ranked = [(_closeness(name, row.file), row) for row in rows]
    if not (best := max((closeness for closeness, _ in ranked), default=0)):
        return EventRow(name, _OTHER_FILES, "", None)
    first, *others = (row for closeness, row in ranked if closeness == best)
    if rival := next((row for row in others if row[1:] != first[1:]), None):
        raise UsageError(
            f"The events give {name} two rows that differ, '{first.file}' of {first.event} and "
            f"'{rival.file}' of {rival.event}. Keep one."
        )
    return first


def _closeness(name: str, cell: str) -> int:
    name, cell = (_normal(text) for text in (name, cell))
    whole = [name, str(PurePosixPath(name).with_suffix(""))]
    if cell in whole:
        return 4
    if any(f"/{own}".endswith(f"/{cell}") or cell.endswith(f"/{own}") for own in whole):
        return 3
    if f"/{cell}/" in f"/{name}":
        return 2
    return int(fnmatchcase(name, cell) or fnmatchcase(name, f"*/{cell}"))


def _normal(path: str) -> str:
    composed = unicodedata.normalize("NFC", path).casefold()
    return composed.replace("\\", "/").removeprefix("./").rstrip("/")


def _price_of(row: EventRow, of_event: Sequence[EventRow]) -> Money | None:
    """An event's price need stand only in one of its rows."""
    prices = {other.price for other in of_event if other.price}
    return row.price or (prices.pop() if len(prices) == 1 else None)


def _one_currency(prices: Sequence[Money]) -> str:
    currencies = sorted({price.currency for price in prices} - {""})
    if len(currencies) > 1:
        raise UsageError(
            f"The prices are in {' and '.join(currencies)}, which cannot be added. Give them all "
            "in one currency."
        )
    return "".join(currencies)
