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

    @classmethod
    def merge(cls, parts: Sequence["Extraction"], width: int, height: int) -> "Extraction":
        """Return the regions of all `parts`, which are of one photo."""
        filled = [part for part in parts if len(part.regions)]
        if len(filled) == 1:
            return filled[0]
        features = Features.merge([part.features for part in filled]) if filled else Features({})
        return cls(Regions.merge(part.regions for part in filled), features, width, height)


def extract(
    parts: Parts, photos: Sequence[Photo], regions: Sequence[Regions] | None = None
) -> list[Extraction]:
    """Propose and describe the regions of each photo or, given its `regions`, describe those."""
    proposed = (
        map(parts.propose_in_rounds, photos) if regions is None else zip(regions, strict=True)
    )
    return [
        Extraction.merge(
            [
                Extraction(own, parts.blocks(photo, own), photo.width, photo.height)
                for own in rounds
            ],
            photo.width,
            photo.height,
        )
        for photo, rounds in zip(photos, proposed, strict=True)
    ]
