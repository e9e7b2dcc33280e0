"""The parsed contents of annotation files, and helpers that their readers share."""

import json
import math
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from logocli._base import MALFORMED, LogocliError, brand_key, what_is_malformed
from logocli._formats.media.signatures import PHOTO_SUFFIXES, suffix_of
from logocli._formats.storage import Location

Corners = tuple[float, float, float, float]
Id = int | str

PHOTO_FOLDERS = ("JPEGImages", "images")

_LABEL_FOLDERS = ("annotations", "annotation", "labels", "xmls", "xml")
_LABEL_SUFFIXES = frozenset(
    {".txt", ".json", ".jsonl", ".ndjson", ".xml", ".csv", ".tsv", ".yaml", ".yml", ".manifest"}
    | {
        ".xlsx",
        ".xlsm",
        ".xls",
        ".xlsb",
        ".ods",
        ".numbers",
        ".parquet",
        ".mat",
        ".pkl",
        ".tfrecord",
    }
)
_NOTES = re.compile(r"readme|licen[cs]e|notes?\b|credits|copying|~\$", re.IGNORECASE)
_SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:ing|id|idation)?(?![a-z])")
_SPLIT_SYNONYMS = {
    **dict.fromkeys(("learn", "learning", "trainset", "trainval"), "train"),
    **dict.fromkeys(("dev", "validate", "valset"), "val"),
    **dict.fromkeys(("eval", "evaluation", "holdout", "heldout", "testset"), "test"),
}


class LabelledBox(NamedTuple):
    """One box. `place` names its file and entry, for messages.

    Attributes:
        is_relative: The corners are fractions of the photo's sides.
        is_crowd: It marks a group of logos, not one.
        outline: Maps the corners, in pixels, to the axis-aligned bounds of a rotated shape.
    """

    brand: str
    corners: Corners
    place: str
    is_relative: bool = False
    is_crowd: bool = False
    outline: Callable[[Corners], Corners] | None = None


class TrackBox(NamedTuple):
    """One box of a track in a video.

    Attributes:
        position: Its frame's number from 0 or, if the track `is_in_seconds`, its time.
        is_keyframe: Somebody drew it, as opposed to the tool having interpolated it.
        continues: The box is interpolated linearly up to the next one, or held if it is the last.
    """

    position: float
    box: LabelledBox
    is_keyframe: bool
    continues: bool


class LabelledTrack(NamedTuple):
    """One logo through the frames of a video. Its `boxes` are in order of position."""

    boxes: list[TrackBox]
    is_in_seconds: bool


@dataclass(frozen=True, slots=True)
class LabelledPhoto:
    """A photo, the frame of a video at `timestamp`, or a whole video with `tracks`."""

    name: str
    size: tuple[int, int] | None
    place: str
    boxes: list[LabelledBox] = field(default_factory=list)
    timestamp: float | None = None
    split: str | None = None
    tracks: Sequence[LabelledTrack] = ()


@dataclass(frozen=True)
class AnnotationFile:
    """One annotation file, or one folder of them.

    Attributes:
        root: The folder or URL that the photos' names are relative to, if known.
        split: `train`, `val` or `test`, if it is one of those.
        files: Further files that it was read from.
        photo_ids: A COCO file's id of each photo; a plain results list refers to these.
        is_upright: Its tool shows photos upright, though it may state their size as stored.
    """

    path: Path
    photos: list[LabelledPhoto]
    brands: list[str] = field(default_factory=list)
    root: Location | None = None
    split: str | None = None
    files: list[Path] = field(default_factory=list)
    photo_ids: list[Id] = field(default_factory=list)
    brand_ids: dict[Id, str] = field(default_factory=dict)
    is_upright: bool = False


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise LogocliError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except MALFORMED as error:
        raise LogocliError(
            f"{path} is not whole JSON ({what_is_malformed(error)}). Export it again."
        ) from None


def read_lines(path: Path, min_cells: int = 1) -> Iterator[tuple[str, list[str]]]:
    """Yield each non-blank line's place, for messages, and its whitespace-separated cells."""
    for position, line in enumerate(read_text(path).splitlines(), 1):
        if 0 < len(cells := line.split()) < min_cells:
            raise LogocliError(f"{path}: line {position} has under {min_cells} values. Correct it.")
        if cells:
            yield f"{path}: line {position}", cells


