"""LabelMe: a JSON file for each photo."""

import math
import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from logocli._base import MALFORMED, LogocliError, what_is_malformed
from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    LabelledBox,
    LabelledPhoto,
    merge_groups,
    parse_number,
    polygon_bounds,
    read_json,
    stated_size,
    unsupported_shape,
)

_POLYGON_SHAPES = "rectangle", "polygon", "mask", "rotation", "oriented_rectangle"


def read_labelme(files: Sequence[Path]) -> AnnotationFile:
    """Read the JSON files of one folder."""
    photos = []
    for path in files:
        try:
            photos.append(_photo(read_json(path), path))
        except MALFORMED as error:
            raise LogocliError(
                f"{path} is not a LabelMe file ({what_is_malformed(error)}). Move it out of the "
                "labels' folder."
            ) from None
    return AnnotationFile(files[0], photos, root=files[0].parent, files=list(files))


def _photo(document: Mapping[str, Any], path: Path) -> LabelledPhoto:
    boxes = merge_groups(
        (shape.get("group_id"), _box(shape, f"{path}: shape {position}"))
        for position, shape in enumerate(document["shapes"], 1)
    )
    sides = (
        parse_number(str(document.get(key) or 0), str(path), key)
        for key in ("imageWidth", "imageHeight")
    )
    stated = posixpath.normpath(document["imagePath"].replace("\\", "/"))
    # Files are often renamed in pairs, which leaves the name inside out of date.
    same_stem = path.with_suffix(Path(stated).suffix)
    name = same_stem.name if same_stem != path and same_stem.is_file() else stated
    return LabelledPhoto(name, stated_size(*sides), str(path), boxes)


def _box(shape: Mapping[str, Any], place: str) -> LabelledBox:
    kind = shape.get("shape_type") or "polygon"
    points = [
        parse_number(str(value), place, "a point") for point in shape["points"] for value in point
    ]
    if kind == "circle":
        x, y, *rim = points
        radius = math.dist((x, y), rim)
        points = [x - radius, y - radius, x + radius, y + radius]
    elif kind not in _POLYGON_SHAPES:
        raise unsupported_shape(place, f"shape of the kind '{kind}'")
    return LabelledBox(
        "" if shape["label"] is None else str(shape["label"]), polygon_bounds(points), place
    )
