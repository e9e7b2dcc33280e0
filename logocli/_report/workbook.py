"""The report as an Excel workbook: totals, appearances, and detections with thumbnails."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.drawing.image import Image
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from logocli._base.errors import UsageError
from logocli._base.names import UNKNOWN
from logocli._base.regions import TEXT, TRACK
from logocli._formats.outputs import publishing
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.exposure import totals_by_file
from logocli._formats.results.reader import Results
from logocli._formats.results.writer import box_rows
from logocli._formats.storage import Location
from logocli._report import pictures
from logocli._report.album import Camera, Shot, take_pictures
from logocli._report.figures import figures_of
from logocli._report.picture_store import staging_folder
from logocli._report.request import Report, Request, unread_files

_MOST_ROWS = 1_048_575
_MOST_THUMBNAILS = 2000
_THUMBNAIL_PIXELS, _THUMBNAIL_POINTS = 64, 50
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMATS = {"count": "#,##0", "seconds": "#,##0.0", "share": "0.0%", "time": "[h]:mm:ss.0"}
_DAY = 86_400  # Excel counts time in days.

_APPEARANCES = {
    **{"Brand": "text", "File": "text", "Start": "time", "End": "time"},
    **{"Seconds": "seconds", "Weighted seconds": "seconds", "Size": "share"},
    **{"Centrality": "share", "Score": "number"},
}
_DETECTIONS = {
    **{"Picture": "number", "Brand": "text", "Score": "number", "File": "text", "Time": "time"},
    **dict.fromkeys(("X", "Y", "Width", "Height", "Track"), "number"),
    "Text read": "text",
}


def write_workbook(request: Request, results: Results, root: Location, brand: str | None) -> Report:
    """`results` are corrected already. With a `brand`, only the totals list the others."""
    shots = [
        Shot(number, photo, own)
        for number, photo in enumerate(results.photos)
        if len(
            own := photo.detections[photo.detections.labels == brand] if brand else photo.detections
        )
    ]
    if (rows := sum(len(shot.logos) for shot in shots)) > _MOST_ROWS:
        raise UsageError(
            f"A sheet holds {_MOST_ROWS:,} rows, and there are {rows:,} detections. "
            "Give --brand, or use 'logocli convert --to csv'."
        )
    chosen = _worth_a_thumbnail(shots)
    with staging_folder(request.output) as folder:
        pictured = [shot for shot in shots if shot.number in chosen]
        album = take_pictures(Camera(root, folder, "logos", None), pictured, request.pool)
        unread = unread_files(pictured, album, root)
        thumbnails = {
            number: pictures.sheet_cells(folder / f"logos-{number}-crops.jpg", chosen[number])
            for number in album.pictured
        }

    book, figures = openpyxl.Workbook(write_only=True), figures_of(results, request.price)
    titles = {f"{m.title}{' (s)' * (m.unit == 'seconds')}": m.unit for m in figures.measures}
    totals = ([name, *(one.of(name) for one in figures.measures)] for name in figures.totals)
    _fill(book.create_sheet("Totals"), {"Brand": "text", **titles}, totals)
    _fill(book.create_sheet("Appearances"), _APPEARANCES, _appearances(results.photos, brand))
    sheet = book.create_sheet("Detections")
    _fill(sheet, _DETECTIONS, _detections(shots, thumbnails, sheet))
    if results.skipped:
        skipped = ([item.name, item.reason] for item in results.skipped)
        _fill(book.create_sheet("Skipped"), {"File": "text", "Reason": "text"}, skipped)
    with publishing(request.output) as temporary:
        book.save(temporary)
    return Report(request.output, None, unread, request.corrected)


def _worth_a_thumbnail(shots: Sequence[Shot]) -> dict[int, list[int]]:
    """Return rows by shot. Brands take turns, the surest logos first, and unknown ones last."""
    by_brand = defaultdict(list)
    for shot in shots:
        for row, (label, score, _) in enumerate(box_rows(shot.logos)):
            by_brand[label].append((-score, shot.number, row))
    turns = sorted(
        (label == UNKNOWN, turn, number, row)
        for label, own in by_brand.items()
        for turn, (_, number, row) in enumerate(sorted(own))
    )
    chosen = defaultdict(list)
    for *_, number, row in turns[:_MOST_THUMBNAILS]:
        chosen[number].append(row)
    return chosen


def _appearances(photos: Sequence[PhotoResult], only: str | None) -> Iterator[list[Any]]:
    for name, totals in totals_by_file(photos):
        for brand in sorted(totals.keys() & {only} if only else totals.keys() - {UNKNOWN}):
            for run in totals[brand].appearances:
                times = run.start / _DAY, run.end / _DAY, run.end - run.start, run.weighted_seconds
                means = run.mean_share, run.mean_centrality, round(run.mean_score, 3)
                yield [brand, name, *times, *means]


def _detections(
    shots: Sequence[Shot], thumbnails: Mapping[int, Mapping[int, bytes]], sheet: Any
) -> Iterator[list[Any]]:
    line = 1
    for shot in shots:
        time = None if shot.result.timestamp is None else shot.result.timestamp / _DAY
        texts, tracks = shot.logos.column(TEXT).tolist(), shot.logos.column(TRACK, int).tolist()
        for row, (brand, score, box) in enumerate(box_rows(shot.logos)):
            line += 1
            if jpeg := thumbnails.get(shot.number, {}).get(row):
                image = Image(io.BytesIO(jpeg))
                image.width = image.height = _THUMBNAIL_PIXELS
                sheet.add_image(image, f"A{line}")
                sheet.row_dimensions[line].height = _THUMBNAIL_POINTS
            place = shot.result.name, time, *box, tracks[row] or None
            yield [None, brand, round(score, 3), *place, texts[row] or None]


def _fill(sheet: Any, columns: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> None:
    """`columns` maps each title to its unit."""
    for number, (title, unit) in enumerate(columns.items(), 1):
        width = 30 if unit == "text" else max(11, len(title) + 3)
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet.freeze_panes = "A2"
    heading = [WriteOnlyCell(sheet, title) for title in columns]
    for cell, unit in zip(heading, columns.values(), strict=True):
        cell.font, cell.alignment = (
            Font(bold=True),
            Alignment("left" if unit == "text" else "right"),
        )
    sheet.append(heading)
    for row in rows:
        sheet.append([_cell(sheet, *pair) for pair in zip(row, columns.values(), strict=True)])


def _cell(sheet: Any, value: Any, unit: str) -> Any:
    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", value))
        # Left to itself, openpyxl takes text that starts with "=" for a formula.
        cell.data_type, cell.quotePrefix = "s", True
    elif value is not None and unit in _FORMATS:
        cell = WriteOnlyCell(sheet, value)
        cell.number_format = _FORMATS[unit]
    else:
        return value
    return cell
