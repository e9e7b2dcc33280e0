"""Reading results: our COCO files, other tools', and plain COCO results lists."""

import json
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from logocli._base import (
    CORNERS,
    MALFORMED,
    UNKNOWN,
    LogocliError,
    Photo,
    PhotoError,
    Regions,
    as_columns,
    from_xywh,
    what_is_malformed,
)
from logocli._formats.labels.dataset import Dataset
from logocli._formats.results.entries import PhotoResult, Skipped, read_again
from logocli._formats.results.writer import COCO_KEYS, CORE_COLUMNS, FORMAT_VERSION
from logocli._formats.storage import Location, as_location, locate

_MAX_TEXT_LENGTH = 200


@dataclass(frozen=True)
class Results:
    """A results file, in memory. `photos` holds the sampled frames of videos too."""

    photos: list[PhotoResult]
    brands: list[str]
    skipped: list[Skipped] = field(default_factory=list)
    info: Mapping[str, Any] = field(default_factory=dict)

    @property
    def root(self) -> Location | None:
        """The folder or URL that the photos' names start from, if the file says."""
        root = self.info.get("root")
        return as_location(root) if isinstance(root, str) else None

    @property
    def listed_brands(self) -> list[str]:
        """The brands that were asked for, as opposed to all those of a bundled model."""
        is_listed = self.info.get("listed") is True
        return [name for name in self.brands if name != UNKNOWN] if is_listed else []

    @property
    def other_names(self) -> dict[str, list[str]]:
        """The further names of each brand that has any."""
        stated = self.info.get("other_names")
        pairs = stated.items() if isinstance(stated, dict) else ()
        return {brand: list(map(str, names)) for brand, names in pairs if isinstance(names, list)}

    @property
    def are_proposals(self) -> bool:
        return self.info.get("kind") == "proposals"

    @property
    def are_matches(self) -> bool:
        """Whether `search` wrote them. It keeps only the best frames, so screen time is unknown."""
        return "search" in self.info

    @property
    def is_timed(self) -> bool:
        """Whether they hold seconds on screen."""
        return not self.are_matches and any(photo.timestamp is not None for photo in self.photos)

    def picture(self, photo: PhotoResult) -> Photo:
        """Read one entry's photo or frame again, or raise `PhotoError` with the reason."""
        if self.root is None:
            raise PhotoError("the results do not say where the photos are")
        (picture,) = read_again([photo], locate(self.root, photo.name))
        return picture


def read_results(path: Path | str, truth: Dataset | None = None) -> Results:
    """Read a results file. A plain COCO results list needs the `truth` whose ids it uses."""
    path = Path(path)
    if not path.is_file():
        raise LogocliError(f"There is no results file {path}. Run 'logocli detect' first.")
    if path.suffix.lower() == ".csv":
        raise LogocliError(
            f"{path} is a table, which lacks the candidates. Run 'logocli detect' with "
            "-o FILE.json, and use that file."
        )
    try:
        boxes = _BoxTable()
        document = json.loads(path.read_text("utf-8-sig"), object_hook=boxes.take)
        if isinstance(document, list):
            document = _with_ids_of(truth, document, path)
        return _parse(document, boxes, path)
    except (*MALFORMED, OSError) as error:
        raise LogocliError(
            f"{path} is not a whole COCO results file ({what_is_malformed(error)}). "
            "Run 'logocli detect' again."
        ) from None


class _RowIndex(int):
    """Replaces an annotation in the parsed document: its row in the `_BoxTable`."""

    __slots__ = ()


