"""Reading results: our COCO files, other tools', and plain COCO results lists."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from logocli._base import (
    CORNERS,
    MALFORMED,
    UNKNOWN,
    Array,
    LogocliError,
    Photo,
    PhotoError,
    Regions,
    from_xywh,
    what_is_malformed,
)
from logocli._base.grouping import numbered
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import PhotoResult, Skipped, read_again
from logocli._formats.results.writer import COCO_KEYS, CORE_COLUMNS, FORMAT_VERSION
from logocli._formats.storage import Location, as_location, locate

if TYPE_CHECKING:  # It brings in the readers of every format of labels.
    from logocli._formats.labels.dataset import Dataset

_MAX_TEXT_LENGTH = 200
_ENTRIES_AT_ONCE = 20_000
_NUMBERS = frozenset([int, float, bool])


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


def read_results(path: Path | str, truth: "Dataset | None" = None) -> Results:
    """Read a results file. A plain COCO results list needs the `truth` whose ids it uses."""
    results, table = read_table(Path(path), truth)
    return replace(results, photos=table.split())


def read_table(path: Path, truth: "Dataset | None" = None) -> tuple[Results, BoxTable]:
    """Return results whose photos hold no boxes, and all the boxes as one table."""
    if not path.is_file():
        raise LogocliError(f"There is no results file {path}. Run 'logocli detect' first.")
    if path.suffix.lower() == ".csv":
        raise LogocliError(
            f"{path} is a table, which lacks the candidates. Run 'logocli detect' with "
            "-o FILE.json, and use that file."
        )
    try:
        boxes = _BoxPacker()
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
    """Replaces an annotation in the parsed document: its row in the `_BoxPacker`."""

    __slots__ = ()


class _BoxPacker:
    """Packs annotations into arrays during parsing; millions of dicts would fill the memory."""

    def __init__(self) -> None:
        self._waiting: list[dict[str, Any]] = []
        self._packed: list[Regions] = []
        self._ids: dict[str, int] = {}

    def take(self, entry: dict[str, Any]) -> Any:
        if "image_id" not in entry or "category_id" not in entry:
            return entry
        if len(self._waiting) == _ENTRIES_AT_ONCE:
            self._pack()
        self._waiting.append(entry)
        return _RowIndex(len(self._packed) * _ENTRIES_AT_ONCE + len(self._waiting) - 1)

    def finish(
        self, rows: Sequence[Any], images: Mapping[str, int], brands: Mapping[str, str]
    ) -> tuple[Regions, Array]:
        """Return these rows with their brands, and what `images` has for each one's image id."""
        if set(map(type, rows)) - {_RowIndex}:
            raise ValueError("an entry lacks 'image_id' or 'category_id'")
        self._pack()
        logos = Regions.merge(self._packed)[np.array(rows, int)]
        photo_numbers = np.array([images.get(key, -1) for key in self._ids], int)
        photo_numbers = photo_numbers[logos.column("image_id", int)]
        labels = np.array([brands.get(key, "") for key in self._ids], np.str_)
        labels = labels[logos.column("category_id", int)]
        if (is_unlisted := (photo_numbers < 0) | (labels == "")).any():
            raise ValueError(
                f"entry {is_unlisted.argmax() + 1} has an image or a category that is not listed"
            )
        columns = {name: values for name, values in logos.data.items() if name not in COCO_KEYS}
        return Regions(logos.boxes, logos.scores, labels, columns), photo_numbers

    def _pack(self) -> None:
        entries, self._waiting = self._waiting, []
        boxes = np.array([entry["bbox"] for entry in entries], float).reshape(len(entries), 4)
        columns = _corner_offsets(entries, boxes)
        for name in sorted(set[str]().union(*entries) - {*COCO_KEYS, *CORNERS}):
            if (values := _column(name, list(map(dict.get, entries, repeat(name))))) is not None:
                columns[name] = values
        for name in "image_id", "category_id":
            keys, numbers = numbered([str(entry[name]) for entry in entries])
            ids = [self._ids.setdefault(key, len(self._ids)) for key in keys]
            columns[name] = np.array(ids, int)[numbers]
        # A box of no area overlaps nothing, but it still counts as a detection.
        boxes[:, 2:] = boxes[:, 2:].clip(min=0.01)
        scores = [entry.get("score", 1) for entry in entries]
        self._packed.append(Regions(from_xywh(boxes), scores, data=columns))


