"""The steps of training, and the usual way to put them together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from logocli._base import (
    BACKGROUND,
    UNKNOWN,
    Example,
    LogocliError,
    Regions,
    are_unknown,
    brand_key,
)
from logocli._batch.pool import Pool
from logocli._pipeline.brand_names import brands_by_key
from logocli._pipeline.describer import CachedDescriber
from logocli._pipeline.extraction import extract
from logocli._pipeline.model import Findings, Model
from logocli._plugins import FOLDS, Parts, Samples, TrainingSet
from logocli._store.store import Store
from logocli._training.assessment import Assessment, Outcome, Unboxed, assess_brands, recall
from logocli._training.augmented_photos import AugmentedPhoto, plan_augmentations
from logocli._training.calibration import calibrate
from logocli._training.recipe import Recipe
from logocli._training.sample_table import SampleTable
from logocli._training.sampling import SampledPhoto, Sampler
from logocli._training.splits import survey

Photos = Sequence[AugmentedPhoto]

_FAIR_TEST = 5  # Fewer logos held back than this say too little to fail a model by.
_TRAINING_PHOTOS_TESTED = 12


class Prediction(NamedTuple):
    """What `Model.rank` gave for a view of a held-back photo. View 0 is the photo itself."""

    photo: int
    view: int
    truth: Regions
    ranked: Regions


class Trainer:
    """Fits models on any subset of a data set, sharing the work that the subsets have in common.

    Photos are numbered: first the examples, then the negatives. The methods from `fit_stages` to
    `assess` are the steps from which a `Method` may build its own way to train.

    Attributes:
        options: Those of the `training` section.
        is_cross_validating: Many models will be fitted and tested, and no assessment is shown.
    """

    def __init__(
        self,
        recipe: Recipe,
        examples: Sequence[Example],
        negatives: Sequence[Example],
        pool: Pool,
        store: Store,
        seed: int,
        is_cross_validating: bool = False,
    ) -> None:
        self._recipe, self._pool, self._store, self._seed = recipe, pool, store, seed
        self.options = recipe.training
        self.is_cross_validating = is_cross_validating
        self.examples = [_learnable(example, recipe.start) for example in (*examples, *negatives)]
        if not any(len(example.truth) for example in self.examples):
            raise LogocliError("The labels hold no logo to learn from. Label some first.")
        recipe.start.prepare()
        self.splitter = survey(self.examples, pool.map)
        self._photos = plan_augmentations(self.examples, negatives, self.options, seed)
        self._fixed_rows: dict[int, SampledPhoto] = {}

    def train(self, numbers: Sequence[int]) -> tuple[Model, Assessment]:
        """Divide these photos into folds, and train on them in the method's way."""
        folds = self.splitter.deal(numbers, FOLDS, np.random.default_rng(self._seed)).tolist()
        photos = [self._photos[n].in_fold(fold) for n, fold in zip(numbers, folds, strict=True)]
        return (self._recipe.train or train_with_validation)(self, photos)

    def test(self, model: Model, numbers: Sequence[int]) -> list[Findings]:
        """Return what a model finds in these photos."""
        originals = [replace(self._photos[number], scenes=[]) for number in numbers]
        return [model.decide(ranked) for (ranked,) in self._rank(model, originals, "Testing")]

    def fit_stages(self, photos: Photos) -> Parts:
        """Return new parts, whose proposers and features are fitted on these photos."""
        if not (brands := _brands(photos)):
            raise LogocliError("A fold has no logo to learn from. Label more photos.")
        parts = self._recipe.fresh_parts()
        data = TrainingSet(
            examples=[photo.original for photo in photos],
            scenes=[view for photo in photos for view in photo.scenes],
            closeups=[view for photo in photos for view in photo.closeups],
            brands=brands,
            seed=self._seed,
            map=self._pool.map,
        )
        for stage in parts.stages:
            stage.fit(data)
        return parts

    def sample(self, parts: Parts, photos: Photos, by_fold: Sequence[Parts] = ()) -> SampleTable:
        """Propose, choose and describe the regions that a classifier is to learn from.

        `by_fold` has, for each fold, other parts to do so in its photos.
        """
        known = {} if any(stage.learns for stage in parts.stages) else self._fixed_rows
        if missing := [photo for photo in photos if photo.number not in known]:
            sampler = Sampler(
                by_fold or [parts] * FOLDS,
                self._store,
                self.options,
                searched=sum(len(photo.searched) for photo in self._photos),
                seed=self._seed,
                describes_all=self.is_cross_validating,
            )
            drawn = self._pool.map(sampler, missing, "Describing regions")
            known.update(zip((photo.number for photo in missing), drawn, strict=True))
        table = SampleTable(known, CachedDescriber(parts, self._store), self._seed)
        return table.without_unboxed(photos)

    def require_background(self, samples: Samples) -> Samples:
        """Return the samples, or refuse them if they show nothing but logos."""
        if BACKGROUND not in samples.labels:
            raise LogocliError(
                "The photos show no background to tell the logos from. Add photos without logos "
                "with --negatives."
            )
        return samples

    def fit_classifier(self, parts: Parts, samples: Samples) -> Model:
        """Return a model of these proposers and features, and a newly fitted classifier."""
        start = self._recipe.start
        parts = replace(parts, classifier=start.parts.classifier.copy())
        parts.classifier.fit(samples)
        new = [brand for brand in self._reported(samples.brands) if brand not in start.thresholds]
        thresholds = {**start.thresholds, **dict.fromkeys(new, start.default_threshold)}
        return replace(start, parts=parts, thresholds=thresholds, training={})

    def splits(self, photos: Photos, testable: Photos) -> Iterator[tuple[int, Photos, Photos]]:
        """Yield each fold to hold back, the other folds' photos, and its own `testable` ones."""
        for fold in range(self.options.held_back):
            rest = [photo for photo in photos if photo.original.fold != fold]
            held_back = [photo for photo in testable if photo.original.fold == fold]
            if not set(_brands(rest)).isdisjoint(_brands(held_back)):
                yield fold, rest, held_back

    def predict(self, model: Model, held_back: Photos, learned: Photos) -> list[Prediction]:
        """Run a model on held-back photos. Only the brands that it has `learned` count as truth."""
        brands, ranked = _brands(learned), self._rank(model, held_back, "Checking")
        return [
            Prediction(photo.number, index, view.truth[np.isin(view.truth.labels, brands)], regions)
            for photo, by_view in zip(held_back, ranked, strict=True)
            for index, (view, regions) in enumerate(zip(photo.searched, by_view, strict=True))
        ]

    def calibrate(self, model: Model, photos: Photos, predictions: Sequence[Prediction]) -> Model:
        """Fit the curve from scores to probabilities, and the threshold, if enough were hits."""
        outcomes = [(prediction.truth, prediction.ranked) for prediction in predictions]
        fitted = calibrate(outcomes, self.options.precision, model.parts.classifier.gives_log_odds)
        if not fitted:
            return model
        curve, threshold = fitted
        thresholds = dict.fromkeys(self._reported(_brands(photos)), threshold)
        return replace(
            model,
            calibration=curve,
            default_threshold=threshold,
            thresholds={**model.thresholds, **thresholds},
            training={"calibrated": True},
        )

    def assess(
        self, model: Model, photos: Photos, table: SampleTable, predictions: Sequence[Prediction]
    ) -> tuple[Model, Assessment]:
        """Refuse a model that finds next to nothing. Else record its training, and its figures."""
        outcomes = [
            Outcome(truth, table.photos[number].unboxed, model.decide(ranked).detections)
            for number, view, truth, ranked in predictions
            if not view
        ]
        if not self.is_cross_validating:
            self._check_recall(model, outcomes, photos)
        pairs = [(photo.original, table.photos[photo.number]) for photo in photos]
        digests = {sampled.digest[:16] for _, sampled in pairs}
        record = {
            "photos": len(photos),
            "logos": sum(len(example.truth) for example, _ in pairs),
            "calibrated": model.training.get("calibrated", False),
            "seed": self._seed,
            "options": self.options.model_dump(mode="json"),
            "digests": sorted({*digests, *self._recipe.start.training.get("digests", ())}),
        }
        labelled = ((example.truth, sampled.best_overlaps) for example, sampled in pairs)
        unboxed = [
            Unboxed(example.name, str(brand), tuple(map(round, box.tolist())))
            for example, sampled in pairs
            for brand, box in zip(sampled.unboxed.labels, sampled.unboxed.boxes, strict=True)
        ]
        brands = assess_brands(labelled, outcomes)
        return replace(model, training=record), Assessment(
            brands, unboxed, self.splitter.is_one_shot
        )

    def _check_recall(self, model: Model, outcomes: Sequence[Outcome], photos: Photos) -> None:
        where = "in photos that it had not learned from"
        if sum(len(outcome.truth) for outcome in outcomes) < _FAIR_TEST:
            tested = [p for p in photos if len(p.original.truth)][:_TRAINING_PHOTOS_TESTED]
            findings = self.test(model, [photo.number for photo in tested])
            outcomes = [
                Outcome(photo.original.truth, Regions.empty(), found.detections)
                for photo, found in zip(tested, findings, strict=True)
            ]
            where = "even in the photos that it learned from"
        if (share := recall(outcomes)) < self.options.least_recall:
            raise LogocliError(
                f"The model finds {share:.0%} of the labelled logos {where}, so it is not written. "
                "Check that the boxes lie on the logos, and label more photos of each brand. To "
                "keep it anyway, add --set training.least_recall=0."
            )

    def _reported(self, brands: Sequence[str]) -> Sequence[str]:
        return [*brands, UNKNOWN] if self.options.unknown else brands

    def _rank(self, model: Model, photos: Photos, label: str) -> list[list[Regions]]:
        task = partial(_rank_views, model, self._store)
        return list(self._pool.map(task, [replace(photo, closeups=[]) for photo in photos], label))


