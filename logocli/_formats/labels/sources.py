"""Finding and reading the annotation files, of any format, in a file or a folder."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Literal

from logocli._base import LogocliError
from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    LabelledBox,
    LabelledPhoto,
    dataset_root,
    may_hold_labels,
    split_of,
)
from logocli._formats.labels.formats import NAMES, Format, Scope, format_of, formats_by_name
from logocli._formats.labels.yolo import LABEL_LINE, YAML_SUFFIXES, read_yolo
from logocli._formats.media.discovery import read_head, walk
from logocli._formats.media.signatures import PHOTO_SUFFIXES, is_photo, suffix_of
from logocli._formats.outputs import OUTPUT_MARKER, job_of

Split = Literal["train", "val"]

_GENERIC_FOLDERS = {
    "images",
    "image",
    "jpegimages",
    "photos",
    "pictures",
    "img",
    "imgs",
    "data",
    "dcim",
}
_SPLIT_FOLDERS = {"train", "val", "valid", "validation", "test"}


def read_annotation_files(source: Path, split: Split | None) -> list[AnnotationFile]:
    """Read an annotation file, or those in a folder. Of several splits, keep the one wanted."""
    if not source.exists():
        raise LogocliError(f"There is no file or folder {source}. Check the path.")
    source = Path(os.path.abspath(source))  # noqa: PTH100 Links stay as given.
    found = _read_folder(source) if source.is_dir() else _read_file(source)
    # Photos without a split, beside some that are held out, are the ones to train on.
    present = {
        photo.split or annotations.split or "train"
        for annotations in found
        for photo in annotations.photos
    }
    if split is None or len(present) < 2:
        return found
    wanted = split if split in present else {"train": "val", "val": "test"}[split]
    logging.getLogger("logocli").warning(
        "Of the splits in %s (%s), reading %s.", source, ", ".join(sorted(present)), wanted
    )
    return [part for annotations in found if (part := _keep_split(annotations, wanted)).photos]


def is_results_file(path: Path) -> bool:
    file_format = format_of(path) if path.suffix.lower() == ".json" else None
    return file_format is not None and file_format.is_results


def _keep_split(annotations: AnnotationFile, split: str) -> AnnotationFile:
    kept = [(photo.split or annotations.split or "train") == split for photo in annotations.photos]
    return replace(
        annotations,
        photos=list(compress(annotations.photos, kept)),
        photo_ids=list(compress(annotations.photo_ids, kept)),
    )


def _read_file(path: Path) -> list[AnnotationFile]:
    if path.suffix.lower() == ".zip":
        raise LogocliError(f"{path} is an archive. Unpack it, and give the folder.")
    if not (file_format := format_of(path) or next(reversed(formats_by_name(path.name)), None)):
        raise LogocliError(f"{path} is no annotation file. Give {NAMES}, or their folder.")
    if file_format.scope is Scope.TREE:
        raise LogocliError(f"{path} labels one photo of a data set. Give the data set's folder.")
    return file_format.read([path], path.parent)


def _read_folder(folder: Path) -> list[AnnotationFile]:
    entries = {}
    for name, entry in walk(folder):
        if isinstance(entry, OSError):
            raise LogocliError(f"Cannot read {folder / name}: {entry.strerror}. Check its rights.")
        entries[name] = entry
    names = sorted(entries)
    known = {
        folder / name: file_format for name in names if (file_format := format_of(folder / name))
    }
    unknown = [
        folder / name for name in names if may_hold_labels(name) and folder / name not in known
    ]
    is_output = (folder / OUTPUT_MARKER).exists()
    # What `convert` wrote is labels, though a table of them looks like one of results.
    labels = {
        path: file_format
        for path, file_format in known.items()
        if not file_format.is_results
        or (is_output and not job_of(folder) and path.stem == "annotations")
    }
    if labels:
        return [
            annotations
            for files in _groups(labels)
            for annotations in _read_group(folder, files, labels, unknown)
        ]
    if found := _read_yolo_subfolder(folder):
        return found
    if any(
        LABEL_LINE.match(read_head(entries[name])) for name in names if suffix_of(name) == ".txt"
    ):
        raise LogocliError(
            f"{folder} holds YOLO labels, but not the names of their classes. Add classes.txt, "
            "with one name a line."
        )
    if known and not is_output:
        raise LogocliError(
            f"{folder} holds no annotation file: {min(known).name} holds results. To take those "
            "for labels, name that file; if this is a folder of crops, move it out."
        )
    # A lone file is most likely labels that are damaged, and its reader says how.
    if len(unknown) == 1 and unknown[0].parent == folder and formats_by_name(unknown[0].name):
        return _read_file(unknown[0])
    if unknown:
        raise LogocliError(
            f"{unknown[0]} may hold labels, but not in a format that is read. Give {NAMES}; if "
            "this is a folder of crops, move such files out."
        )
    photos = [
        name
        for name in names
        if suffix_of(name) in PHOTO_SUFFIXES or is_photo(read_head(entries[name]))
    ]
    if found := _read_crops(folder, photos):
        return found
    raise LogocliError(
        f"{folder} holds no annotation file. Give {NAMES}, or a folder of crops for each brand."
    )


def _groups(labels: Mapping[Path, Format]) -> list[list[Path]]:
    """Group label files by data set. A data set nested in another's folder is left out."""
    has_other_labels = any(
        not (file_format.is_class_list or path.suffix.lower() in YAML_SUFFIXES)
        for path, file_format in labels.items()
    )
    by_root: dict[Path, list[Path]] = defaultdict(list)
    cached_root = cache(dataset_root)
    for path, file_format in labels.items():
        if file_format.scope is not Scope.TREE and not (
            has_other_labels and file_format.is_class_list
        ):
            by_root[cached_root(path.parent)].append(path)
    # Only a single-file format hides the sets below it: per-photo files there are more of one set.
    single_file_roots = {
        root for root, files in by_root.items() if labels[files[0]].scope is Scope.FILE
    }
    groups = [
        files for root, files in by_root.items() if single_file_roots.isdisjoint(root.parents)
    ]
    return groups or [[path for path in labels if labels[path].scope is Scope.TREE]]


