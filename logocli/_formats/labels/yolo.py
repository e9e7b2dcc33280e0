"""YOLO: a text file for each photo, with a class, a centre and a size as fractions on each line."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from logocli._base import LogocliError, to_xywh, what_is_malformed
from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    LabelledBox,
    LabelledPhoto,
    dataset_root,
    may_hold_labels,
    parse_number,
    polygon_bounds,
    read_lines,
    read_text,
    split_of,
    xywh_to_corners,
)
from logocli._formats.media.discovery import read_head, walk
from logocli._formats.media.signatures import PHOTO_SUFFIXES, suffix_of
from logocli._formats.results.entries import PhotoResult

LABEL_LINE = re.compile(rb"(\xef\xbb\xbf)?\s*\d+(\.0*)?([ \t]+[-+.,\deE]+){4}")
YAML_SUFFIXES = (".yaml", ".yml")


def read_yolo(path: Path, within: Path | None = None) -> list[AnnotationFile]:
    """Read the data set whose class names are in `path`: an annotation file for each split.

    With `within`, read only the photos that lie, or whose labels lie, in that folder.
    """
    is_yaml = path.suffix.lower() in YAML_SUFFIXES
    settings = _settings(path) if is_yaml else {"names": read_text(path).rstrip().splitlines()}
    listed = settings["names"]
    names = listed if isinstance(listed, dict) else dict(enumerate(listed))
    base = path.parent if is_yaml else dataset_root(path.parent)
    stated = Path(os.path.normpath(base / str(settings.get("path", "."))))
    root = stated if stated.is_dir() else base
    photos, labels = _pair_files(root)
    groups = _listed_splits(settings, root, photos) or _named_splits(photos, labels)
    if within:
        inside = f"{within.relative_to(base).as_posix()}/"
        chosen = [
            name
            for name in photos
            if name.startswith(inside) or labels.get(name, "").startswith(inside)
        ]
        groups = {None: chosen}

    brands = {str(key): name.strip() for key, name in names.items()}
    are_poses = "kpt_shape" in settings
    annotation_files = []
    for split, members in groups.items():
        # A photo without a label file is background to Ultralytics, but unlabelled to LabelImg.
        kept = [name for name in members if is_yaml or name in labels]
        if len(kept) < len(members):
            logging.getLogger("logocli").warning(
                "Left out %d photos with no label file; an empty one would mean no logos.",
                len(members) - len(kept),
            )
        files = {name: root / labels[name] for name in kept if name in labels}
        lines = {name: _read_values(file) for name, file in files.items()}
        all_values = [values for rows in lines.values() for _, values in rows]
        has_track_ids = not are_poses and _has_track_ids(all_values)
        boxes = {
            name: [_box(values, brands, place, are_poses, has_track_ids) for place, values in rows]
            for name, rows in lines.items()
        }
        labelled = [LabelledPhoto(name, None, str(path), boxes.get(name, [])) for name in kept]
        annotation_files.append(
            AnnotationFile(path, labelled, [*brands.values()], root, split, [*files.values()])
        )
    return annotation_files


def write_yolo(
    folder: Path, photos: Sequence[PhotoResult], brands: Sequence[str], splits: Sequence[str]
) -> None:
    """Write label files, data.yaml and classes.txt. With `splits`, names start with `SPLIT/`."""
    classes = {brand: number for number, brand in enumerate(brands)}
    for photo in photos:
        corners = photo.detections.boxes.astype(float) / ([photo.width, photo.height] * 2)
        lines = (
            f"{classes[label]} {x + width / 2:.6f} {y + height / 2:.6f} {width:.6f} {height:.6f}\n"
            for label, (x, y, width, height) in zip(
                photo.detections.labels, to_xywh(corners), strict=True
            )
        )
        path = (folder / "labels" / photo.name).with_suffix(".txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(lines))
    places = {split: f"images/{split}" for split in splits} or {"train": "images", "val": "images"}
    settings = {**places, "names": dict(enumerate(brands))}
    (folder / "data.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
    (folder / "classes.txt").write_text("".join(f"{brand}\n" for brand in brands), "utf-8")


def _settings(path: Path) -> dict[str, Any]:
    try:
        # This loader builds only text, lists and tables: the brand `On` does not become true.
        settings = yaml.load(read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise LogocliError(
            f"{path} is not valid YAML ({what_is_malformed(error)}). Correct it."
        ) from None
    names = settings.get("names") if isinstance(settings, dict) else None
    values = list(names.values()) if isinstance(names, dict) else names
    if not (isinstance(values, list) and all(isinstance(name, str) for name in values)):
        raise LogocliError(f"{path} has no list of class 'names'. Add one.")
    return settings


def _pair_files(root: Path) -> tuple[list[str], dict[str, str]]:
    """Return the photos below a folder, and the label file of each that has one."""
    entries = {name: entry for name, entry in walk(root) if not isinstance(entry, OSError)}
    photos = sorted(name for name in entries if suffix_of(name) in PHOTO_SUFFIXES)
    texts = {name[:-4].casefold(): name for name in entries if suffix_of(name) == ".txt"}
    owners: dict[str, str] = {}
    for photo in photos:
        stem = photo.rpartition(".")[0].casefold()
        mirrored = re.sub(r"^(.*/)?(images|jpegimages)/", r"\1labels/", stem)
        label = next(
            (texts[name] for name in (mirrored, stem, f"labels/{stem}") if name in texts), None
        )
        if label and owners.setdefault(label, photo) != photo:
            raise LogocliError(
                f"{root / label} could be for {owners[label]} or for {photo}. Rename one of them."
            )
    for label in sorted({*texts.values()} - {*owners}):
        if LABEL_LINE.match(read_head(entries[label])):
            raise LogocliError(
                f"{root / label} labels a photo that is not there. Restore the photo, or remove "
                "its labels."
            )
    labels = {photo: label for label, photo in owners.items()}
    unlabelled = {_stem(photo) for photo in photos if photo not in labels}
    for name in sorted(entries.keys() - {*owners}):
        if may_hold_labels(name) and _stem(name) in unlabelled and read_head(entries[name]).strip():
            raise LogocliError(
                f"{root / name} seems to label a photo, but is no YOLO file beside it or under "
                "'labels'. Convert it or move it, or the photo would count as free of logos."
            )
    return photos, labels


def _stem(name: str) -> str:
    return name.rpartition("/")[2].rpartition(".")[0].casefold()


def _listed_splits(
    settings: Mapping[str, Any], root: Path, photos: Sequence[str]
) -> dict[str | None, list[str]]:
    groups: dict[str | None, list[str]] = {}
    for split in "train", "val", "test":
        value = settings.get(split) or []
        listed = set(_resolve_entries(root, [value] if isinstance(value, str) else map(str, value)))
        members = [
            name
            for name in photos
            if name in listed or not listed.isdisjoint(map(str, PurePosixPath(name).parents))
        ]
        if members and members not in groups.values():
            groups[split] = members
    return groups


def _resolve_entries(root: Path, entries: Iterable[str], are_lists: bool = True) -> Iterator[str]:
    """Yield the longest tail of each path that exists below `root`; lists (.txt) are expanded.

    The start of a path may belong to another machine.
    """
    for entry in entries:
        parts = [part for part in re.split(r"[/\\]", entry.strip()) if part not in ("", ".", "..")]
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        found = next((tail for tail in tails if (root / tail).exists()), None)
        if found and are_lists and suffix_of(found) == ".txt":
            yield from _resolve_entries(root, read_text(root / found).splitlines(), are_lists=False)
        elif found:
            yield found


def _named_splits(photos: Sequence[str], labels: Mapping[str, str]) -> dict[str | None, list[str]]:
    groups: dict[str | None, list[str]] = defaultdict(list)
    labelled_folders = {name.rpartition("/")[0] for name in labels}
    for name in photos:
        if (folder := name.rpartition("/")[0]) in labelled_folders:
            groups[split_of(folder)].append(name)
    return groups


def _read_values(path: Path) -> list[tuple[str, list[float]]]:
    return [
        (place, [parse_number(cell.replace(",", "."), place, "a value") for cell in cells])
        for place, cells in read_lines(path)
    ]


def _has_track_ids(lines: Sequence[Sequence[float]]) -> bool:
    """Whether the lines end in a track's number, as Ultralytics writes after a box and its score.

    A box with those two is as long as a triangle, but polygons seldom all end on a whole number.
    """
    ends = [values[-1] for values in lines if len(values) > 6]
    are_boxes = all(len(values) <= 7 for values in lines)  # Else 1 and 2 may be parts of shapes.
    return bool(ends) and all(map(float.is_integer, ends)) and (are_boxes or max(ends) > 2)


def _box(
    values: list[float], brands: Mapping[str, str], place: str, are_poses: bool, has_track_ids: bool
) -> LabelledBox:
    key, points = f"{values[0]:g}", values[1:]
    if key not in brands:
        raise LogocliError(f"{place} has class {key}, which has no name. Add it to the names.")
    if has_track_ids and len(points) > 5:
        points = points[: len(points) - 2 + len(points) % 2]  # Drop the track id and any score.
    # A fifth value is a score. In a pose, each key point after the box may end in 0, 1 or 2.
    is_pose = are_poses or (
        len(points) % 3 == 1 and {*points[6::3]} <= {0, 1, 2} and 2 in points[6::3]
    )
    if len(points) in (4, 5) or (is_pose and len(points) > 4):
        x, y, width, height = points[:4]
        corners = xywh_to_corners(x - width / 2, y - height / 2, width, height)
    elif len(points) >= 6 and len(points) % 2 == 0:
        corners = polygon_bounds(points)
    else:
        raise LogocliError(f"{place} is neither a box nor a polygon. Correct it.")
    return LabelledBox(brands[key], corners, place, is_relative=True)
