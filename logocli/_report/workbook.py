"""The report as an Excel workbook: its tables, appearances, detections and method."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from logocli._base import ASSET, TEXT, TRACK, UNKNOWN, Array, UsageError
from logocli._base.grouping import ranks_within
from logocli._formats.money import Money
from logocli._formats.outputs import publishing
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import Skipped
from logocli._formats.results.writer import box_rows
from logocli._formats.scratch import cannot_write
from logocli._report import measures, pictures
from logocli._report.figures import Table
from logocli._report.method import method, scope
from logocli._report.rendering import render_rows
from logocli._report.request import Request

_MAX_ROWS = 1_048_575
_MAX_THUMBNAILS = 2000
_CROP_SIZE, _THUMBNAIL_PIXELS = (128, 128), 64
_ROW_HEIGHT_POINTS = 50
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMATS: dict[str, dict[str, Any]] = {
    "count": {"num_format": "#,##0"},
    "seconds": {"num_format": "#,##0.0"},
    "number": {"num_format": "0.0"},
    "prose": {"quote_prefix": True, "text_wrap": True},
    "share": {"num_format": "0.0%"},
    "time": {"num_format": "[h]:mm:ss.0"},
    "text": {"quote_prefix": True},  # It stays text when the cell is edited, even "=1+1".
}
_WIDTHS = {"text": 30, "prose": 110}
_DAY = 86_400  # Excel counts time in days.

_APPEARANCES = {
    "Brand": "text",
    "File": "text",
    "Start": "time",
    "End": "time",
    "Seconds": "seconds",
    "Weighted seconds": "seconds",
    "Size": "share",
    "Centrality": "share",
    "Score": "plain",
    "Event": "text",
}
_DETECTIONS = {
    "Picture": "plain",
    "Brand": "text",
    "Score": "plain",
    "File": "text",
    "Time": "time",
    **dict.fromkeys(("X", "Y", "Width", "Height", "Track"), "plain"),
    "Text read": "text",
    "Asset": "text",
}


def write_workbook(request: Request) -> list[Skipped]:
    """Write the workbook, and return the files that it could not show.

    A sponsor's has only its own boxes, and names no folder and no skipped file.
    """
    figures, results = request.figures, request.figures.results
    table = figures.valuation.table[np.flatnonzero(figures.is_own)]
    if not figures.sponsor:
        table = table.joined(request.detections[request.detections.logos.labels == UNKNOWN])
        table = table[np.argsort(table.photo_numbers, kind="stable")]
    if len(table) > _MAX_ROWS:
        raise UsageError(
            f"A sheet holds {_MAX_ROWS:,} rows, and there are {len(table):,} detections. "
            "Give --brand, or use 'logocli convert --to csv'."
        )
    draw, chosen = partial(pictures.logo_crops, size=_CROP_SIZE), _select_thumbnails(table)
    thumbnails, unread = render_rows(table, chosen, draw, request.root, request.pool)
    totals = figures.ranking([*figures.main_measures, *figures.quality_measures, measures.REVIEWED])
    # Rows are buffered beside the output, since the system's temporary folder may be small.
    with publishing(request.output) as temporary:
        options = {"constant_memory": True, "tmpdir": str(temporary.parent), "use_zip64": True}
        buffer = io.BytesIO()
        book = xlsxwriter.Workbook(buffer, options)
        _add_table(book, "Totals", totals)
        for split in figures.by_brand_and("Event"), figures.by_brand_and("Asset"):
            if split.rows:
                _add_table(book, split.title, split)
        if not results.are_matches:
            _add_sheet(book, "Appearances", _APPEARANCES, _appearances(request))
        _add_sheet(
            book, "Detections", _DETECTIONS, _detections(table, request.file_names, thumbnails)
        )
        if results.skipped and not figures.sponsor:
            skipped = ([item.name, item.reason] for item in results.skipped)
            _add_sheet(book, "Skipped", {"File": "text", "Reason": "text"}, skipped)
        terms = [("Report", request.title), ("Covers", ", ".join(scope(request))), *method(request)]
        _add_sheet(book, "Method", {"Term": "text", "Meaning": "prose"}, terms)
        try:
            book.close()
        except FileCreateError as error:
            raise cannot_write(request.output, error.args[0]) from None
        temporary.write_bytes(buffer.getbuffer())
    return unread


def _select_thumbnails(table: BoxTable) -> Array:
    """Return the rows that get one: round-robin over brands by score, then unknown logos."""
    ranks = ranks_within(table.vocabulary[1], by=-table.logos.scores)
    return np.lexsort((ranks, table.logos.labels == UNKNOWN))[:_MAX_THUMBNAILS]


def _appearances(request: Request) -> Iterator[list[Any]]:
    valuation, rows = request.figures.valuation, np.flatnonzero(request.figures.is_own)
    table, events = valuation.table, [event.name for event in valuation.schedule.events]
    rows = rows[valuation.appearances[rows] >= 0]
    order = np.lexsort(
        (valuation.appearances[rows], table.logos.labels[rows], valuation.files[rows])
    )
    exposures = valuation.split(valuation.appearances, request.figures.is_own)
    firsts = {int(valuation.appearances[row]): row for row in rows[order].tolist()}
    for number, row in firsts.items():
        exposure = exposures[number]
        totals, (first, *_) = exposure.totals, exposure.totals.appearances
        yield [
            str(table.logos.labels[row]),
            request.file_names[table.photo_of(row).name],
            first.start / _DAY,
            first.end / _DAY,
            first.end - first.start,
            exposure.weighted_seconds,
            totals.mean_share,
            totals.mean_centrality,
            round(totals.mean_score, 3),
            events[valuation.schedule.file_events[valuation.files[row]]] if events else None,
        ]


def _detections(
    table: BoxTable, names: Mapping[str, str], thumbnails: Mapping[int, bytes]
) -> Iterator[list[Any]]:
    logos = table.logos
    columns = (
        logos.column(TRACK, int).tolist(),
        logos.column(TEXT).tolist(),
        logos.column(ASSET).tolist(),
    )
    for row, ((brand, score, box), *more) in enumerate(zip(box_rows(logos), *columns, strict=True)):
        photo = table.photo_of(row)
        time = None if photo.timestamp is None else photo.timestamp / _DAY
        found = brand, round(score, 3), names[photo.name], time, *box
        yield [thumbnails.get(row), *found, *(value or None for value in more)]


def _add_table(book: Any, name: str, table: Table) -> None:
    """It has no row of totals, which would get in the way of sorting and of pivot tables."""
    columns = {
        f"{title} (s)" if unit == "seconds" and "seconds" not in title else title: unit
        for title, unit in table.columns
    }
    rows = ([None if cell == "" else cell for cell in row] for row in table.rows)
    _add_sheet(book, name, columns, rows, table.currency)


def _add_sheet(
    book: Any,
    name: str,
    columns: Mapping[str, str],
    rows: Iterable[Sequence[Any]],
    currency: str = "",
) -> None:
    """`columns` maps each title to its unit. A cell is text, a number, a JPEG's bytes or None."""
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    for column, (title, unit) in enumerate(columns.items()):
        sheet.set_column(column, column, _WIDTHS.get(unit, max(11, len(title) + 3)))
        heading = book.add_format({"bold": True, "align": "left" if unit in _WIDTHS else "right"})
        sheet.write_string(0, column, title, heading)
    before, _, after = str(Money(0, currency.replace('"', ""))).partition("0")
    styles = _FORMATS | {"money": {"num_format": f'"{before}"#,##0.00"{after}"'}}
    formats = [book.add_format(styles.get(unit)) for unit in columns.values()]
    for row, cells in enumerate(rows, 1):
        for column, value in enumerate(cells):
            if isinstance(value, bytes):
                scale = _THUMBNAIL_PIXELS / _CROP_SIZE[0]
                sheet.set_row(row, _ROW_HEIGHT_POINTS)
                image = {"image_data": io.BytesIO(value), "x_scale": scale, "y_scale": scale}
                sheet.insert_image(row, column, "logo.jpg", image)
            elif isinstance(value, str):
                sheet.write_string(row, column, _NOT_IN_XML.sub("\ufffd", value), formats[column])
            elif value is not None:
                sheet.write_number(row, column, value, formats[column])
