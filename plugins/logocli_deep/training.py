"""The method's way to train: by cross-fitting, so that no proposer is fitted again for a trial."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, Self, runtime_checkable

from logocli import FOLDS, Example, Model, Parts, box_areas
from logocli_deep.scoring.classifier import EvidenceClassifier

if TYPE_CHECKING:  # Every command imports this module, and these would bring in scikit-learn.
    from logocli import Assessment, AugmentedPhoto, SampleTable, Trainer


@runtime_checkable
class CrossFitted(Protocol):
    """A stage whose `fit` also learns, for each fold, from all the other folds."""

    def without_fold(self, fold: int) -> Self:
        """Return it as if `fit` had not seen the photos of this `Example.fold`."""


def train(trainer: "Trainer", photos: Sequence["AugmentedPhoto"]) -> tuple[Model, "Assessment"]:
    """Search each photo with proposers that have not seen it, and fit the classifier on that.

    The classifier thus learns from regions like those of new photos. The evidence classifier fits
    its logits on predictions across folds, so the trials only measure it, unless a precision is
    asked for. It also knows logos in general, and needs no background.
    """
    parts, by_fold, table = cross_fit(trainer, photos)
    is_evidence = isinstance(parts.classifier, EvidenceClassifier)
    calibrates = not is_evidence or trainer.options.precision is not None

    def fit(
        stages: Parts, rows: "SampleTable", training_photos: Sequence["AugmentedPhoto"]
    ) -> Model:
        samples = rows.samples(training_photos)
        checked = samples if is_evidence else trainer.require_background(samples)
        return trainer.fit_classifier(stages, checked)

    # Nearly any box is right in a crop, so crops would only flatter the scores.
    testable = [photo for photo in photos if not (is_evidence and _is_crop(photo.original))]
    needs_trials = calibrates or not trainer.is_cross_validating
    predictions = []
    for fold, training_photos, validation_photos in (
        trainer.splits(photos, testable) if needs_trials else ()
    ):
        trial_parts = by_fold[fold] or trainer.fit_stages(training_photos)
        trial_table = table if by_fold[fold] else trainer.sample(trial_parts, training_photos)
        predictions += trainer.predict(
            fit(trial_parts, trial_table, training_photos), validation_photos, training_photos
        )

    model = fit(parts, table, photos)
    if calibrates:
        model = trainer.calibrate(model, photos, predictions)
    else:
        labels = [label for photo in photos for label in photo.original.truth.labels]
        model = replace(model, training={"calibrated": len(labels) >= 3 * len(set(labels))})
    return trainer.assess(model, photos, table, predictions)


def cross_fit(
    trainer: "Trainer", photos: Sequence["AugmentedPhoto"]
) -> tuple[Parts, list[Parts | None], "SampleTable"]:
    """Return the fitted stages, them without each fold, and the rows that the latter give."""
    parts = trainer.fit_stages(photos)
    by_fold = [_without_fold(parts, fold) for fold in range(FOLDS)]
    return parts, by_fold, trainer.sample(parts, photos, [others or parts for others in by_fold])


def _without_fold(parts: Parts, fold: int) -> Parts | None:
    """Return None if a stage learns in such a way that it must be fitted again."""
    if any(stage.learns and not isinstance(stage, CrossFitted) for stage in parts.stages):
        return None
    return Parts.of(p.without_fold(fold) if isinstance(p, CrossFitted) else p for p in parts)


def _is_crop(example: Example) -> bool:
    return bool((box_areas(example.truth.boxes) > 0.95 * example.width * example.height).any())