def train_with_validation(trainer: Trainer, photos: Photos) -> tuple[Model, Assessment]:
    """Fit on all the photos. Trial models, which each leave out a fold, set the calibration."""

    def fit(parts: Parts, table: SampleTable, learned: Photos) -> Model:
        return trainer.fit_classifier(parts, trainer.require_background(table.samples(learned)))

    parts = trainer.fit_stages(photos)
    table = trainer.sample(parts, photos)
    predictions = []
    for _, rest, held_back in trainer.splits(photos, photos):
        trial_parts, trial_table = parts, table
        if any(stage.learns for stage in parts.stages):
            trial_parts = trainer.fit_stages(rest)
            trial_table = trainer.sample(trial_parts, rest)
        predictions += trainer.predict(fit(trial_parts, trial_table, rest), held_back, rest)
    model = trainer.calibrate(fit(parts, table, photos), photos, predictions)
    return trainer.assess(model, photos, table, predictions)


def _learnable(example: Example, start: Model) -> Example:
    """Spell the brands as the model does. Like background, `unknown` is none of them."""
    truth = example.truth.clipped(example.width, example.height)
    truth = truth[~are_unknown(truth.labels)]
    known = brands_by_key(start.brands, start.other_names)
    labels = [known.get(brand_key(label), label) for label in truth.labels.tolist()]
    return replace(example, truth=Regions(truth.boxes, truth.scores, labels))


def _brands(photos: Photos) -> list[str]:
    return sorted({label for photo in photos for label in photo.original.truth.labels.tolist()})


def _rank_views(model: Model, store: Store, photo: AugmentedPhoto) -> list[Regions]:
    views = (store.open_photo(view.load, view.source) for view in photo.searched)
    return [model.rank(*extract(model.parts, [view], cache=store)) for view in views]
