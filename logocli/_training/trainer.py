"""Fitting models on any subset of a data set, sharing the work that the subsets have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logocli._base.boxes import at_one_place
from logocli._base.errors import LogocliError
from logocli._base.example import Example
from logocli._base.names import BACKGROUND, UNKNOWN, are_unknown, brand_key
from logocli._base.nms import nms
from logocli._base.regions import Regions
from logocli._batch.pool import Pool
from logocli._pipeline.brand_names import brands_by_key
from logocli._pipeline.model import Findings, Model
from logocli._plugins.parts import Parts
from logocli._plugins.training_data import FOLDS, Samples, TrainingSet
from logocli._store.database import Store
from logocli._store.extractor import Extractor
from logocli._store.picture import Picture
from logocli._training.assessment import Assessment, Outcome, Unboxed, assess_brands, recall
from logocli._training.calibration import calibrate
from logocli._training.recipe import Recipe
from logocli._training.sampling import Sampled, Sampler, join_rows
from logocli._training.splits import survey
from logocli._training.views import Views, make_views

_FAIR_TEST = 5  # Fewer logos held back than this say too little to fail a model by.
_OWN_PHOTOS_TESTED = 12


@dataclass(frozen=True)
class _Groundwork:
    """Fitted proposers and features, and by photo, the rows that a classifier is to learn from."""

    parts: Parts
    sampled: dict[int, Sampled]
    unboxed: dict[int, Regions]


class Trainer:
    """Photos are referred to by number: first the examples, then the negatives.

    For `many_fits`, every region is described at once, since each photo will be tested too.
    """

    def __init__(
        self,
        recipe: Recipe,
        examples: Sequence[Example],
        negatives: Sequence[Example],
        pool: Pool,
        store: Store,
        seed: int,
        many_fits: bool = False,
    ) -> None:
        self._recipe, self._pool, self._store, self._seed = recipe, pool, store, seed
        self._many_fits = many_fits
        self.examples = [_learnable(one, recipe.start) for one in (*examples, *negatives)]
        if not any(len(example.truth) for example in self.examples):
            raise LogocliError("The labels hold no logo to learn from. Label some first.")
        for part in recipe.start.parts:
            part.prepare()
        self.splitter = survey(self.examples, pool.map)
        self._views = make_views(self.examples, negatives, recipe.training, seed)
        self._fixed_rows: dict[int, Sampled] = {}

    def train(self, numbers: Sequence[int]) -> tuple[Model, Assessment]:
        """Fit on these photos, with scores and thresholds set by trial fits on part of them."""
        options, classifier = self._recipe.training, self._recipe.start.parts.classifier
        folds = self.splitter.deal(numbers, FOLDS, np.random.default_rng(self._seed)).tolist()
        views = [self._views[n].in_fold(fold) for n, fold in zip(numbers, folds, strict=True)]
        ground = self._groundwork(views)
        calibrates = options.precision is not None or not classifier.calibrates_itself
        tested = []
        for fold in range(options.held_back if calibrates or not self._many_fits else 0):
            tested += self._trial(ground, views, fold)

        model, brands = self._fit(ground, views), _brands(views)
        ranked = [(view.truth, found) for _, _, view, found in tested]
        calibrated = calibrates and calibrate(ranked, options.precision, classifier.gives_log_odds)
        if calibrated:
            curve, threshold = calibrated
            thresholds = {**model.thresholds, **dict.fromkeys(self._reported(views), threshold)}
            model = replace(
                model, calibration=curve, default_threshold=threshold, thresholds=thresholds
            )
        outcomes = [
            Outcome(view.truth, ground.unboxed[number], model.decide(found).detections)
            for number, index, view, found in tested
            if not index
        ]
        if not self._many_fits:
            self._check(model, outcomes, views)

        logos = sum(len(photo.original.truth) for photo in views)
        seen = {ground.sampled[photo.number].digest[:16] for photo in views}
        record = {
            "photos": len(views),
            "logos": logos,
            "calibrated": bool(calibrated) or (not calibrates and logos >= 3 * len(brands)),
            "seed": self._seed,
            "options": options.model_dump(mode="json"),
            "digests": sorted({*seen, *self._recipe.start.training.get("digests", ())}),
        }
        labelled = ((x.original.truth, ground.sampled[x.number].best_overlaps) for x in views)
        unboxed = [
            Unboxed(self.examples[number].name, brand, tuple(map(round, box)))
            for number, own in ground.unboxed.items()
            for brand, box in zip(own.labels.tolist(), own.boxes.tolist(), strict=True)
        ]
        assessment = Assessment(
            assess_brands(labelled, outcomes), unboxed, self.splitter.is_one_shot
        )
        return replace(model, training=record), assessment

    def test(self, model: Model, numbers: Sequence[int]) -> list[Findings]:
        """Return what a model finds in these photos."""
        originals = [replace(self._views[number], scenes=[]) for number in numbers]
        return [model.decide(regions) for (regions,) in self._rank(model, originals, "Testing")]

    def _check(self, model: Model, outcomes: Sequence[Outcome], views: Sequence[Views]) -> None:
        """Refuse a model that finds next to nothing."""
        where = "in photos that it had not learned from"
        if sum(len(one.truth) for one in outcomes) < _FAIR_TEST:
            own = [photo for photo in views if len(photo.original.truth)][:_OWN_PHOTOS_TESTED]
            found = zip(own, self.test(model, [photo.number for photo in own]), strict=True)
            outcomes = [Outcome(x.original.truth, Regions.empty(), y.detections) for x, y in found]
            where = "even in the photos that it learned from"
        if (share := recall(outcomes)) < self._recipe.training.least_recall:
            raise LogocliError(
                f"The model finds {share:.0%} of the labelled logos {where}, so it is not written. "
                "Check that the boxes lie on the logos, and label more photos of each brand. To "
                "keep it anyway, add --set training.least_recall=0."
            )

    def _trial(
        self, ground: _Groundwork, views: Sequence[Views], fold: int
    ) -> list[tuple[int, int, Example, Regions]]:
        """Return each held-back view's photo, its index there, itself and its ranked regions."""
        is_fair = ground.parts.classifier.is_judged_by
        rest = [photo for photo in views if photo.original.fold != fold]
        known = _brands(rest)
        held = [x for x in views if x.original.fold == fold and is_fair(x.original)]
        if set(known).isdisjoint(_brands(held)):
            return []
        parts = ground.parts.without_fold(fold)
        model = self._fit(replace(ground, parts=parts) if parts else self._groundwork(rest), rest)
        return [
            (
                photo.number,
                index,
                replace(x, truth=x.truth[np.isin(x.truth.labels, known)]),
                regions,
            )
            for photo, found in zip(held, self._rank(model, held, "Checking"), strict=True)
            for index, (x, regions) in enumerate(zip(photo.searched, found, strict=True))
        ]

    def _groundwork(self, views: Sequence[Views]) -> _Groundwork:
        if not (brands := _brands(views)):
            raise LogocliError("A fold has no logo to learn from. Label more photos.")
        parts = self._recipe.fresh_parts()
        data = TrainingSet(
            examples=[photo.original for photo in views],
            scenes=[view for photo in views for view in photo.scenes],
            closeups=[view for photo in views for view in photo.closeups],
            brands=brands,
            seed=self._seed,
            map=self._pool.map,
        )
        for stage in parts.stages:
            stage.fit(data)
        sampled = self._sample(parts, views)
        labels = parts.classifier.find_unboxed(self._samples(parts, sampled, views))
        unboxed = {photo.number: Regions.empty() for photo in views}
        for number, own in sampled.items() if (labels != BACKGROUND).any() else ():
            ends = np.cumsum([len(rows.regions) for rows in own.rows], dtype=int)
            *shown, labels = np.split(labels, ends)
            pairs = list(zip(own.rows, shown, strict=True))
            sampled[number] = replace(own, rows=[x.only(y == BACKGROUND) for x, y in pairs])
            found = (Regions(x.regions.boxes, x.regions.scores, y) for x, y in pairs if not x.view)
            unboxed[number] = _distinct(Regions.merge(found))
        return _Groundwork(parts, sampled, unboxed)

    def _sample(self, parts: Parts, views: Sequence[Views]) -> dict[int, Sampled]:
        known = {} if any(stage.learns for stage in parts.stages) else self._fixed_rows
        if missing := [photo for photo in views if photo.number not in known]:
            unseen = (parts.without_fold(fold) or parts for fold in range(FOLDS))
            extractors = dict(enumerate(Extractor(own) for own in unseen))
            searched = sum(len(photo.searched) for photo in self._views)
            sampler = Sampler(
                extractors,
                self._store,
                self._recipe.training,
                searched,
                self._seed,
                self._many_fits,
            )
            drawn = self._pool.map(sampler, missing, "Describing regions")
            known.update(zip((photo.number for photo in missing), drawn, strict=True))
        return {photo.number: known[photo.number] for photo in views}

    def _samples(
        self, parts: Parts, sampled: dict[int, Sampled], views: Sequence[Views]
    ) -> Samples:
        rows = [part for photo in views for part in sampled[photo.number].rows]
        return join_rows(rows, {x.number: x.original.fold for x in views}, parts, self._seed)

    def _fit(self, ground: _Groundwork, views: Sequence[Views]) -> Model:
        start = self._recipe.start
        parts = replace(ground.parts, classifier=start.parts.classifier.copy())
        parts.classifier.fit(self._samples(parts, ground.sampled, views))
        new = [brand for brand in self._reported(views) if brand not in start.thresholds]
        thresholds = {**start.thresholds, **dict.fromkeys(new, start.default_threshold)}
        return replace(start, parts=parts, thresholds=thresholds)

    def _reported(self, views: Sequence[Views]) -> list[str]:
        return [*_brands(views), *[UNKNOWN] * self._recipe.training.unknown]

    def _rank(self, model: Model, views: Sequence[Views], label: str) -> list[list[Regions]]:
        task = partial(_ranked_views, model, Extractor(model.parts), self._store)
        return list(self._pool.map(task, [replace(photo, closeups=[]) for photo in views], label))


def _learnable(example: Example, start: Model) -> Example:
    """Spell the brands as the model does. Like background, `unknown` is none of them."""
    truth = example.truth.clipped(example.width, example.height)
    truth, known = truth[~are_unknown(truth.labels)], brands_by_key(start.brands, start.other_names)
    labels = [known.get(brand_key(label), label) for label in truth.labels.tolist()]
    return replace(example, truth=Regions(truth.boxes, truth.scores, labels))


def _brands(views: Sequence[Views]) -> list[str]:
    return sorted({label for photo in views for label in photo.original.truth.labels.tolist()})


def _distinct(regions: Regions) -> Regions:
    ranked = regions[regions.labels != BACKGROUND].best_first()
    return ranked[nms(ranked.boxes, at_one_place(ranked.boxes, ranked.boxes).__getitem__)]


def _ranked_views(model: Model, extractor: Extractor, store: Store, views: Views) -> list[Regions]:
    return [
        model.rank(extractor(Picture(view.load, store, view.source))) for view in views.searched
    ]
