"""What an annotation file says, before it is checked against the photos."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from logocli._base.errors import LogocliError
from logocli._formats.media.signatures import PHOTO_SUFFIXES, suffix_of
from logocli._formats.storage import Location

Corners = tuple[float, float, float, float]
Id = int | str

PHOTO_FOLDERS = ("JPEGImages", "images")

_LABEL_FOLDERS = ("annotations", "annotation", "labels", "xmls", "xml")
_SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:ing|id|idation)?(?![a-z])")


class LabelledBox(NamedTuple):
    """One box. `place` names its file and entry, for messages.

    Attributes:
        is_relative: The corners are fractions of the photo's sides.
        is_crowd: It marks a group of logos, not one.
    """

    brand: str
    corners: Corners
    place: str
    is_relative: bool = False
    is_crowd: bool = False


@dataclass(frozen=True, slots=True)
class LabelledPhoto:
    """A photo, or the frame of a video at `timestamp`."""

    name: str
    size: tuple[int, int] | None
    place: str
    boxes: list[LabelledBox] = field(default_factory=list)
    timestamp: float | None = None


@dataclass(frozen=True)
class AnnotationFile:
    """One annotation file, or one folder of them.

    Attributes:
        root: Where the photos' names start from, if that is known.
        split: `train`, `val` or `test`, if it is one of those.
        files: Further files that it was read from.
        photo_ids: A COCO file's id of each photo; a plain results list refers to these.
    """

    path: Path
    photos: list[LabelledPhoto]
    brands: list[str] = field(default_factory=list)
    root: Location | None = None
    split: str | None = None
    files: list[Path] = field(default_factory=list)
    photo_ids: list[Id] = field(default_factory=list)
    brand_ids: dict[Id, str] = field(default_factory=dict)


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise LogocliError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def number(text: str | None, place: str, what: str) -> float:
    try:
        if math.isfinite(value := float(text or "")):
            return value
    except ValueError:
        pass
    raise LogocliError(f"{place} has '{text or ''}' for {what}, which is no number. Correct it.")


def stated_size(width: float | None, height: float | None) -> tuple[int, int] | None:
    """Tools write zero for a size that they do not know."""
    return (round(width), round(height)) if width and height else None


def turned(corners: Corners, degrees: float, pivot: tuple[float, float] | None = None) -> Corners:
    """Return the upright box around one that is turned clockwise, by default about its centre."""
    if not degrees:
        return corners
    left, top, right, bottom = corners
    centre = complex(*(pivot or ((left + right) / 2, (top + bottom) / 2)))
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    points = [
        centre + (complex(x, y) - centre) * turn for x in (left, right) for y in (top, bottom)
    ]
    return around([value for point in points for value in (point.real, point.imag)])


def around(points: list[float]) -> Corners:
    """Return the box around a polygon, given as x, y, x, y and so on."""
    return min(points[::2]), min(points[1::2]), max(points[::2]), max(points[1::2])


def split_of(name: str) -> str | None:
    """Return the split that a relative path names, as `valid/a.json` or `instances_val.json` do."""
    return next(reversed(_SPLIT.findall(name.lower())), None)


def home_of(folder: Path) -> Path:
    """Return the data set's own folder, given that of an annotation file."""
    for inner in folder, *folder.parents:
        if inner.name.lower() in _LABEL_FOLDERS:
            mirrors = (inner.parent / name / folder.relative_to(inner) for name in PHOTO_FOLDERS)
            if any(map(Path.is_dir, mirrors)) or (inner == folder and not _has_photos(folder)):
                return inner.parent
    return folder


def _has_photos(folder: Path) -> bool:
    names = (path.name for path in folder.iterdir())
    return any(name in PHOTO_FOLDERS or suffix_of(name) in PHOTO_SUFFIXES for name in names)
