"""The report as an Excel workbook: totals, appearances, and detections with thumbnails."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from logocli._base import TEXT, TRACK, UNKNOWN, UsageError
from logocli._exposure.totals import totals_by_file
from logocli._formats.outputs import publishing
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.reader import Results
from logocli._formats.results.writer import box_rows
from logocli._formats.scratch import cannot_write
from logocli._report import pictures
from logocli._report.figures import base_names, figures_of
from logocli._report.rendering import ReportImage, images_with_detections, render_images
from logocli._report.request import Report, Request

_MAX_ROWS = 1_048_575
_MAX_THUMBNAILS = 2000
_THUMBNAIL_PIXELS = 64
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


def write_workbook(request: Request, results: Results, brand: str | None) -> Report:
    """Write corrected `results`.

    With a `brand`, the workbook is that sponsor's: only the totals list other brands, and it names
    no folder and no skipped file.
    """
    images = images_with_detections(results.photos, brand)
    if (rows := sum(len(image.logos) for image in images)) > _MAX_ROWS:
        raise UsageError(
            f"A sheet holds {_MAX_ROWS:,} rows, and there are {rows:,} detections. "
            "Give --brand, or use 'logocli convert --to csv'."
        )
    chosen = _select_thumbnails(images)
    rendered = render_images(request, [image for image in images if image.index in chosen], "logos")
    thumbnails = {
        index: pictures.sprite_cells(request.scratch / f"logos-{index}-crops.jpg", chosen[index])
        for index in rendered.indices
    }
    figures = figures_of(results, request.price)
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
    options = {"constant_memory": True, "tmpdir": str(request.scratch), "use_zip64": True}
    buffer = io.BytesIO()
    book = xlsxwriter.Workbook(buffer, options)
    _add_sheet(book, "Totals", {"Brand": "text", **titles}, totals)
    if not results.are_matches:
        _add_sheet(book, "Appearances", _APPEARANCES, _appearances(results.photos, names, brand))
    _add_sheet(book, "Detections", _DETECTIONS, _detections(images, names, thumbnails))
    if results.skipped and not brand:
        skipped = ([item.name, item.reason] for item in results.skipped)
        _add_sheet(book, "Skipped", {"File": "text", "Reason": "text"}, skipped)
    try:
        book.close()
    except FileCreateError as error:
        raise cannot_write(request.output, error.args[0]) from None
    with publishing(request.output) as temporary:
        temporary.write_bytes(buffer.getbuffer())
    return Report(request.output, None, rendered.unread, request.corrected)


def _select_thumbnails(images: Sequence[ReportImage]) -> dict[int, list[int]]:
    """Return logo rows by image index: round-robin over brands by score, then unknown logos."""
    by_brand = defaultdict(list)
    for image in images:
        for row, (label, score, _) in enumerate(box_rows(image.logos)):
            by_brand[label].append((-score, image.index, row))
    ranked = sorted(
        (label == UNKNOWN, rank, index, row)
        for label, logos in by_brand.items()
        for rank, (_, index, row) in enumerate(sorted(logos))
    )
    chosen = defaultdict(list)
    for *_, index, row in ranked[:_MAX_THUMBNAILS]:
        chosen[index].append(row)
    return chosen


def _appearances(
    photos: Sequence[PhotoResult], names: Mapping[str, str], sponsor: str | None
) -> Iterator[list[Any]]:
    for name, totals in totals_by_file(photos):
        for brand in sorted(totals.keys() & {sponsor} if sponsor else totals.keys() - {UNKNOWN}):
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
    images: Sequence[ReportImage],
    names: Mapping[str, str],
    thumbnails: Mapping[int, Mapping[int, bytes]],
) -> Iterator[list[Any]]:
    for image in images:
        time = None if image.result.timestamp is None else image.result.timestamp / _DAY
        texts = image.logos.column(TEXT).tolist()
        tracks = image.logos.column(TRACK, int).tolist()
        for row, (brand, score, box) in enumerate(box_rows(image.logos)):
            yield [
                thumbnails.get(image.index, {}).get(row),
                brand,
                round(score, 3),
                names[image.result.name],
                time,
                *box,
                tracks[row] or None,
                texts[row] or None,
            ]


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
                scale = _THUMBNAIL_PIXELS / pictures.CROP_SIDE
                sheet.set_row(row, _ROW_HEIGHT_POINTS)
                image = {"image_data": io.BytesIO(value), "x_scale": scale, "y_scale": scale}
                sheet.insert_image(row, column, "logo.jpg", image)
            elif isinstance(value, str):
                sheet.write_string(row, column, _NOT_IN_XML.sub("\ufffd", value), formats[column])
            elif value is not None:
                sheet.write_number(row, column, value, formats[column])
