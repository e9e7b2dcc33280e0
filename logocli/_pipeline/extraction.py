"""The slow half of the pipeline, which does not depend on the brands that are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from logocli._base.features import Features
from logocli._base.photo import Photo
from logocli._base.regions import Regions
from logocli._plugins.parts import Parts


@dataclass(frozen=True)
class Extraction:
    """One photo's regions and their features: all that is needed of it from here on."""

    regions: Regions
    features: Features
    width: int
    height: int


def extract(
    parts: Parts, photos: Sequence[Photo], regions: Sequence[Regions] | None = None
) -> list[Extraction]:
    """Propose and describe the regions of each photo or, given its `regions`, describe those."""
    proposed = map(parts.propose, photos) if regions is None else regions
    return [
        Extraction(own, parts.blocks(photo, own), photo.width, photo.height)
        for photo, own in zip(photos, proposed, strict=True)
    ]
