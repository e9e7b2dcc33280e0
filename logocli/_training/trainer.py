"""Fitting models on any subset of a data set, sharing the work that the subsets have in common."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from logocli._base.errors import LogocliError
from logocli._base.example import Example
from logocli._base.names import UNKNOWN, are_unknown
from logocli._base.regions import Regions
from logocli._batch.pool import Pool
from logocli._pipeline.model import Findings, Model
from logocli._plugins.parts import Parts
from logocli._plugins.training_data import TrainingSet
from logocli._training.calibration import calibrate
from logocli._training.recipe import Recipe
from logocli._training.sampling import Rows, Sampler, join_rows
from logocli._training.scan import Scan, Store, is_fixed
from logocli._training.splits import assign_folds, group_copies
from logocli._training.views import Views, make_views

_QUARTERS = 4


class Trainer:
    """Photos are referred to by number: first the examples, then the negatives."""

    def __init__(
        self,
        recipe: Recipe,
        examples: Sequence[Example],
        negatives: Sequence[Example],
        pool: Pool,
        store: Store,
        seed: int,
    ) -> None:
        self._recipe, self._pool, self._store, self._seed = recipe, pool, store, seed
        self.examples = [_learnable(example) for example in (*examples, *negatives)]
        if not any(len(example.truth) for example in self.examples):
            raise LogocliError("The labels hold no logo to learn from. Label some first.")
        for part in recipe.template:
            part.prepare()
        self.groups = group_copies(self.examples, pool.map)
        self._views = make_views(self.examples, negatives, recipe.training, seed)
        self._rows: dict[int, list[Rows]] = {}

    def train(self, numbers: Sequence[int]) -> Model:
        """Fit on these photos, with scores and thresholds set by trial fits on part of them."""
        options, classifier = self._recipe.training, self._recipe.template.classifier
        views = [self._views[number] for number in numbers]
        rng = np.random.default_rng(self._seed)
        originals = [photo.original for photo in views]
        quarters = assign_folds(originals, self.groups[list(numbers)], _QUARTERS, rng)
        outcomes = []
        for quarter in range(options.held_back):
            held = [photo for photo, own in zip(views, quarters, strict=True) if own == quarter]
            rest = [photo for photo, own in zip(views, quarters, strict=True) if own != quarter]
            judging = [photo for photo in held if classifier.is_judged_by(photo.original)]
            outcomes += self._trial(rest, judging)

        model = self._fit(views)
        calibrated = calibrate(outcomes, options.precision, classifier.gives_log_odds)
        if calibrated:
            curve, threshold = calibrated
            model = replace(model, calibration=curve, default_threshold=threshold)
        logos = sum(len(example.truth) for example in originals)
        trusted = options.precision is None and classifier.checks_itself(logos / len(model.brands))
        record = {
            "photos": len(views),
            "logos": logos,
            "calibrated": calibrated is not None or trusted,
            "seed": self._seed,
            "options": options.model_dump(mode="json"),
        }
        return replace(model.with_threshold(model.default_threshold), training=record)

    def test(self, model: Model, numbers: Sequence[int]) -> list[Findings]:
        """Return what a model finds in these photos."""
        originals = [replace(self._views[number], scenes=[], closeups=[]) for number in numbers]
        ranked = self._pool.map(partial(_rank, model, self._store), originals, "Testing")
        return [model.decide(regions) for (regions,) in ranked]

    def _trial(self, rest: list[Views], held: list[Views]) -> list[tuple[Regions, Regions]]:
        """Return the truth and the ranked regions of each held-back view."""
        known = set(_brands(rest))
        held = [replace(photo, closeups=[]) for photo in held if known.issuperset(_brands([photo]))]
        if not _brands(held):
            return []
        ranked = self._pool.map(partial(_rank, self._fit(rest), self._store), held, "Calibrating")
        return [
            (view.truth, regions)
            for photo, found in zip(held, ranked, strict=True)
            for view, regions in zip(photo.searched, found, strict=True)
        ]

    def _fit(self, views: Sequence[Views]) -> Model:
        recipe, brands = self._recipe, _brands(views)
        if not brands:
            raise LogocliError("A fold has no logo to learn from. Label more photos.")
        parts = recipe.fresh_parts()
        data = TrainingSet(
            examples=[photo.original for photo in views],
            scenes=[view for photo in views for view in photo.scenes],
            closeups=[view for photo in views for view in photo.closeups],
            brands=brands,
            seed=self._seed,
            map=self._pool.map,
        )
        for stage in (*parts.proposers, *parts.features):
            stage.fit(data)
        parts.classifier.fit(join_rows(self._sample(parts, views), parts, self._seed))
        reported = [*brands, UNKNOWN] if recipe.training.unknown else brands
        thresholds = dict.fromkeys(reported, 0.5)
        return Model(recipe.method, parts, thresholds, suppression=recipe.suppression)

    def _sample(self, parts: Parts, views: Sequence[Views]) -> list[Rows]:
        rows = self._rows if is_fixed(parts) else {}
        missing = [photo for photo in views if photo.number not in rows]
        searched = sum(len(photo.searched) for photo in self._views)
        sampler = Sampler(parts, self._store, self._recipe.training, searched, self._seed)
        if missing:
            drawn = self._pool.map(sampler, missing, "Describing regions")
            rows.update(zip((photo.number for photo in missing), drawn, strict=True))
        return [part for photo in views for part in rows[photo.number]]


@contextmanager
def open_trainer(
    recipe: Recipe,
    examples: Sequence[Example],
    negatives: Sequence[Example],
    pool: Pool,
    seed: int,
    many_fits: bool = False,
) -> Iterator[Trainer]:
    """Yield a trainer with a temporary store. For `many_fits` it keeps every feature there."""
    with tempfile.TemporaryDirectory(prefix="logocli-") as folder, pool:
        yield Trainer(recipe, examples, negatives, pool, Store(Path(folder), many_fits), seed)


def _learnable(example: Example) -> Example:
    """Drop boxes labelled `unknown`: like background, they are none of the brands."""
    truth = example.truth.clipped(example.width, example.height)
    return replace(example, truth=truth[~are_unknown(truth.labels)])


def _brands(views: Sequence[Views]) -> list[str]:
    return sorted({label for photo in views for label in photo.original.truth.labels.tolist()})


def _rank(model: Model, store: Store, views: Views) -> list[Regions]:
    scans = (
        Scan(view, f"{views.number}-{index}", model.parts, store)
        for index, view in enumerate(views.searched)
    )
    return [model.rank(scan.extraction()) for scan in scans]
