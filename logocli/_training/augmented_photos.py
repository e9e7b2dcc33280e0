"""The augmentations of each training photo. Logos met later are smaller and less square-on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logocli._base import (
    Array,
    Example,
    Regions,
    box_areas,
    corners,
    map_boxes,
    map_points,
    random_homography,
    translation,
)
from logocli._training.options import TrainingOptions
from logocli._training.warp import Warp

_LONGEST_SCENE = 800
_LARGEST_CLOSEUP = 200
_CLOSEUP_MARGIN = 0.35


@dataclass(frozen=True, eq=False)
class AugmentedPhoto:
    """One photo and its augmentations. `number` is its place in the data set."""

    number: int
    original: Example
    scenes: list[Example]
    closeups: list[Example]

    @property
    def name(self) -> str:
        return self.original.name

    @property
    def searched(self) -> list[Example]:
        """The views that the proposer runs on."""
        return [self.original, *self.scenes]

    def in_fold(self, fold: int) -> "AugmentedPhoto":
        scenes, closeups = (
            [replace(x, fold=fold) for x in views] for views in (self.scenes, self.closeups)
        )
        return AugmentedPhoto(self.number, replace(self.original, fold=fold), scenes, closeups)


def plan_augmentations(
    examples: Sequence[Example], backdrops: Sequence[Example], options: TrainingOptions, seed: int
) -> list[AugmentedPhoto]:
    """Plan the copies of each photo that has a logo. No pixels are read."""
    photos = max(1, sum(len(example.truth) > 0 for example in examples))
    logos = max(1, sum(len(example.truth) for example in examples))
    scenes = min(options.scenes, options.most_scenes / photos)
    closeups = min(options.closeups, options.most_closeups / logos)
    planned = []
    for number, example in enumerate(examples):
        planner = _Planner(example, backdrops, options, np.random.default_rng([seed, number]))
        planned.append(
            AugmentedPhoto(number, example, planner.scenes(scenes), planner.closeups(closeups))
        )
    return planned


@dataclass(frozen=True)
class _Planner:
    example: Example
    backdrops: Sequence[Example]
    options: TrainingOptions
    rng: np.random.Generator

    def scenes(self, mean: float) -> list[Example]:
        return [self._scene() for _ in range(self._count(mean))] if self.example.truth else []

    def closeups(self, mean: float) -> list[Example]:
        logos = range(len(self.example.truth))
        return [self._closeup(logo) for logo in logos for _ in range(self._count(mean))]

    def _count(self, mean: float) -> int:
        return int(mean + self.rng.random())

    def _scene(self) -> Example:
        size = np.array([self.example.width, self.example.height])
        fit = min(1.0, _LONGEST_SCENE / size.max())
        scale = self._scale(float(np.sqrt(np.median(box_areas(self.example.truth.boxes)))), fit)
        matrix = self._matrix(size / 2, size.max() / 2, scale)
        outline = map_points(matrix, corners(*size))
        extent = np.ptp(outline, axis=0)
        canvas = np.maximum(extent, size * fit) if self.options.pad_scenes else extent
        offset = self.rng.random(2) * (canvas - extent) - outline.min(axis=0)
        padded = self.options.pad_scenes and self.backdrops
        backdrop = self.backdrops[self.rng.choice(len(self.backdrops))] if padded else None
        return self._view(translation(offset) @ matrix, scale, canvas, self.example.truth, backdrop)

    def _closeup(self, index: int) -> Example:
        logo = self.example.truth[index]
        box, side = logo.boxes[0], float(np.sqrt(box_areas(logo.boxes)[0]))
        scale = self._scale(side, min(1.0, _LARGEST_CLOSEUP / side))
        matrix = self._matrix((box[:2] + box[2:]) / 2, float((box[2:] - box[:2]).max()), scale)
        low, high = map_boxes(matrix, logo.boxes).reshape(2, 2)
        margin = (high - low) * _CLOSEUP_MARGIN
        return self._view(translation(margin - low) @ matrix, scale, high - low + 2 * margin, logo)

    def _scale(self, side: float, largest: float) -> float:
        smallest = min(largest, self.options.smallest_logo / side)
        return float(smallest * (largest / smallest) ** self.rng.random())

    def _matrix(self, centre: Array, reach: float, scale: float) -> Array:
        options = self.options
        change = random_homography(self.rng, reach, options.turn, options.skew, options.mirror)
        return np.diag([scale, scale, 1]) @ change @ translation(-centre)

    def _view(
        self,
        matrix: Array,
        scale: float,
        extent: Array,
        logos: Regions,
        backdrop: Example | None = None,
    ) -> Example:
        width, height = (max(8, int(np.ceil(side))) for side in extent)
        truth = Regions(map_boxes(matrix, logos.boxes), labels=logos.labels).clipped(width, height)
        seed = int(self.rng.integers(2**32))
        warp = Warp(self.example, matrix, scale, (width, height), backdrop, seed)
        return Example(self.example.name, width, height, truth, warp, source=self.example.source)
