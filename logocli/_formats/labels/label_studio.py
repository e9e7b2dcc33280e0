"""Label Studio's own exports: JSON, JSON-MIN, and the JSON in the cells of its CSV."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from logocli._base import MALFORMED, LogocliError, what_is_malformed
from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    Corners,
    LabelledBox,
    LabelledPhoto,
    LabelledTrack,
    TrackBox,
    ellipse_bounds,
    parse_number,
    polygon_bounds,
    read_json,
    rotated_bounds,
    stated_size,
    unsupported_shape,
)
from logocli._formats.media.signatures import PHOTO_SUFFIXES, VIDEO_SUFFIXES, suffix_of

_LABELS = "rectanglelabels", "polygonlabels", "ellipselabels", "labels"
_UNSUPPORTED_SHAPES = {
    "rle": "brush mask",
    "imageDataURL": "bit mask",
    "keypointlabels": "key point",
    "vertices": "vector",
}
_PHOTO_KEYS = "img", "url", "$undefined$", "image", "video"


def read_label_studio(path: Path) -> AnnotationFile:
    tasks = read_json(path)
    if tasks and isinstance(tasks[0], dict) and {"image_id", "category_id"} <= tasks[0].keys():
        raise LogocliError(
            f"{path} is a plain results list, which names no photos. Give a whole COCO file."
        )
    return read_tasks(path, ((f"task {n}", task) for n, task in enumerate(tasks, 1)))


def read_tasks(path: Path, tasks: Iterable[tuple[str, Any]]) -> AnnotationFile:
    """Read (place in the file, task) pairs. Tasks without annotations are left out."""
    photos: dict[object, tuple[float, LabelledPhoto]] = {}
    for entry, task in tasks:
        place = f"{path}: {entry}"
        try:
            if (regions := _regions(task)) is not None:
                photo = _photo(task.get("data", task), regions, place)
                # The flat exports repeat a task for each annotation of it. The newest wins.
                annotation = float(task.get("annotation_id") or 0)
                key = (task.get("id"), photo.name) if annotation else entry
                if key not in photos or annotation > photos[key][0]:
                    photos[key] = annotation, photo
        except MALFORMED as error:
            raise LogocliError(
                f"{place} is not a Label Studio task with boxes ({what_is_malformed(error)}). "
                "Export it as COCO."
            ) from None
    return AnnotationFile(path, [photo for _, photo in photos.values()], is_upright=True)


def _regions(task: Mapping[str, Any]) -> list[Any] | None:
    if "annotations" not in task:
        lists = [value for value in task.values() if isinstance(value, list)]
        regions = [region for listed in lists for region in listed if isinstance(region, dict)]
        return regions if regions or task.get("annotation_id") else None
    done = [entry for entry in task["annotations"] if not entry.get("was_cancelled")]
    if not done:
        return None
    chosen = next((entry for entry in done if entry.get("ground_truth")), done[-1])
    return [{**result, **result.get("value", {})} for result in chosen["result"]]


def _photo(data: Mapping[str, Any], regions: list[Any], place: str) -> LabelledPhoto:
    # A shape is repeated for each tag: once with its label, and once for each attribute.
    shapes: dict[object, list[Any]] = {}
    for region in regions:
        if kind := next((kind for key, kind in _UNSUPPORTED_SHAPES.items() if key in region), None):
            raise unsupported_shape(f"{place} has a region that", kind)
        if "x" in region or "points" in region:
            geometry = [region.get(key) for key in ("x", "y", "width", "height", "points")]
            shapes.setdefault(str(geometry), []).append(region)
    boxes = []
    size = None
    for repeats in shapes.values():
        sides = (repeats[0].get(f"original_{side}") or 0 for side in ("width", "height"))
        size = stated_size(*(parse_number(str(side), place, "a size") for side in sides)) or size
        boxes += [_box(repeats[0], brand, place) for brand in _brands(repeats)]
    tracks = [
        _track(region, brand, place)
        for region in regions
        if "sequence" in region
        for brand in _brands([region])
    ]
    return LabelledPhoto(_name(data), size, place, boxes, tracks=tracks)


def _brands(regions: Iterable[Mapping[str, Any]]) -> list[str]:
    names = [str(brand) for region in regions for key in _LABELS for brand in region.get(key) or ()]
    if not names:
        raise ValueError("a box has no label")
    return list(dict.fromkeys(names))


def _track(region: Mapping[str, Any], brand: str, place: str) -> LabelledTrack:
    """Label Studio counts frames from 1, at its own rate. A `time` is that of a frame's end."""
    boxes = []
    for keyframe in region["sequence"]:
        frame = parse_number(str(keyframe["frame"]), place, "frame")
        if "time" in keyframe:
            interval = parse_number(str(keyframe["time"]), place, "time") / max(frame, 1)
        else:
            interval = float(region["duration"]) / max(float(region["framesCount"]), 1)
        box = _box(keyframe, brand, f"{place}, frame {frame:g}")
        continues = bool(keyframe.get("enabled", True))
        boxes.append(TrackBox(max(frame - 1, 0) * interval, box, True, continues))
    return LabelledTrack(sorted(boxes, key=lambda box: box.position), is_in_seconds=True)


def _name(data: Mapping[str, Any]) -> str:
    """Return the task's photo or video name. Its key depends on the project's template."""
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    photos = [
        key
        for key, text in texts.items()
        if {suffix_of(text.partition("?")[0]), suffix_of(text)} & (PHOTO_SUFFIXES | VIDEO_SUFFIXES)
    ]
    keys = [key for key in _PHOTO_KEYS if key in (photos or texts)][:1] or photos
    if len({texts[key].rpartition("/")[2] for key in keys}) != 1:
        raise ValueError(
            f"its photo may be under '{keys[0]}' or '{keys[1]}'" if keys else "it names no photo"
        )
    return texts[keys[0]]


def _box(region: Mapping[str, Any], brand: str, place: str) -> LabelledBox:
    """Return a region's box as fractions of the upright photo; the file has percentages."""

    def fractions(*values: object) -> list[float]:
        return [parse_number(str(value), place, "a measure") / 100 for value in values]

    if "points" in region:
        return LabelledBox(
            brand,
            polygon_bounds(fractions(*(value for point in region["points"] for value in point))),
            place,
            True,
        )
    if "height" not in region and "radiusX" not in region:
        raise unsupported_shape(f"{place} has a region that", "key point")
    angle = parse_number(str(region.get("rotation") or 0), place, "rotation")
    if "radiusX" in region:
        x, y, radius_x, radius_y = fractions(
            region["x"], region["y"], region["radiusX"], region["radiusY"]
        )
        corners = x - radius_x, y - radius_y, x + radius_x, y + radius_y
        return LabelledBox(
            brand, corners, place, True, outline=partial(ellipse_bounds, degrees=angle)
        )
    x, y, width, height = fractions(region["x"], region["y"], region["width"], region["height"])

    def outline(corners: Corners) -> Corners:
        """A box rotates about the corner where the drag began, even if it went up or left."""
        return rotated_bounds(polygon_bounds(list(corners)), angle, corners[:2])

    return LabelledBox(brand, (x, y, x + width, y + height), place, True, outline=outline)
