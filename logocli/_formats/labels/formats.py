"""The label formats: how each is recognised, and what reads it."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from logocli._formats import workbooks
from logocli._formats.labels import (
    coco,
    cvat,
    flickr_logos,
    label_studio,
    labelme,
    table,
    voc,
    yolo,
)
from logocli._formats.labels.annotation_file import AnnotationFile

NAMES = "COCO, Pascal VOC, YOLO, CSV, Excel, CVAT, Label Studio, LabelMe or FlickrLogos labels"
_START_CHARACTERS = 1 << 16


class Scope(Enum):
    """Which files are read together as one annotation file."""

    FILE = auto()
    FOLDER = auto()  # Each photo has its own file.
    TREE = auto()


@dataclass(frozen=True)
class Format:
    """A format, recognised by a regex on the lower-case file `name` and a test of its `start`.

    Attributes:
        read: Takes the files of one `scope`, and the folder that the user named.
        is_results: It is what `detect` writes, and is read as labels only if it is named.
        is_class_list: It only names classes, as a file beside labels of any format may.
    """

    name: str
    start: Callable[[Path, str], object]
    read: Callable[[Sequence[Path], Path], list[AnnotationFile]]
    scope: Scope = Scope.FILE
    is_results: bool = False
    is_class_list: bool = False


def _matches(pattern: str) -> Callable[[Path, str], object]:
    return lambda _, start: re.search(pattern, start, re.MULTILINE)


def _has_column(start: str, column: str) -> bool:
    try:
        # Most text files here are YOLO's, which hold only numbers.
        header = table.find_header(start) if re.search(r"[^\d\s.eE+-]", start) else None
    except csv.Error:
        return False
    return header is not None and column in header.columns


def _single_file(
    read: Callable[[Path], AnnotationFile],
) -> Callable[[Sequence[Path], Path], list[AnnotationFile]]:
    return lambda files, _: [read(files[0])]


def _is_coco(path: Path, start: str) -> object:
    is_emptied = "annotations" in path.name.lower() and not start
    # Categories alone are a list of classes, unless the rest may lie beyond the start.
    is_long = path.stat().st_size > _START_CHARACTERS
    keys = "images|annotations|categories" if is_long else "images|annotations"
    return is_emptied or re.search(rf'"({keys})"\s*:\s*\[', start)


_JSON, _XML, _TABLE = r".*\.json", r".*\.xml", r".*\.(csv|tsv|txt)"
_WORKBOOK = ".*({})".format("|".join(map(re.escape, workbooks.SUFFIXES)))
_ANY = _matches("")

# The first that fits a file reads it. For a file that the user names and whose start fits none, the
# last that fits its name says what is wrong with it.
FORMATS = [
    Format(
        _JSON,
        _matches(r'"kind":\s*"(detections|proposals)"'),
        _single_file(coco.read_coco),
        is_results=True,
    ),
    Format(
        _JSON,
        _matches(r'\A\{[\s\S]*"(shapes"\s*:\s*\[|imagePath")'),
        lambda files, _: [labelme.read_labelme(files)],
        Scope.FOLDER,
    ),
    Format(
        _JSON,
        _matches(r'\A\[[\s\S]*"(annotations|\w+labels|sequence|annotation_id|image_id)"\s*:'),
        _single_file(label_studio.read_label_studio),
    ),
    Format(_JSON, _is_coco, _single_file(coco.read_coco)),
    Format(_XML, _matches(r"<annotations[\s>]"), lambda files, _: cvat.read_cvat(files[0])),
    Format(
        _XML, _matches(r"<annotation[\s>]"), lambda files, _: [voc.read_voc(files)], Scope.FOLDER
    ),
    Format(r".*\.ya?ml", _matches(r"^names\s*:"), lambda files, _: yolo.read_yolo(files[0])),
    Format(
        r"classes\.txt|.*\.names|_darknet\.labels",
        _ANY,
        lambda files, _: yolo.read_yolo(files[0]),
        is_class_list=True,
    ),
    Format(
        r".*\.bboxes\.txt", _ANY, lambda files, _: [flickr_logos.read_flickr32(files)], Scope.TREE
    ),
    Format(
        r".*\.gt_data\.txt",
        _ANY,
        lambda files, top: [flickr_logos.read_flickr47(files, top)],
        Scope.TREE,
    ),
    Format(
        r".*\.txt",
        _matches(r"\A\S+\.jpg [^\d\n].*( -?\d+){5}\s*$"),
        _single_file(flickr_logos.read_flickr27),
    ),
    Format(
        _TABLE,
        lambda _, start: _has_column(start, "skipped"),
        _single_file(table.read_table),
        is_results=True,
    ),
    Format(_TABLE, lambda _, start: _has_column(start, "file"), _single_file(table.read_table)),
    Format(
        _WORKBOOK,
        lambda path, _: table.holds_labels(path),
        lambda files, _: table.read_workbook(files[0]),
    ),
]


def formats_by_name(name: str) -> list[Format]:
    return [
        file_format
        for file_format in FORMATS
        if re.fullmatch(file_format.name, name.lower(), re.DOTALL)
    ]


def format_of(path: Path) -> Format | None:
    """Return a file's label format, or None for a sidecar or any other file."""
    if not (choices := formats_by_name(path.name)) or not path.is_file():
        return None
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        start = file.read(_START_CHARACTERS).lstrip()
    return next((file_format for file_format in choices if file_format.start(path, start)), None)