def unsupported_shape(place: str, shape: str) -> LogocliError:
    return LogocliError(
        f"{place} is a {shape}, from which no box can be read. Delete it, or draw it as a box."
    )


def parse_number(text: str | None, place: str, what: str) -> float:
    try:
        if math.isfinite(value := float(text or "")):
            return value
    except ValueError:
        pass
    raise LogocliError(f"{place} has '{text or ''}' for {what}, which is no number. Correct it.")


def stated_size(width: float | None, height: float | None) -> tuple[int, int] | None:
    """Return (width, height) in whole pixels, or None: tools write zero for an unknown size."""
    return (round(width), round(height)) if width and height else None


def rotated_bounds(
    corners: Corners, degrees: float, pivot: tuple[float, float] | None = None
) -> Corners:
    """Return the axis-aligned bounds of a box rotated clockwise about `pivot`, or its centre."""
    if not degrees:
        return corners
    left, top, right, bottom = corners
    centre = complex(*(pivot or ((left + right) / 2, (top + bottom) / 2)))
    rotation = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    points = [
        centre + (complex(x, y) - centre) * rotation for x in (left, right) for y in (top, bottom)
    ]
    return polygon_bounds([value for point in points for value in (point.real, point.imag)])


def ellipse_bounds(corners: Corners, degrees: float) -> Corners:
    """Return the axis-aligned bounds of a box's inscribed ellipse, rotated about its centre."""
    left, top, right, bottom = corners
    x, y = (left + right) / 2, (top + bottom) / 2
    radius_x, radius_y = (right - left) / 2, (bottom - top) / 2
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    half_width = math.hypot(radius_x * cosine, radius_y * sine)
    half_height = math.hypot(radius_x * sine, radius_y * cosine)
    return x - half_width, y - half_height, x + half_width, y + half_height


def polygon_bounds(points: list[float]) -> Corners:
    """Return the box around a polygon, given as x, y, x, y and so on."""
    return min(points[::2]), min(points[1::2]), max(points[::2]), max(points[1::2])


def xywh_to_corners(x: float, y: float, width: float, height: float) -> Corners:
    """Return a box's corners. One that was dragged up or left has a negative side."""
    return polygon_bounds([x, y, x + width, y + height])


def merge_groups(shapes: Iterable[tuple[Hashable | None, LabelledBox]]) -> list[LabelledBox]:
    """Merge the (group, box) pairs that share a group and a brand. A group of None never merges."""
    logos: dict[Hashable, LabelledBox] = {}
    for position, (group, box) in enumerate(shapes):
        key = position if group is None else (group, brand_key(box.brand))
        first = logos.setdefault(key, box)
        if first is not box:
            logos[key] = first._replace(corners=polygon_bounds([*first.corners, *box.corners]))
    return list(logos.values())


def may_hold_labels(name: str) -> bool:
    """Return whether a file is of a kind that some tool writes labels in."""
    return suffix_of(name) in _LABEL_SUFFIXES and not _NOTES.match(
        name.rpartition("/")[2].lstrip("_")
    )


def split_of(name: str) -> str | None:
    """Return the split that a relative path names, as `valid/a.json` or `instances_val.json` do."""
    return next(reversed(_SPLIT.findall(name.lower())), None)


def split_in_column(cell: str) -> str | None:
    """Return the split that a `split` column names. It has more spellings than a path may."""
    return split_of(cell) or _SPLIT_SYNONYMS.get(brand_key(cell))


def dataset_root(folder: Path) -> Path:
    """Return the root folder of a data set, given the folder of one of its annotation files."""
    for inner in folder, *folder.parents:
        if inner.name.lower() in _LABEL_FOLDERS:
            mirrors = (inner.parent / name / folder.relative_to(inner) for name in PHOTO_FOLDERS)
            if any(map(Path.is_dir, mirrors)) or (inner == folder and not _has_photos(folder)):
                return inner.parent
    return folder


def _has_photos(folder: Path) -> bool:
    return any(
        path.name in PHOTO_FOLDERS or suffix_of(path.name) in PHOTO_SUFFIXES
        for path in folder.iterdir()
    )
