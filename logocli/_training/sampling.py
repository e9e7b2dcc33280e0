"""Choosing and describing the regions that a classifier learns from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from logocli._base.arrays import Array
from logocli._base.boxes import box_areas, box_overlaps, box_sides
from logocli._base.errors import LogocliError
from logocli._base.example import Example
from logocli._base.features import Features
from logocli._base.names import BACKGROUND
from logocli._base.regions import Regions
from logocli._plugins.parts import Parts
from logocli._plugins.training_data import Samples
from logocli._store.database import Store
from logocli._store.extractor import Extractor
from logocli._store.picture import Picture
from logocli._training.options import TrainingOptions
from logocli._training.views import Views

_SMALLEST_COPIED_LOGO = 12
_BACKGROUND_BYTES = 1 << 30
"""Long features get fewer background regions, so that memory stays bounded."""


@dataclass(frozen=True)
class Rows:
    """Described regions of one view, each with the true box that it overlaps most.

    Attributes:
        view: 0 for the photo itself, and then one number for each altered copy.
    """

    photo: int
    view: int
    features: Features
    regions: Regions
    proposed: bool
    targets: Regions
    overlaps: Array

    def only(self, kept: Array) -> "Rows":
        features, regions, targets = (
            self.features.rows(kept),
            self.regions[kept],
            self.targets[kept],
        )
        return replace(
            self, features=features, regions=regions, targets=targets, overlaps=self.overlaps[kept]
        )


@dataclass(frozen=True)
class Sampled:
    """One photo's rows, its `Photo.digest`, and how well each of its true boxes is proposed."""

    rows: list[Rows]
    digest: str
    best_overlaps: Array


@dataclass(frozen=True)
class Sampler:
    """Draws the rows of one photo.

    Attributes:
        extractors: One for the photos of each fold.
        searched: The number of views that share the limit on background.
        describes_all: Whether later fits will ask for the regions that this one does not.
    """

    extractors: Mapping[int, Extractor]
    store: Store
    options: TrainingOptions
    searched: int
    seed: int
    describes_all: bool = False

    def __call__(self, views: Views) -> Sampled:
        rng = np.random.default_rng([self.seed, views.number, 1])
        extractor, rows = self.extractors[views.original.fold], list[Rows]()
        for index, view in enumerate([*views.searched, *views.closeups]):
            scan = _Scan(
                views.number, index, view, Picture(view.load, self.store, view.source), extractor
            )
            if index >= len(views.searched):
                sides = box_sides(view.truth.boxes)
                strays = np.clip(rng.normal(0, self.options.jitter, sides.shape), -0.3, 0.3)
                rows += _true_rows(scan, view.truth.boxes + sides * strays, view.truth)
                continue
            legible = box_areas(view.truth.boxes) >= (_SMALLEST_COPIED_LOGO**2 if index else 0)
            regions = Regions.merge(extractor.propose(scan.picture))
            rows += _true_rows(scan, view.truth.boxes[legible], view.truth[legible])
            rows += self._proposed_rows(scan, regions, legible, rng)
            if not index:
                digest = scan.picture.content.digest.hex()
                best = box_overlaps(view.truth.boxes, regions.boxes).max(axis=1, initial=0)
        return Sampled(rows, digest, best)

    def _proposed_rows(
        self, scan: "_Scan", regions: Regions, legible: Array, rng: np.random.Generator
    ) -> Iterator[Rows]:
        truth, options = scan.view.truth, self.options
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
        if self.describes_all or 2 * len(chosen) >= len(regions):
            features = scan.extractor(scan.picture).features.rows(chosen)
        else:
            features = scan.extractor.describe(scan.picture, regions[chosen])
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
        yield Rows(
            scan.photo, scan.index, features, regions[chosen], True, targets, overlaps[chosen]
        )


@dataclass(frozen=True)
class _Scan:
    photo: int
    index: int
    view: Example
    picture: Picture
    extractor: Extractor


def _true_rows(scan: _Scan, boxes: Array, logos: Regions) -> Iterator[Rows]:
    if len(regions := Regions(boxes).clipped(scan.view.width, scan.view.height)):
        overlaps = box_overlaps(regions.boxes, logos.boxes).diagonal()
        features = scan.extractor.describe(scan.picture, regions)
        yield Rows(scan.photo, scan.index, features, regions, False, logos, overlaps)


def join_rows(rows: Sequence[Rows], folds: Mapping[int, int], parts: Parts, seed: int) -> Samples:
    """`folds` has the fold of each photo."""
    targets = Regions.merge(part.targets for part in rows)
    if parts.classifier.needs_background and BACKGROUND not in targets.labels:
        raise LogocliError(
            "The photos show no background to tell the logos from. Add photos without logos "
            "with --negatives."
        )
    counts = [len(part.regions) for part in rows]
    views: dict[tuple[int, int], int] = {}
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
        folds=np.repeat([folds[part.photo] for part in rows], counts),
        views=np.repeat([views.setdefault((x.photo, x.view), len(views)) for x in rows], counts),
    )
