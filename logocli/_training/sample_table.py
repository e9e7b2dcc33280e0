"""The rows of many photos, as the `Samples` that a classifier is fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logocli._base import BACKGROUND, Features, Regions, best_at_each_place
from logocli._pipeline.describer import CachedDescriber
from logocli._plugins import Samples
from logocli._training.augmented_photos import AugmentedPhoto
from logocli._training.sampling import SampledPhoto


@dataclass(frozen=True)
class SampleTable:
    """The rows of each photo, by its number, and the describer of the parts that made them."""

    photos: Mapping[int, SampledPhoto]
    describer: CachedDescriber
    seed: int

    def samples(self, photos: Sequence[AugmentedPhoto]) -> Samples:
        """Return the rows of these photos."""
        pairs = [(photo, rows) for photo in photos for rows in self.photos[photo.number].rows]
        blocks = [rows for _, rows in pairs]
        counts = [len(rows.regions) for rows in blocks]
        targets = Regions.merge(rows.targets for rows in blocks)
        features = Features.merge([rows.features for rows in blocks])
        numbers: dict[tuple[int, int], int] = {}
        views = [
            numbers.setdefault((photo.number, rows.view), len(numbers)) for photo, rows in pairs
        ]
        return Samples(
            features=self.describer.parts.for_classifier(features),
            regions=Regions.merge(rows.regions for rows in blocks),
            labels=targets.labels,
            proposed=np.repeat([rows.proposed for rows in blocks], counts),
            targets=targets.boxes,
            overlaps=np.concatenate([rows.overlaps for rows in blocks], dtype=np.float32),
            photos=np.repeat([photo.number for photo, _ in pairs], counts),
            brands=sorted(set(targets.labels.tolist()) - {BACKGROUND}),
            seed=self.seed,
            describer=self.describer,
            folds=np.repeat([photo.original.fold for photo, _ in pairs], counts),
            views=np.repeat(views, counts),
        )

    def without_unboxed(self, photos: Sequence[AugmentedPhoto]) -> "SampleTable":
        """Move the rows that `Classifier.find_unboxed` names into each photo's `unboxed`."""
        labels = self.describer.parts.classifier.find_unboxed(self.samples(photos))
        cleaned = dict(self.photos)
        for photo in photos if (labels != BACKGROUND).any() else ():
            sampled = self.photos[photo.number]
            ends = np.cumsum([len(rows.regions) for rows in sampled.rows], dtype=int)
            *photo_labels, labels = np.split(labels, ends)
            pairs = list(zip(sampled.rows, photo_labels, strict=True))
            unboxed = Regions.merge(
                Regions(rows.regions.boxes, rows.regions.scores, names)[names != BACKGROUND]
                for rows, names in pairs
                if not rows.view
            )
            kept = [rows.only(names == BACKGROUND) for rows, names in pairs]
            cleaned[photo.number] = replace(sampled, rows=kept, unboxed=best_at_each_place(unboxed))
        return replace(self, photos=cleaned)
