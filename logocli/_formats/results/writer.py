"""Results as a COCO file, written as a stream."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from logocli._base.boxes import to_xywh
from logocli._base.regions import END, SOURCE, START, TEXT, TRACK, Regions
from logocli._formats.results.entries import Entry, Skipped
from logocli._formats.results.exposure import Totals, shares_of_seconds

FORMAT_VERSION = 1
PROPOSAL_LABEL = "region"
STORED_COLUMNS = {TEXT: str, SOURCE: str, TRACK: int, START: float, END: float}

_LISTS = (
    *("licenses", "categories", "images", "annotations", "candidates"),
    *("appearances", "totals", "skipped"),
)


class _SpooledList:
    """A JSON list that grows on disk."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self.count = 0

    def append(self, text: str) -> None:
        self._file.write((",\n" if self.count else "\n") + text)
        self.count += 1

    def copy_to(self, file: IO[str]) -> None:
        self._file.seek(0)
        shutil.copyfileobj(self._file, file)


class CocoWriter:
    def __init__(self, lists: Mapping[str, _SpooledList], brands: Sequence[str]) -> None:
        self._lists = lists
        self._categories = {brand: number for number, brand in enumerate(brands, 1)}
        for brand, number in self._categories.items():
            self._append("categories", id=number, name=brand)

    def add(self, entry: Entry) -> None:
        if isinstance(entry, Skipped):
            self._append("skipped", file_name=entry.name, reason=entry.reason)
            return
        image_id = self._lists["images"].count + 1
        size = {"width": entry.width, "height": entry.height}
        times = {"timestamp": entry.timestamp, "duration": entry.duration, "shot": entry.shot}
        origin = {"digest": entry.digest or None, "trained_on": entry.trained_on or None}
        known = {key: value for key, value in (times | origin).items() if value is not None}
        self._append("images", id=image_id, file_name=entry.name, **size, **known)
        self._add_boxes(self._lists["annotations"], image_id, entry.detections)
        self._add_boxes(self._lists["candidates"], image_id, entry.candidates)

    def add_appearances(self, name: str, totals: Mapping[str, Totals]) -> None:
        for brand, seen in totals.items():
            for run in seen.appearances:
                self._append(
                    "appearances",
                    file_name=name,
                    category_id=self._categories[brand],
                    start=run.start,
                    end=run.end,
                    frames=run.frames,
                    mean_score=round(run.mean_score, 6),
                    mean_share=round(run.mean_share, 6),
                    mean_centrality=round(run.mean_centrality, 4),
                    weighted_seconds=round(run.weighted_seconds, 3),
                )

    def add_totals(self, found: Mapping[str, Totals]) -> None:
        shares = shares_of_seconds(found)
        for brand, number in self._categories.items():
            seen = found.get(brand, Totals())
            self._append(
                "totals",
                category_id=number,
                photos=seen.photos,
                logos=seen.logos,
                seconds=seen.seconds,
                appearances=len(seen.appearances),
                share_of_seconds=round(shares.get(brand, 0), 6),
                mean_share=round(seen.mean_share, 6),
                mean_centrality=round(seen.mean_centrality, 4),
                weighted_seconds=seen.weighted_seconds,
            )

    def _append(self, key: str, **entry: Any) -> None:
        self._lists[key].append(json.dumps(entry))

    def _add_boxes(self, entries: _SpooledList, image_id: int, regions: Regions) -> None:
        # Formatted by hand, since there may be a thousand of these for each photo.
        rows = zip(box_rows(regions), _further_keys(regions), strict=True)
        for (label, score, (x, y, width, height)), further in rows:
            entries.append(
                f'{{"id": {entries.count + 1}, "image_id": {image_id}, '
                f'"category_id": {self._categories[label]}, "bbox": [{x}, {y}, {width}, {height}], '
                f'"score": {score}, "area": {round(width * height, 2)}, "iscrowd": 0{further}}}'
            )


@contextmanager
def writing_coco(
    path: Path, info: Mapping[str, Any], brands: Sequence[str]
) -> Iterator[CocoWriter]:
    with ExitStack() as stack:
        lists = {
            name: _SpooledList(stack.enter_context(tempfile.TemporaryFile("w+", dir=path.parent)))
            for name in _LISTS
        }
        yield CocoWriter(lists, brands)
        with path.open("w", encoding="ascii", newline="\n") as file:
            file.write(f'{{"info": {json.dumps({"format_version": FORMAT_VERSION, **info})}')
            for name, entries in lists.items():
                file.write(f',\n"{name}": [')
                entries.copy_to(file)
                file.write("]")
            file.write("}\n")


def _further_keys(regions: Regions) -> list[str]:
    """Return each row's values in further columns, as JSON to follow its other keys."""
    keys = [""] * len(regions)
    for name in filter(regions.data.__contains__, STORED_COLUMNS):
        # A span may start at 0; one that ends there was never set.
        are_set = regions.column(END if name == START else name, bool).tolist()
        for row, value in enumerate(regions.data[name].tolist()):
            keys[row] += f', "{name}": {json.dumps(value)}' if are_set[row] else ""
    return keys


def box_rows(regions: Regions) -> list[tuple[str, float, list[float]]]:
    """Return each label, score and x, y, width, height, rounded as in every file we write."""
    if not len(regions):
        return []
    boxes = to_xywh(regions.boxes.astype(float)).round(2).tolist()
    scores = [float(f"{score:.6g}") for score in regions.scores.tolist()]
    return list(zip(regions.labels.tolist(), scores, boxes, strict=True))
