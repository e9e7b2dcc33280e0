"""COCO annotation files."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError

from logocli._base.errors import LogocliError, first_fault
from logocli._formats.labels.sheet import LabelledBox, LabelledPhoto, Sheet


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Image(_Entry):
    id: str
    file_name: str
    width: int | None = None
    height: int | None = None


class _Category(_Entry):
    id: str
    name: str


class _Annotation(_Entry):
    id: str | None = None
    image_id: str
    category_id: str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class _File(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read_coco(path: Path) -> Sheet:
    try:
        file = _File.model_validate_json(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        cause = first_fault(error) if isinstance(error, ValidationError) else error
        raise LogocliError(f"{path} is not a whole COCO file ({cause}). Export it again.") from None
    brands = {category.id: category.name for category in file.categories}
    photos = {
        image.id: LabelledPhoto(
            image.file_name.replace("\\", "/"),
            (image.width, image.height) if image.width and image.height else None,
        )
        for image in file.images
    }
    for number, entry in enumerate(file.annotations, 1):
        place = f"annotation {entry.id or number}"
        for kind, key, known in (
            ("image", entry.image_id, photos),
            ("category", entry.category_id, brands),
        ):
            if key not in known:
                raise LogocliError(
                    f"{path}: {place} has {kind} {key}, which the file does not list. Correct it."
                )
        x, y, width, height = entry.bbox
        box = LabelledBox(brands[entry.category_id], (x, y, x + width, y + height), place)
        photos[entry.image_id].boxes.append(box)
    photo_ids = {key: photo.name for key, photo in photos.items()}
    return Sheet(path, list(photos.values()), list(brands.values()), photo_ids, brands)