def _corner_offsets(entries: Sequence[Mapping[str, Any]], boxes: Array) -> dict[str, Array]:
    """Return the `CORNERS` of quadrilaterals. Other tools' masks and outlines give none."""
    polygons = {}
    for row, entry in enumerate(entries):
        match entry.get("segmentation"):
            case [[*values]] if len(values) == len(CORNERS):
                polygons[row] = values
    if not polygons:
        return {}
    rows, offsets = list(polygons), np.zeros((len(entries), 4, 2))
    corners = np.array(list(polygons.values()), float).reshape(-1, 4, 2)
    shares = (corners - boxes[rows, None, :2]) / boxes[rows, None, 2:].clip(min=1e-9)
    offsets[rows] = shares - [[0, 0], [1, 0], [1, 1], [0, 1]]
    offsets[~(np.abs(offsets).max(axis=(1, 2)) < 2) | (boxes[:, 2:].min(axis=1) <= 0)] = 0
    return dict(zip(CORNERS, offsets.reshape(-1, len(CORNERS)).T.astype(np.float32), strict=True))


def _column(name: str, values: Sequence[Any]) -> Array | None:
    """Return a column of texts or numbers. A value that does not fit it is left empty or 0."""
    kinds = set(map(type, values))
    kind = CORE_COLUMNS.get(name) or next((x for x in (str, float, int, bool) if x in kinds), None)
    if kind is None:
        return None
    if kind is str:
        if kinds != {str} or max(map(len, values)) > _MAX_TEXT_LENGTH:
            values = [x[:_MAX_TEXT_LENGTH] if type(x) is str else "" for x in values]
        return np.array(values, np.str_)
    low, high = (0, 1e15) if name in CORE_COLUMNS else (-(2**63), 2**63)
    fitting = [x if type(x) in _NUMBERS and low <= x < high else 0 for x in values]
    return np.array(fitting, kind)


def _with_ids_of(truth: "Dataset | None", entries: list[Any], path: Path) -> dict[str, Any]:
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


def _parse(document: Mapping[str, Any], boxes: _BoxPacker, path: Path) -> tuple[Results, BoxTable]:
    info = document.get("info") or {}
    if info.get("format_version", 0) > FORMAT_VERSION:
        raise LogocliError(f"{path} was written by a newer logocli. Upgrade logocli.")
    brands = {str(entry["id"]): str(entry["name"]) for entry in document["categories"]}
    if any(entry["name"] in (None, "") for entry in document["categories"]):
        raise ValueError("a category has no name")
    images = {str(entry["id"]): entry for entry in document["images"]}
    if len(images) < len(document["images"]):
        raise ValueError("two images have one id")
    empty = Regions.empty()
    # Other tools on Windows write backslashes; in a name of ours, one is part of the name.
    separator = "/" if "format_version" in info else "\\"
    photos = [
        PhotoResult(
            image["file_name"].replace(separator, "/"),
            _side(image["width"]),
            _side(image["height"]),
            empty,
            empty,
            _seconds(image.get("timestamp")),
            _seconds(image.get("duration")),
            image["shot"] if isinstance(image.get("shot"), int) else None,
            str(image.get("digest", "")) if "format_version" in info else "",
            image.get("trained_on") is True,
        )
        for image in images.values()
    ]
    # A photo that is listed twice is one entry.
    _, numbers = numbered([photo.title for photo in photos])
    photos = [photos[index] for index in np.unique(numbers, return_index=True)[1]]
    rows = [*document["annotations"], *document.get("candidates", [])]
    logos = boxes.finish(rows, dict(zip(images, numbers.tolist(), strict=True)), brands)
    table = BoxTable(photos, *logos, np.arange(len(rows)) < len(document["annotations"]))
    skipped = [Skipped(item["file_name"], item["reason"]) for item in document.get("skipped", ())]
    return Results(photos, list(brands.values()), skipped, info), table
