"""Choosing and describing the regions that a classifier learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logocli._base import (
    BACKGROUND,
    Array,
    Features,
    Photo,
    Regions,
    box_areas,
    box_overlaps,
    box_sides,
)
from logocli._pipeline.extraction import extract, propose_in_rounds
from logocli._plugins import Parts
from logocli._store.store import Store
from logocli._training.augmented_photos import AugmentedPhoto
from logocli._training.options import TrainingOptions

_SMALLEST_AUGMENTED_LOGO = 12  # In pixels.
_BACKGROUND_BYTES = 1 << 30
"""Long features get fewer background regions, so that memory stays bounded."""


@dataclass(frozen=True)
class Rows:
    """Described regions of one view, each with the true box that it overlaps most.

    Attributes:
        view: 0 for the photo itself, and then one number for each augmentation.
    """

    view: int
    features: Features
    regions: Regions
    proposed: bool
    targets: Regions
    overlaps: Array

    def only(self, kept: Array) -> "Rows":
        return replace(
            self,
            features=self.features.rows(kept),
            regions=self.regions[kept],
            targets=self.targets[kept],
            overlaps=self.overlaps[kept],
        )


@dataclass(frozen=True)
class SampledPhoto:
    """What a classifier learns from one photo and its augmentations.

    Attributes:
        digest: Its `Photo.digest`.
        best_overlaps: For each true box, the best IoU of a proposal.
        unboxed: The clear logos that its labels leave out. Their rows are left out too.
    """

    rows: list[Rows]
    digest: str
    best_overlaps: Array
    unboxed: Regions


@dataclass(frozen=True)
class Sampler:
    """Draws the rows of one photo.

    Attributes:
        parts_by_fold: What searches and describes the photos of each fold.
        searched: The number of views that share the limit on background.
        describes_all: Whether later fits will ask for the regions that this one does not.
    """

    parts_by_fold: Sequence[Parts]
    store: Store
    options: TrainingOptions
    searched: int
    seed: int
    describes_all: bool = False

    def __call__(self, augmented: AugmentedPhoto) -> SampledPhoto:
        rng = np.random.default_rng([self.seed, augmented.number, 1])
        parts, rows = self.parts_by_fold[augmented.original.fold], list[Rows]()
        for index, view in enumerate([*augmented.searched, *augmented.closeups]):
            photo, truth = self.store.open_photo(view.load, view.source), view.truth
            if index >= len(augmented.searched):
                sides = box_sides(truth.boxes)
                jitter = np.clip(rng.normal(0, self.options.jitter, sides.shape), -0.3, 0.3)
                rows += self._true_rows(parts, photo, index, truth.boxes + sides * jitter, truth)
                continue
            legible = box_areas(truth.boxes) >= (_SMALLEST_AUGMENTED_LOGO**2 if index else 0)
            proposed = propose_in_rounds(parts.rounds, [photo], self.store)
            regions = Regions.merge(added for (added,) in proposed)
            rows += self._true_rows(parts, photo, index, truth.boxes[legible], truth[legible])
            rows += self._proposed_rows(parts, photo, index, regions, truth, legible, rng)
            if not index:
                digest = photo.digest
                best_overlaps = box_overlaps(truth.boxes, regions.boxes).max(axis=1, initial=0)
        return SampledPhoto(rows, digest, best_overlaps, Regions.empty())

    def _true_rows(
        self, parts: Parts, photo: Photo, view: int, boxes: Array, logos: Regions
    ) -> Iterator[Rows]:
        if len(regions := Regions(boxes).clipped(photo.width, photo.height)):
            overlaps = box_overlaps(regions.boxes, logos.boxes).diagonal()
            (extraction,) = extract(parts.for_naming, [photo], [regions], cache=self.store)
            yield Rows(view, extraction.features, regions, False, logos, overlaps)

    def _proposed_rows(
        self,
        parts: Parts,
        photo: Photo,
        view: int,
        regions: Regions,
        truth: Regions,
        legible: Array,
        rng: np.random.Generator,
    ) -> Iterator[Rows]:
        options = self.options
        table = box_overlaps(regions.boxes, truth.boxes)
        overlaps = table.max(axis=1, initial=0)
        nearest = table.argmax(axis=1) if len(truth) else np.zeros(len(regions), int)
        shows_logo = overlaps >= options.positive_overlap
        positives: list[int] = []
        for logo in np.flatnonzero(legible):
            showing = rng.permutation(np.flatnonzero(shows_logo & (nearest == logo)))
            positives.extend(showing[: options.positives])
        background = np.flatnonzero(~shows_logo & (overlaps < options.negative_overlap))
        negatives = rng.permutation(background)[: -(-options.negatives // self.searched)]
        chosen = np.array([*positives, *negatives], int)
        if not len(chosen):
            return
        if self.describes_all or 2 * len(chosen) >= len(regions):
            features = extract(parts, [photo], cache=self.store)[0].features.rows(chosen)
        else:
            features = extract(parts, [photo], [regions[chosen]], cache=self.store)[0].features
        features = features.only(parts.for_naming.block_names)
        row_bytes = sum(block[:1].nbytes for block in features.values())
        room = max(1, _BACKGROUND_BYTES // (self.searched * row_bytes))
        chosen = chosen[: len(positives) + room]

        boxes, labels = regions.boxes[chosen], np.full(len(chosen), BACKGROUND)
        if len(truth):
            near = truth[nearest[chosen]]
            boxes = np.where(overlaps[chosen, None] > 0, near.boxes, boxes)
            labels = np.where(shows_logo[chosen], near.labels, BACKGROUND)
        features, targets = features.rows(slice(len(chosen))), Regions(boxes, labels=labels)
        yield Rows(view, features, regions[chosen], True, targets, overlaps[chosen])