class _BoxTable:
    """Packs annotations into an array during parsing; millions of dicts would fill the memory."""

    def __init__(self) -> None:
        self._values = array("d")
        self._ids: dict[str, int] = {}
        self._extra_columns: dict[int, dict[str, Any]] = {}

    def take(self, entry: dict[str, Any]) -> Any:
        if "image_id" not in entry or "category_id" not in entry:
            return entry
        image = self._ids.setdefault(str(entry["image_id"]), len(self._ids))
        category = self._ids.setdefault(str(entry["category_id"]), len(self._ids))
        x, y, width, height = entry["bbox"]
        values = x, y, width, height, entry.get("score", 1), image, category
        self._values.extend(map(float, values))
        row = _RowIndex(len(self._values) // 7 - 1)
        for name in entry.keys() - {*COCO_KEYS, *CORNERS}:
            if (value := _column_value(name, entry[name])) is not None:
                self._extra_columns.setdefault(row, {})[name] = value
        if offsets := _corner_offsets(entry.get("segmentation"), x, y, width, height):
            self._extra_columns.setdefault(row, {}).update(offsets)
        return row

    def by_image(
        self, rows: Sequence[Any], images: Mapping[str, Any], brands: Mapping[str, str]
    ) -> dict[str, Regions]:
        if not all(isinstance(row, _RowIndex) for row in rows):
            raise ValueError("an entry lacks 'image_id' or 'category_id'")
        if not rows:
            return {}
        table = np.frombuffer(self._values).reshape(-1, 7)[rows]
        ids = list(self._ids)
        image_ids, categories = table[:, 5:].T.astype(int)
        is_image, is_brand = (np.array([key in known for key in ids]) for known in (images, brands))
        if not (listed := is_image[image_ids] & is_brand[categories]).all():
            raise ValueError(
                f"entry {listed.argmin() + 1} has an image or a category that is not listed"
            )
        # A box of no area overlaps nothing, but it still counts as a detection.
        table[:, 2:4] = table[:, 2:4].clip(min=0.01)
        corners = from_xywh(table[:, :4])
        order = np.argsort(image_ids, kind="stable")
        return {
            ids[image_ids[group[0]]]: Regions(
                corners[group],
                table[group, 4],
                [brands[ids[key]] for key in categories[group]],
                as_columns([self._extra_columns.get(rows[index], {}) for index in group]),
            )
            for group in np.split(order, np.flatnonzero(np.diff(image_ids[order])) + 1)
        }


def _corner_offsets(segmentation: object, *bbox: float) -> dict[str, float]:
    """Return the `CORNERS` of a quadrilateral. Other tools' masks and outlines give none."""
    x, y, width, height = map(float, bbox)
    match segmentation:
        case [[*values]] if len(values) == len(CORNERS) and min(width, height) > 0:
            corners = np.array(values, float).reshape(4, 2)
            offsets = (corners - (x, y)) / (width, height) - [[0, 0], [1, 0], [1, 1], [0, 1]]
            if np.abs(offsets).max() < 2:
                return dict(zip(CORNERS, offsets.ravel().tolist(), strict=True))
    return {}


def _column_value(name: str, value: object) -> str | float | None:
    """Return a value converted to its column's type, or None if it does not fit."""
    kind = CORE_COLUMNS.get(name)
    if isinstance(value, str):
        return value[:_MAX_TEXT_LENGTH] if kind in (str, None) else None
    if not isinstance(value, int | float) or kind is str or not abs(value) < 2**63:
        return None
    return value if kind is None else kind(value) if 0 <= value < 1e15 else None


def _with_ids_of(truth: Dataset | None, entries: list[Any], path: Path) -> dict[str, Any]:
    if truth is None or not truth.photo_ids:
        raise LogocliError(
            f"{path} is a plain results list, which names no photos. Use it with the one COCO "
            "ground truth whose ids it has."
        )
    examples = {key: truth.examples[number] for key, number in truth.photo_ids.items()}
    images = [
        {"id": key, "file_name": example.name, "width": example.width, "height": example.height}
        for key, example in examples.items()
    ]
    categories = [
        {"id": key, "name": name} for key, name in truth.annotation_files[0].brand_ids.items()
    ]
    return {"images": images, "categories": categories, "annotations": entries}


def _seconds(value: object) -> float | None:
    if not isinstance(value, int | float):
        return None
    if not 0 <= value < 1e9:
        raise ValueError(f"{value} is no time")
    return float(value)


def _side(value: Any) -> int:
    if not 0 <= float(value) < 1e7:
        raise ValueError(f"{value} is no width or height")
    return int(float(value))


def _merge_duplicates(photos: list[PhotoResult]) -> list[PhotoResult]:
    """Make one entry of a photo that is listed twice."""
    by_title: dict[str, PhotoResult] = {}
    for photo in photos:
        if (first := by_title.setdefault(photo.title, photo)) is not photo:
            by_title[photo.title] = replace(
                first,
                detections=Regions.merge([first.detections, photo.detections]),
                candidates=Regions.merge([first.candidates, photo.candidates]),
            )
    return list(by_title.values())


def _parse(document: Mapping[str, Any], boxes: _BoxTable, path: Path) -> Results:
    info = document.get("info") or {}
    if info.get("format_version", 0) > FORMAT_VERSION:
        raise LogocliError(f"{path} was written by a newer logocli. Upgrade logocli.")
    brands = {str(entry["id"]): str(entry["name"]) for entry in document["categories"]}
    if any(entry["name"] in (None, "") for entry in document["categories"]):
        raise ValueError("a category has no name")
    images = {str(entry["id"]): entry for entry in document["images"]}
    if len(images) < len(document["images"]):
        raise ValueError("two images have one id")
    detections = boxes.by_image(document["annotations"], images, brands)
    candidates = boxes.by_image(document.get("candidates", []), images, brands)
    empty = Regions.empty()
    # Other tools on Windows write backslashes; in a name of ours, one is part of the name.
    separator = "/" if "format_version" in info else "\\"
    photos = [
        PhotoResult(
            image["file_name"].replace(separator, "/"),
            _side(image["width"]),
            _side(image["height"]),
            detections.get(key, empty),
            candidates.get(key, empty),
            _seconds(image.get("timestamp")),
            _seconds(image.get("duration")),
            image["shot"] if isinstance(image.get("shot"), int) else None,
            str(image.get("digest", "")) if "format_version" in info else "",
            image.get("trained_on") is True,
        )
        for key, image in images.items()
    ]
    skipped = [Skipped(item["file_name"], item["reason"]) for item in document.get("skipped", ())]
    return Results(_merge_duplicates(photos), list(brands.values()), skipped, info)
