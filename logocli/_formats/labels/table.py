"""Labels as a CSV table or a workbook, with a header, and a row for each box."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from logocli._base import LogocliError, brand_key
from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    LabelledBox,
    LabelledPhoto,
    parse_number,
    read_text,
    split_in_column,
    split_of,
    stated_size,
)
from logocli._formats.labels.label_studio import read_tasks
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.tables import (
    RESULT_COLUMNS,
    result_rows,
    unescape_formula,
    writing_table,
)
from logocli._formats.workbooks import checked_cell, read_sheets

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 30
# Each column's spellings, best first, without case, spaces or punctuation.
_COLUMNS = {
    "file": (
        "filename file imagename imagefile imagepath filepath image photo path picture img video"
    ),
    "brand": (
        "brand brandname sponsor classname labelname categoryname class label category logo name"
    ),
    "xmin": "xmin x1 left xtl minx x bboxx",
    "ymin": "ymin y1 top ytl miny y bboxy",
    "xmax": "xmax x2 right xbr maxx",
    "ymax": "ymax y2 bottom ybr maxy",
    "xcentre": "xcenter xcentre centerx centrex cx",
    "ycentre": "ycenter ycentre centery centrey cy",
    "width": "bboxwidth boxwidth bboxw width w",
    "height": "bboxheight boxheight bboxh height h",
    "image_width": "imagewidth imgwidth photowidth",
    "image_height": "imageheight imgheight photoheight",
    "timestamp": "timestamp",
    "skipped": "skipped",
    "split": "split subset set",
    "task": "annotationid",
}
_SHAPES = (
    ("xmin", "ymin", "xmax", "ymax"),
    ("xmin", "ymin", "width", "height"),
    ("xcentre", "ycentre", "width", "height"),
)
_NO_HEADER = (
    "has no header that names its columns. Add one, such as 'file,brand,x,y,width,height' or "
    "'file,brand,xmin,ymin,xmax,ymax'."
)
_THOUSANDS = re.compile(r"[1-9][.,]\d{3}")


@dataclass(frozen=True)
class Header:
    """A header row. `columns` has the index of each known column; `shape` names the box's four."""

    delimiter: str
    row: int
    titles: list[str]
    columns: dict[str, int]
    shape: tuple[str, ...]


Rows = Iterable[tuple[int, list[str]]]


def find_header(text: str) -> Header | None:
    return next(
        filter(None, (_header(_rows(text, delimiter), delimiter) for delimiter in _DELIMITERS)),
        None,
    )


def read_table(path: Path) -> AnnotationFile:
    text = read_text(path)
    try:
        if (header := find_header(text)) is None:
            raise LogocliError(f"{path} {_NO_HEADER}")
        return _read_rows(path, str(path), header, _rows(text, header.delimiter))
    except csv.Error as error:
        raise LogocliError(f"{path} is not a valid table ({error}). Save it again.") from None


def holds_labels(workbook: Path) -> bool:
    try:
        return any(_header(rows, ",") for rows in read_sheets(workbook).values())
    except LogocliError:
        return False


def read_workbook(path: Path) -> list[AnnotationFile]:
    """Return an annotation file for each sheet with a header. Its name may be that of a split."""
    found = [
        replace(_read_rows(path, f"{path}, sheet '{name}'", header, rows), split=split_of(name))
        for name, rows in read_sheets(path).items()
        if (header := _header(rows, ","))
    ]
    if not found:
        raise LogocliError(f"{path} {_NO_HEADER}")
    return found


def write_table(
    path: Path, photos: Sequence[PhotoResult], has_scores: bool, splits: Sequence[str | None] = ()
) -> None:
    """Write the columns of `detect`'s table, and any `splits`."""
    with writing_table(path, [*RESULT_COLUMNS, "split"] if splits else RESULT_COLUMNS) as add:
        for index, photo in enumerate(photos):
            add(
                [file, brand, score if has_scores else None, *rest, *splits[index : index + 1]]
                for file, brand, score, *rest in result_rows(photo)
            )


def _header(rows: Rows, delimiter: str) -> Header | None:
    for row, titles in islice(rows, _TITLE_ROWS):
        keys = [brand_key(re.sub(r"[(\[].*?[)\]]", "", title)) for title in titles]
        columns = {
            column: keys.index(known[0])
            for column, spellings in _COLUMNS.items()
            if (known := [key for key in spellings.split() if key in keys])
        }
        shape = next((shape for shape in _SHAPES if columns.keys() >= {*shape}), ())
        if "file" in columns and ("task" in columns or (shape and "brand" in columns)):
            return Header(delimiter, row, titles, columns, shape)
    return None


