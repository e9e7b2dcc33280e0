"""Choosing and describing the regions that a classifier learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from logocli._base.arrays import Array
from logocli._base.boxes import box_areas, box_overlaps, box_sides
from logocli._base.errors import LogocliError
from logocli._base.features import Features
from logocli._base.names import BACKGROUND
from logocli._base.regions import Regions
from logocli._plugins.parts import Parts
from logocli._plugins.training_data import Samples
from logocli._training.options import TrainingOptions
from logocli._training.scan import Scan, Store
from logocli._training.views import Views

_SMALLEST_COPIED_LOGO = 12
_BACKGROUND_BYTES = 1 << 30
"""Long features get fewer background regions, so that memory stays bounded."""


@dataclass(frozen=True)
class Rows:
    """Described regions of one view, each with the true box that it overlaps most."""

    photo: int
    features: Features
    regions: Regions
    proposed: bool
    targets: Regions
    overlaps: Array


@dataclass(frozen=True)
class Sampler:
    """Draws the rows of one photo. `searched` counts the views that share the background limit."""

    parts: Parts
    store: Store
    options: TrainingOptions
    searched: int
    seed: int

    def __call__(self, views: Views) -> list[Rows]:
        rng = np.random.default_rng([self.seed, views.number, 1])
        rows: list[Rows] = []
        for index, view in enumerate(views.searched):
            scan = Scan(view, f"{views.number}-{index}", self.parts, self.store)
            legible = box_areas(view.truth.boxes) >= (_SMALLEST_COPIED_LOGO**2 if index else 0)
            logos = view.truth[legible]
            rows += self._true_rows(views.number, scan, logos, logos)
            rows += self._proposed_rows(views.number, scan, legible, rng)
        for view in views.closeups:
            scan = Scan(view, "", self.parts, self.store)
            sides = box_sides(view.truth.boxes)
            strays = np.clip(rng.normal(0, self.options.jitter, sides.shape), -0.3, 0.3)
            jittered = Regions(view.truth.boxes + sides * strays).clipped(view.width, view.height)
            rows += self._true_rows(views.number, scan, jittered, view.truth)
        return rows

    def _true_rows(self, photo: int, scan: Scan, boxes: Regions, logos: Regions) -> Iterator[Rows]:
        if len(boxes):
            regions = Regions(boxes.boxes).clipped(scan.view.width, scan.view.height)
            overlaps = box_overlaps(regions.boxes, logos.boxes).diagonal()
            yield Rows(photo, scan.describe(regions), regions, False, logos, overlaps)

    def _proposed_rows(
        self, photo: int, scan: Scan, legible: Array, rng: np.random.Generator
    ) -> Iterator[Rows]:
        regions, truth, options = scan.regions, scan.view.truth, self.options
        table = box_overlaps(regions.boxes, truth.boxes)
        overlaps = table.max(axis=1, initial=0)
        nearest = table.argmax(axis=1) if len(truth) else np.zeros(len(regions), int)
        shows_logo = overlaps >= options.positive_overlap
        positives = [
            row
            for logo in np.flatnonzero(legible)
            for row in rng.permutation(np.flatnonzero(shows_logo & (nearest == logo)))[
                : options.positives
            ]
        ]
        background = np.flatnonzero(~shows_logo & (overlaps < options.negative_overlap))
        negatives = rng.permutation(background)[: -(-options.negatives // self.searched)]
        chosen = np.array([*positives, *negatives], int)
        if not len(chosen):
            return
        features = scan.features(chosen)
        row_bytes = sum(block[:1].nbytes for block in features.values())
        room = max(1, _BACKGROUND_BYTES // (self.searched * row_bytes))
        chosen = chosen[: len(positives) + room]

        boxes, labels = regions.boxes[chosen], np.full(len(chosen), BACKGROUND)
        if len(truth):
            near = truth[nearest[chosen]]
            boxes = np.where(overlaps[chosen, None] > 0, near.boxes, boxes)
            labels = np.where(shows_logo[chosen], near.labels, BACKGROUND)
        targets = Regions(boxes, labels=labels)
        features = features.rows(slice(len(chosen)))
        yield Rows(photo, features, regions[chosen], True, targets, overlaps[chosen])


def join_rows(rows: Sequence[Rows], parts: Parts, seed: int) -> Samples:
    targets = Regions.merge(part.targets for part in rows)
    if parts.classifier.needs_background and BACKGROUND not in targets.labels:
        raise LogocliError(
            "The photos show no background to tell the logos from. Add photos without logos "
            "with --negatives."
        )
    counts = [len(part.regions) for part in rows]
    return Samples(
        features=parts.for_classifier(Features.merge([part.features for part in rows])),
        regions=Regions.merge(part.regions for part in rows),
        labels=targets.labels,
        proposed=np.repeat([part.proposed for part in rows], counts),
        targets=targets.boxes,
        overlaps=np.concatenate([part.overlaps for part in rows], dtype=np.float32),
        photos=np.repeat([part.photo for part in rows], counts),
        brands=sorted(set(targets.labels.tolist()) - {BACKGROUND}),
        seed=seed,
        describer=parts,
    )
