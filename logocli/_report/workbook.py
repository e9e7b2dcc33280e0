"""The report as an Excel workbook: totals, appearances, and detections with thumbnails."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from logocli._base import TEXT, TRACK, UNKNOWN, Array, UsageError
from logocli._base.grouping import ranks_within
from logocli._exposure.totals import table_totals_by_file
from logocli._formats.outputs import publishing
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import Skipped
from logocli._formats.results.writer import box_rows
from logocli._formats.scratch import cannot_write
from logocli._report import pictures
from logocli._report.figures import base_names, figures_of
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
    "share": {"num_format": "0.0%"},
    "time": {"num_format": "[h]:mm:ss.0"},
    "text": {"quote_prefix": True},  # It stays text when the cell is edited, even "=1+1".
}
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
    "Score": "number",
}
_DETECTIONS = {
    "Picture": "number",
    "Brand": "text",
    "Score": "number",
    "File": "text",
    "Time": "time",
    **dict.fromkeys(("X", "Y", "Width", "Height", "Track"), "number"),
    "Text read": "text",
}


def write_workbook(request: Request, brand: str | None) -> list[Skipped]:
    """Write the workbook, and return the files that it could not show.

    With a `brand`, the workbook is that sponsor's: only the totals list other brands, and it names
    no folder and no skipped file.
    """
    results, table = request.results, request.table
    rows = np.flatnonzero(table.logos.labels == brand) if brand else np.arange(len(table))
    if len(rows) > _MAX_ROWS:
        raise UsageError(
            f"A sheet holds {_MAX_ROWS:,} rows, and there are {len(rows):,} detections. "
            "Give --brand, or use 'logocli convert --to csv'."
        )
    draw, chosen = partial(pictures.logo_crops, size=_CROP_SIZE), _select_thumbnails(table, rows)
    thumbnails, unread = render_rows(table, chosen, draw, request.root, request.pool)
    figures = figures_of(results, table, request.price)
    names = (
        base_names(results.photos)
        if brand
        else {photo.name: photo.name for photo in results.photos}
    )
    titles = {
        (f"{measure.title} (s)" if measure.unit == "seconds" else measure.title): measure.unit
        for measure in figures.measures
    }
    totals = (
        [name, *(measure.of(name) for measure in figures.measures)] for name in figures.totals
    )

    # Rows are buffered beside the output, since the system's temporary folder may be small.
    with publishing(request.output) as temporary:
        options = {"constant_memory": True, "tmpdir": str(temporary.parent), "use_zip64": True}
        buffer = io.BytesIO()
        book = xlsxwriter.Workbook(buffer, options)
        _add_sheet(book, "Totals", {"Brand": "text", **titles}, totals)
        if not results.are_matches:
            _add_sheet(book, "Appearances", _APPEARANCES, _appearances(table, rows, names))
        _add_sheet(book, "Detections", _DETECTIONS, _detections(table, rows, names, thumbnails))
        if results.skipped and not brand:
            skipped = ([item.name, item.reason] for item in results.skipped)
            _add_sheet(book, "Skipped", {"File": "text", "Reason": "text"}, skipped)
        try:
            book.close()
        except FileCreateError as error:
            raise cannot_write(request.output, error.args[0]) from None
        temporary.write_bytes(buffer.getbuffer())
    return unread


def _select_thumbnails(table: BoxTable, rows: Array) -> Array:
    """Return the rows that get one: round-robin over brands by score, then unknown logos."""
    ranks = ranks_within(table.vocabulary[1][rows], by=-table.logos.scores[rows])
    return rows[np.lexsort((rows, ranks, table.logos.labels[rows] == UNKNOWN))[:_MAX_THUMBNAILS]]


def _appearances(table: BoxTable, rows: Array, names: Mapping[str, str]) -> Iterator[list[Any]]:
    for name, totals in table_totals_by_file(table, rows).items():
        for brand in sorted(totals.keys() - {UNKNOWN}):
            for appearance in totals[brand].appearances:
                yield [
                    brand,
                    names[name],
                    appearance.start / _DAY,
                    appearance.end / _DAY,
                    appearance.end - appearance.start,
                    appearance.weighted_seconds,
                    appearance.mean_share,
                    appearance.mean_centrality,
                    round(appearance.mean_score, 3),
                ]


def _detections(
    table: BoxTable, rows: Array, names: Mapping[str, str], thumbnails: Mapping[int, bytes]
) -> Iterator[list[Any]]:
    logos = table.logos[rows]
    columns = rows.tolist(), logos.column(TRACK, int).tolist(), logos.column(TEXT).tolist()
    for (brand, score, box), row, track, text in zip(box_rows(logos), *columns, strict=True):
        photo = table.photo_of(row)
        time = None if photo.timestamp is None else photo.timestamp / _DAY
        found = brand, round(score, 3), names[photo.name], time, *box
        yield [thumbnails.get(row), *found, track or None, text or None]


def _add_sheet(
    book: Any, name: str, columns: Mapping[str, str], rows: Iterable[Sequence[Any]]
) -> None:
    """`columns` maps each title to its unit. A cell is text, a number, a JPEG's bytes or None."""
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    for column, (title, unit) in enumerate(columns.items()):
        sheet.set_column(column, column, 30 if unit == "text" else max(11, len(title) + 3))
        heading = book.add_format({"bold": True, "align": "left" if unit == "text" else "right"})
        sheet.write_string(0, column, title, heading)
    formats = [book.add_format(_FORMATS.get(unit)) for unit in columns.values()]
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