def _read_rows(path: Path, source: str, header: Header, all_rows: Rows) -> AnnotationFile:
    rows = [
        (f"row {row}", cells)
        for row, cells in all_rows
        if row > header.row and any(cells) and cells != header.titles
    ]
    if not header.shape:
        return read_tasks(path, ((row, _task(header, cells)) for row, cells in rows))
    entries = [_Row(header, cells, f"{source}: {row}") for row, cells in rows]
    photos = [photo for entry in entries if (photo := entry.photo())]
    splits = _splits(entries)
    return AnnotationFile(
        path, [replace(photo, split=splits.get((photo.name, photo.timestamp))) for photo in photos]
    )


def _splits(rows: Sequence["_Row"]) -> dict[tuple[str, float | None], str]:
    """Return each picture's split. One of its rows may state it for all, as merged cells do."""
    stated = [(row, split_in_column(text)) for row in rows if (text := row.text("split"))]
    if not any(split for _, split in stated):  # The column is about something else, such as tennis.
        return {}
    splits: dict[tuple[str, float | None], str] = {}
    for row, split in stated:
        if split is None:
            raise LogocliError(
                f"{row.place} has the split '{row.text('split')}'. Write train, val or test."
            )
        if (other := splits.setdefault((row.text("file"), row.timestamp), split)) != split:
            raise LogocliError(
                f"{row.place} puts {row.text('file')} in '{split}', and another row in '{other}'. "
                "Keep each photo in one split."
            )
    return splits


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return enumerate(([cell.strip() for cell in cells] for cells in reader), 1)


def _task(header: Header, cells: list[str]) -> dict[str, Any]:
    task: dict[str, Any] = dict(zip(header.titles, cells, strict=False))
    for title, cell in task.items():
        if cell.startswith("[{"):
            try:
                task[title] = json.loads(cell)
            except (ValueError, RecursionError):
                return {"annotations": "cut short"}
    return task


@dataclass(frozen=True)
class _Row:
    header: Header
    cells: list[str]
    place: str

    def photo(self) -> LabelledPhoto | None:
        """Return the row as a photo with its one box; rows of one photo are joined later."""
        if self.text("skipped") or not any(map(self.text, ("file", "brand", *self.header.shape))):
            return None
        if any(self.cells[len(self.header.titles) :]):
            raise LogocliError(
                f"{self.place} has more cells than the header. Put quotes around any value that "
                f"holds '{self.header.delimiter}'."
            )
        if not self.text("file"):
            raise LogocliError(f"{self.place} names no photo. Fill it in, or delete the row.")
        # Beside two corners, a plain width and height are the photo's.
        is_plain = "xmax" in self.header.shape and "image_width" not in self.header.columns
        sides = ("width", "height") if is_plain else ("image_width", "image_height")
        width, height = (self._number(side) if self.text(side) else 0 for side in sides)
        boxes = [self._box()] if any(map(self.text, ("brand", *self.header.shape))) else []
        if boxes and is_plain:
            left, top, right, bottom = boxes[0].corners
            if max(abs(right - left - width), abs(bottom - top - height)) <= 1:
                width = height = 0  # They are the box's after all.
        size = stated_size(width, height)
        return LabelledPhoto(self.text("file"), size, self.place, boxes, self.timestamp)

    @property
    def timestamp(self) -> float | None:
        time = self.text("timestamp").replace(",", ".")
        return float(time) if re.fullmatch(r"\d+\.?\d*", time) else None

    def _box(self) -> LabelledBox:
        x, y, third, fourth = map(self._number, self.header.shape)
        if "xcentre" in self.header.shape:
            x, y = x - third / 2, y - fourth / 2
        corners = (
            (x, y, third, fourth) if "xmax" in self.header.shape else (x, y, x + third, y + fourth)
        )
        # No logo lies within a photo's first pixel, so such values are fractions.
        return LabelledBox(self.text("brand"), corners, self.place, max(corners) <= 1.01)

    def text(self, column: str) -> str:
        position = self.header.columns.get(column, len(self.cells))
        cell = self.cells[position] if position < len(self.cells) else ""
        return unescape_formula(checked_cell(cell, self.place))

    def _number(self, column: str) -> float:
        text = self.text(column)
        title = self.header.titles[self.header.columns[column]]
        is_ambiguous = "," in text or self.header.delimiter == ";"
        if is_ambiguous and _THOUSANDS.fullmatch(text):
            raise LogocliError(
                f"{self.place} has '{text}' for {title}, which may or may not be over a thousand. "
                "Save numbers without separators for thousands, and with at most two decimals."
            )
        plain = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3})|\s*px$", "", text)
        grouping = re.fullmatch(r"\d([.,])\d{3}(?!\1)[.,]\d+", plain)
        plain = plain.replace(grouping[1], "") if grouping else plain
        return parse_number(plain.replace(",", ".").replace("\u2212", "-"), self.place, title)
