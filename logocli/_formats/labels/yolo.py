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
    around,
    from_corner,
    home_of,
    may_hold_labels,
    number,
    read_lines,
    read_text,
    split_of,
)
from logocli._formats.media.discovery import head_of, walk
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
    home = path.parent if is_yaml else home_of(path.parent)
    stated = Path(os.path.normpath(home / str(settings.get("path", "."))))
    top = stated if stated.is_dir() else home
    photos, labels = _pair_files(top)
    groups = _listed_splits(settings, top, photos) or _named_splits(photos, labels)
    if within:
        inside = f"{within.relative_to(home).as_posix()}/"
        chosen = [x for x in photos if x.startswith(inside) or labels.get(x, "").startswith(inside)]
        groups = {None: chosen}

    brands = {str(key): name.strip() for key, name in names.items()}
    are_poses = "kpt_shape" in settings
    annotation_files = []
    for split, members in groups.items():
        # Ultralytics takes a photo without a file for background; LabelImg, for one still to do.
        kept = [name for name in members if is_yaml or name in labels]
        if len(kept) < len(members):
            logging.getLogger("logocli").warning(
                "Left out %d photos with no label file; an empty one would mean no logos.",
                len(members) - len(kept),
            )
        files = {name: top / labels[name] for name in kept if name in labels}
        lines = {name: _lines(file) for name, file in files.items()}
        every = [values for own in lines.values() for _, values in own]
        are_tracked = not are_poses and _are_tracked(every)
        boxes = {
            name: [_box(values, brands, place, are_poses, are_tracked) for place, values in rows]
            for name, rows in lines.items()
        }
        labelled = [LabelledPhoto(name, None, str(path), boxes.get(name, [])) for name in kept]
        annotation_files.append(
            AnnotationFile(path, labelled, [*brands.values()], top, split, [*files.values()])
        )
    return annotation_files


def write_yolo(
    folder: Path, photos: Sequence[PhotoResult], brands: Sequence[str], splits: Sequence[str]
) -> None:
    """With `splits`, each photo's name starts with its own."""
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


def _pair_files(top: Path) -> tuple[list[str], dict[str, str]]:
    """Return the photos below a folder, and the label file of each that has one."""
    entries = {name: entry for name, entry in walk(top) if not isinstance(entry, OSError)}
    photos = sorted(name for name in entries if suffix_of(name) in PHOTO_SUFFIXES)
    texts = {name[:-4].casefold(): name for name in entries if suffix_of(name) == ".txt"}
    owners: dict[str, str] = {}
    for photo in photos:
        stem = photo.rpartition(".")[0].casefold()
        mirrored = re.sub(r"^(.*/)?(images|jpegimages)/", r"\1labels/", stem)
        label = next((texts[x] for x in (mirrored, stem, f"labels/{stem}") if x in texts), None)
        if label and owners.setdefault(label, photo) != photo:
            raise LogocliError(
                f"{top / label} could be for {owners[label]} or for {photo}. Rename one of them."
            )
    for label in sorted({*texts.values()} - {*owners}):
        if LABEL_LINE.match(head_of(entries[label])):
            raise LogocliError(
                f"{top / label} labels a photo that is not there. Restore the photo, or remove "
                "its labels."
            )
    labels = {photo: label for label, photo in owners.items()}
    unlabelled = {_stem(photo) for photo in photos if photo not in labels}
    for name in sorted(entries.keys() - {*owners}):
        if may_hold_labels(name) and _stem(name) in unlabelled and head_of(entries[name]).strip():
            raise LogocliError(
                f"{top / name} seems to label a photo, but is no YOLO file beside it or under "
                "'labels'. Convert it or move it, or the photo would count as free of logos."
            )
    return photos, labels


def _stem(name: str) -> str:
    return name.rpartition("/")[2].rpartition(".")[0].casefold()


def _listed_splits(
    settings: Mapping[str, Any], top: Path, photos: Sequence[str]
) -> dict[str | None, list[str]]:
    groups: dict[str | None, list[str]] = {}
    for split in "train", "val", "test":
        value = settings.get(split) or []
        places = set(_places(top, [value] if isinstance(value, str) else map(str, value)))
        members = [
            x
            for x in photos
            if x in places or not places.isdisjoint(map(str, PurePosixPath(x).parents))
        ]
        if members and members not in groups.values():
            groups[split] = members
    return groups


def _places(top: Path, entries: Iterable[str], are_lists: bool = True) -> Iterator[str]:
    """Yield each entry's longest ending that exists here: its start may be another machine's."""
    for entry in entries:
        parts = [part for part in re.split(r"[/\\]", entry.strip()) if part not in ("", ".", "..")]
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        place = next((ending for ending in endings if (top / ending).exists()), None)
        if place and are_lists and suffix_of(place) == ".txt":
            yield from _places(top, read_text(top / place).splitlines(), are_lists=False)
        elif place:
            yield place


def _named_splits(photos: Sequence[str], labels: Mapping[str, str]) -> dict[str | None, list[str]]:
    groups: dict[str | None, list[str]] = defaultdict(list)
    in_use = {name.rpartition("/")[0] for name in labels}
    for name in photos:
        if (folder := name.rpartition("/")[0]) in in_use:
            groups[split_of(folder)].append(name)
    return groups


def _lines(path: Path) -> list[tuple[str, list[float]]]:
    return [
        (place, [number(cell.replace(",", "."), place, "a value") for cell in cells])
        for place, cells in read_lines(path)
    ]


def _are_tracked(lines: Sequence[Sequence[float]]) -> bool:
    """Whether the lines end in a track's number, as Ultralytics writes after a box and its score.

    A box with those two is as long as a triangle, but polygons seldom all end on a whole number.
    """
    ends = [values[-1] for values in lines if len(values) > 6]
    are_boxes = all(len(values) <= 7 for values in lines)  # Else 1 and 2 may be parts of shapes.
    return bool(ends) and all(map(float.is_integer, ends)) and (are_boxes or max(ends) > 2)


def _box(
    values: list[float], brands: Mapping[str, str], place: str, are_poses: bool, are_tracked: bool
) -> LabelledBox:
    key, points = f"{values[0]:g}", values[1:]
    if key not in brands:
        raise LogocliError(f"{place} has class {key}, which has no name. Add it to the names.")
    if are_tracked and len(points) > 5:
        points = points[: len(points) - 2 + len(points) % 2]  # The track goes, and any score.
    # A fifth value is a score. In a pose, each key point after the box may end in 0, 1 or 2.
    is_pose = are_poses or (
        len(points) % 3 == 1 and {*points[6::3]} <= {0, 1, 2} and 2 in points[6::3]
    )
    if len(points) in (4, 5) or (is_pose and len(points) > 4):
        x, y, width, height = points[:4]
        corners = from_corner(x - width / 2, y - height / 2, width, height)
    elif len(points) >= 6 and len(points) % 2 == 0:
        corners = around(points)
    else:
        raise LogocliError(f"{place} is neither a box nor a polygon. Correct it.")
    return LabelledBox(brands[key], corners, place, is_relative=True)
