"""Results as a COCO file, written as a stream."""

import json
import math
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import numpy as np

from logocli._base import (
    APPEARANCE,
    ASSET,
    CLARITY,
    CORNERS,
    CUT_OFF,
    END,
    MOTION,
    SOURCE,
    START,
    TEXT,
    TRACK,
    Regions,
    box_areas,
    to_xywh,
)
from logocli._formats.results.entries import Entry, Skipped

FORMAT_VERSION = 1
PROPOSAL_LABEL = "region"
CORE_COLUMNS: dict[str, type] = {
    TEXT: str,
    SOURCE: str,
    TRACK: int,
    START: float,
    END: float,
    MOTION: str,
    ASSET: str,
    CLARITY: float,
    CUT_OFF: float,
    APPEARANCE: str,
}
"""The columns that logocli gives a meaning to. An empty or zero value is left out of the file."""
COCO_KEYS = {"id", "image_id", "category_id", "bbox", "score", "area", "iscrowd", "segmentation"}

_LISTS = (
    *("licenses", "categories", "images", "annotations", "candidates"),
    *("tracks", "appearances", "totals", "skipped"),
)
_PICTURES_AT_ONCE = 50
# By NumPy's kind of value. Each gives what `json.dumps` does, and is ten times as quick.
_ENCODERS: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys("iuf", repr),
    "U": json.encoder.encode_basestring_ascii,
}


class CocoWriter:
    """Appends the items of each top-level JSON list to that list's temporary file."""

    def __init__(self, lists: Mapping[str, IO[str]], brands: Sequence[str]) -> None:
        self._lists = lists
        self._counts = dict.fromkeys(lists, 0)
        self._waiting: dict[str, list[tuple[int, Regions]]] = {"annotations": [], "candidates": []}
        self.category_ids = {brand: number for number, brand in enumerate(brands, 1)}
        for brand, number in self.category_ids.items():
            self.append("categories", id=number, name=brand)

    def add(self, entry: Entry) -> None:
        if isinstance(entry, Skipped):
            self.append("skipped", file_name=entry.name, reason=entry.reason)
            return
        image_id = self._counts["images"] + 1
        image = {
            "id": image_id,
            "file_name": entry.name,
            "width": entry.width,
            "height": entry.height,
            "timestamp": entry.timestamp,
            "duration": entry.duration,
            "shot": entry.shot,
            "digest": entry.digest or None,
            "trained_on": entry.trained_on or None,
        }
        self.append("images", **{key: value for key, value in image.items() if value is not None})
        self._waiting["annotations"].append((image_id, entry.detections))
        self._waiting["candidates"].append((image_id, entry.candidates))
        if image_id % _PICTURES_AT_ONCE == 0:
            self.flush()

    def flush(self) -> None:
        """Write the boxes that are waiting. Many pictures' are far quicker together than apart."""
        for key, waiting in self._waiting.items():
            filled = (pair for pair in waiting if len(pair[1]))
            for _, alike in groupby(filled, lambda pair: _column_kinds(pair[1])):
                image_ids, parts = zip(*alike, strict=True)
                owners = np.repeat(image_ids, list(map(len, parts))).tolist()
                self._add_boxes(key, owners, Regions.merge(parts))
            waiting.clear()

    def append(self, key: str, **entry: Any) -> None:
        """Add an entry to one of the file's lists."""
        self._write(key, json.dumps(entry))

    def _write(self, key: str, text: str) -> None:
        self._lists[key].write((",\n" if self._counts[key] else "\n") + text)
        self._counts[key] += 1

    def _add_boxes(self, key: str, image_ids: Sequence[int], regions: Regions) -> None:
        # Formatted by hand, since there may be a thousand of these for each photo.
        rows = zip(
            image_ids, box_rows(regions), _polygons(regions), _extra_keys(regions), strict=True
        )
        for image_id, (label, score, (x, y, width, height)), polygon, extra in rows:
            area = width * height
            if polygon:
                coordinates, area = polygon
                extra = f', "segmentation": [{coordinates}]{extra}'
            self._write(
                key,
                f'{{"id": {self._counts[key] + 1}, "image_id": {image_id}, '
                f'"category_id": {self.category_ids[label]}, '
                f'"bbox": [{x}, {y}, {width}, {height}], '
                f'"score": {score}, "area": {round(area, 2)}, "iscrowd": 0{extra}}}',
            )


@contextmanager
def writing_coco(
    path: Path, info: Mapping[str, Any], brands: Sequence[str]
) -> Iterator[CocoWriter]:
    with ExitStack() as stack:
        lists = {
            name: stack.enter_context(tempfile.TemporaryFile("w+", dir=path.parent))
            for name in _LISTS
        }
        yield (writer := CocoWriter(lists, brands))
        writer.flush()
        with path.open("w", encoding="ascii", newline="\n") as file:
            file.write(f'{{"info": {json.dumps({"format_version": FORMAT_VERSION, **info})}')
            for name, entries in lists.items():
                file.write(f',\n"{name}": [')
                entries.seek(0)
                shutil.copyfileobj(entries, file)
                file.write("]")
            file.write("}\n")


def plugin_columns(regions: Regions) -> list[str]:
    """Return the names of the columns that only plugins give a meaning to."""
    return sorted(regions.data.keys() - {*CORE_COLUMNS, *CORNERS})


def _column_kinds(regions: Regions) -> dict[str, str]:
    """Merging regions that differ in these would fill in, or convert, some values."""
    return {name: x.dtype.kind for name, x in regions.data.items() if name not in CORNERS}


def _polygons(regions: Regions) -> list[tuple[list[float], float] | None]:
    """Return the rounded corners and the area of each turned region; None for an upright one."""
    if regions.data.keys().isdisjoint(CORNERS):
        return [None] * len(regions)
    corners = regions.corners.astype(float).round(2)
    polygons = zip(corners.reshape(-1, 8).tolist(), box_areas(corners).tolist(), strict=True)
    pairs = zip(polygons, regions.is_turned.tolist(), strict=True)
    return [polygon if is_turned else None for polygon, is_turned in pairs]


def _extra_keys(regions: Regions) -> list[str]:
    """Return each row's `data` columns as JSON text, `, "key": value`, to append to its object."""
    keys = [""] * len(regions)
    for name in *filter(regions.data.__contains__, CORE_COLUMNS), *plugin_columns(regions):
        key = json.dumps(f"column_{name}" if name in COCO_KEYS else name)
        # A span may start at 0; one that ends there was never set.
        flags = regions.column(END if name == START else name, bool).tolist()
        encode = _ENCODERS.get(regions.data[name].dtype.kind, json.dumps)
        for row, value in enumerate(regions.data[name].tolist()):
            is_finite = not isinstance(value, float) or math.isfinite(value)  # As JSON needs.
            if is_finite and (flags[row] or name not in CORE_COLUMNS):
                keys[row] += f", {key}: {encode(value)}"
    return keys


def box_rows(regions: Regions) -> list[tuple[str, float, list[float]]]:
    """Return each label, score and x, y, width, height, rounded as in every file we write."""
    if not len(regions):
        return []
    boxes = to_xywh(regions.boxes.astype(float)).round(2).tolist()
    scores = [float(f"{score:.6g}") for score in regions.scores.tolist()]
    return list(zip(regions.labels.tolist(), scores, boxes, strict=True))
