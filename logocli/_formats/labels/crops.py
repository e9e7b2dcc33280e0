"""A folder of crops for each brand: the folder's name is the brand, the whole picture the box."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from logocli._formats.labels.annotation_file import (
    AnnotationFile,
    LabelledBox,
    LabelledPhoto,
    split_of,
)

_NO_BRANDS = {"images", "image", "jpegimages", "photos", "pictures", "img", "imgs", "data", "dcim"}
_SPLIT_FOLDERS = {"train", "val", "valid", "validation", "test"}


def read_crops(folder: Path, photos: Sequence[str]) -> list[AnnotationFile]:
    """Return an annotation file for each split, or none if the photos are not laid out by brand."""
    splits = defaultdict(list)
    for name in photos:
        folders = name.split("/")[:-1]
        split = (
            split_of(folders.pop(0)) if folders and folders[0].lower() in _SPLIT_FOLDERS else None
        )
        if not folders or folders[0].lower() in _NO_BRANDS:
            return []
        box = LabelledBox(folders[0], (0, 0, 1, 1), str(folder / name), is_relative=True)
        splits[split].append(LabelledPhoto(name, None, str(folder), [box]))
    if splits:
        note = "%s has no annotation file, so each folder in it is taken for a brand's crops."
        logging.getLogger("logocli").warning(note, folder)
    return [
        AnnotationFile(folder, crops, root=folder, split=split) for split, crops in splits.items()
    ]
