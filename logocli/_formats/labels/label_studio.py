"""Label Studio's own exports: JSON, JSON-MIN, and the JSON in the cells of its CSV."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from logocli._base.errors import LogocliError
from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    LabelledBox,
    LabelledPhoto,
    around,
    read_text,
    turned,
)

_SHAPES = ("rectanglelabels", "polygonlabels")


def read_label_studio(path: Path) -> AnnotationFile:
    try:
        tasks = json.loads(read_text(path))
    except ValueError as error:
        raise LogocliError(f"{path} is not whole JSON ({error}). Export it again.") from None
    if tasks and isinstance(tasks[0], dict) and "image_id" in tasks[0]:
        raise LogocliError(
            f"{path} is a plain results list, which names no photos. Give a whole COCO file."
        )
    return read_tasks(path, ((f"task {n}", task) for n, task in enumerate(tasks, 1)))


def read_tasks(path: Path, tasks: Iterable[tuple[str, Any]]) -> AnnotationFile:
    """Read tasks, each with its place in the file. Those that nobody has labelled are left out."""
    photos = []
    for entry, task in tasks:
        place = f"{path}: {entry}"
        try:
            if (regions := _regions(task)) is not None:
                photos.append(_photo(task.get("data", task), regions, place))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise LogocliError(
                f"{place} is not a Label Studio task with boxes ({cause}). Export it as COCO."
            ) from None
    return AnnotationFile(path, photos)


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
    name = next((data[key] for key in ("img", "url", "$undefined$") if key in data), None)
    boxes, size = [], None
    for region in (region for region in regions if "x" in region or "points" in region):
        size = width, height = int(region["original_width"]), int(region["original_height"])
        if "points" in region:
            points = [(x * width / 100, y * height / 100) for x, y in region["points"]]
            corners = around([value for point in points for value in point])
        else:
            x, y = region["x"] * width / 100, region["y"] * height / 100
            far = x + region["width"] * width / 100, y + region["height"] * height / 100
            corners = turned((x, y, *far), region.get("rotation", 0), (x, y))
        brands = next((region[key] for key in (*_SHAPES, "labels") if region.get(key)), None)
        # With separate tags, a box comes twice: once bare, and once with its label.
        if brands is None and not any(_labels(other, region) for other in regions):
            raise ValueError("a box has no label")
        boxes += [LabelledBox(str(brand), corners, place) for brand in brands or ()]
    return LabelledPhoto(str(name or data["image"]), size, place, boxes)


def _labels(other: Mapping[str, Any], region: Mapping[str, Any]) -> bool:
    return bool(other.get("labels")) and other.get("id") == region.get("id")
