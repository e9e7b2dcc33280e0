"""What an annotation file says, before it is checked against the photos."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class LabelledBox:
    """One box. `place` names its entry in the file, for messages."""

    brand: str
    corners: tuple[float, float, float, float]
    place: str


@dataclass(frozen=True)
class LabelledPhoto:
    name: str
    size: tuple[int, int] | None
    boxes: list[LabelledBox] = field(default_factory=list)


@dataclass(frozen=True)
class Sheet:
    """The ids are those of a COCO file, which a plain results list refers to."""

    path: Path
    photos: list[LabelledPhoto]
    brands: list[str]
    photo_ids: dict[str, str] = field(default_factory=dict)
    brand_ids: dict[str, str] = field(default_factory=dict)