def _read_group(
    top: Path, files: Sequence[Path], labels: Mapping[Path, Format], unknown: Sequence[Path]
) -> Iterator[AnnotationFile]:
    # A list of classes may be repeated beside YOLO's settings, and in each split's folder.
    chosen = [path for path in files if not labels[path].is_class_list] or files[:1]
    file_format = labels[chosen[0]]
    parts: dict[Path, list[Path]] = {}
    for path in chosen:
        parts.setdefault(
            {Scope.FILE: path, Scope.FOLDER: path.parent, Scope.TREE: top}[file_format.scope], []
        ).append(path)
    splits = [
        None
        if file_format.is_class_list and files[1:]
        else split_of(place.relative_to(top).as_posix())
        for place in parts
    ]
    are_splits = file_format.scope is not Scope.FILE or (
        None not in splits and len(set(splits)) == len(splits)
    )
    if any(labels[path] is not file_format for path in chosen) or not (
        len(parts) == 1 or are_splits
    ):
        examples = {
            labels[path] if labels[path].scope is Scope.FOLDER else path: path for path in chosen
        }
        shown = ", ".join(str(path.relative_to(top)) for path in [*examples.values()][:4])
        raise LogocliError(f"{top} holds several sets of labels ({shown}). Name the one to read.")
    for (place, members), split in zip(parts.items(), splits, strict=True):
        # Unrecognised files with the same suffix are read too, to report any that are damaged.
        if file_format.scope is Scope.FOLDER:
            members += [
                path
                for path in unknown
                if path.parent == place and path.suffix == members[0].suffix
            ]
        yield from (
            replace(annotations, split=annotations.split or split)
            for annotations in file_format.read(members, top)
        )


def _read_yolo_subfolder(folder: Path) -> list[AnnotationFile]:
    """Read a folder such as `valid` or `images/val`, whose class names lie above it."""
    for root in folder.parents[:2]:
        first = folder.relative_to(root).parts[0]
        if first in ("images", "labels") or split_of(first):
            for path in sorted(root.iterdir(), key=lambda path: path.suffix not in YAML_SUFFIXES):
                file_format = format_of(path)
                if file_format and (
                    file_format.is_class_list or path.suffix.lower() in YAML_SUFFIXES
                ):
                    return [
                        annotations for annotations in read_yolo(path, folder) if annotations.photos
                    ]
    return []


def _read_crops(folder: Path, photos: Sequence[str]) -> list[AnnotationFile]:
    """Read a folder of crops for each brand; each picture is one box.

    Returns an annotation file for each split, or none if the photos are not laid out by brand.
    """
    splits = defaultdict(list)
    for name in photos:
        folders = name.split("/")[:-1]
        split = (
            split_of(folders.pop(0)) if folders and folders[0].lower() in _SPLIT_FOLDERS else None
        )
        if not folders or folders[0].lower() in _GENERIC_FOLDERS:
            return []
        box = LabelledBox(folders[0], (0, 0, 1, 1), str(folder / name), is_relative=True)
        splits[split].append(LabelledPhoto(name, None, str(folder), [box]))
    if splits:
        logging.getLogger("logocli").warning(
            "%s has no annotation file, so each folder in it is taken for a brand's crops.", folder
        )
    return [
        AnnotationFile(folder, crops, root=folder, split=split) for split, crops in splits.items()
    ]
