"""The rows that the evidence of labelled boxes is learned from."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import scipy

from logocli import BACKGROUND, Array, Floats, Labels, Samples, box_areas
from logocli_deep.backbones.embedding import EMBEDDING

FOLDS = 3
_CLEAR_LOGO = 0.8


@dataclass(frozen=True)
class TrainingRows:
    """One row for each crop. See `Samples` for the rest.

    Attributes:
        scores: The proposer's.
        predicted_ious: The refiner's estimate of `overlaps`.
        right: How surely the refined box would count as its logo's.
    """

    embeddings: Floats
    labels: Labels
    overlaps: Floats
    proposed: Array
    photos: Array
    folds: Array
    scores: Floats
    predicted_ious: Floats
    right: Floats

    @classmethod
    def of(cls, samples: Samples, folds: Array, refined: Floats, predicted_ious: Floats) -> Self:
        return cls(
            embeddings=samples.features[EMBEDDING],
            labels=samples.labels,
            overlaps=samples.overlaps,
            proposed=samples.proposed,
            photos=samples.photos,
            folds=folds,
            scores=samples.regions.scores,
            predicted_ious=predicted_ious,
            right=boxes_a_logo(_paired_overlaps(refined, samples.targets)),
        )

    def with_negatives(self, embeddings: Floats) -> Self:
        """Add logos of other brands, as well boxed and as plain to the proposer as our own.

        A user's photos may hold no other logo, and would then teach that every logo is theirs.
        """
        logos = self.labels != BACKGROUND
        models = np.flatnonzero(logos & (self.proposed | ~self.proposed[logos].any()))
        rows = models[np.arange(len(embeddings)) * len(models) // max(len(embeddings), 1)]
        negatives = replace(
            self._mapped(lambda name: getattr(self, name)[rows]),
            embeddings=embeddings,
            labels=np.full(len(embeddings), BACKGROUND),
            proposed=np.ones(len(embeddings), bool),
            # The proposer is unsure of a crop that is all logo, but will be sure of others' logos.
            scores=np.maximum(self.scores[rows], _CLEAR_LOGO * (np.arange(len(rows)) % 4 == 0)),
            folds=np.arange(len(embeddings)) % FOLDS,
        )
        return self._mapped(
            lambda name: np.concatenate([getattr(self, name), getattr(negatives, name)])
        )

    def _mapped(self, column: Callable[[str], Array]) -> Self:
        return replace(self, **{field.name: column(field.name) for field in fields(self)})


def assign_folds(samples: Samples) -> Array:
    """Deal the photos out brand by brand, so that each fold lacks few examples of any."""
    order = np.lexsort((samples.photos, samples.labels))[::-1]
    photos = dict.fromkeys(samples.photos[order].tolist())
    fold_of = {photo: turn % FOLDS for turn, photo in enumerate(photos)}
    return np.array([fold_of[photo] for photo in samples.photos.tolist()])


def boxes_a_logo(overlaps: Array) -> Floats:
    """Return a soft verdict on boxes with these IoUs. Labels are too loose for a sharp one."""
    return scipy.special.expit((overlaps - 0.55) * 14)


def _paired_overlaps(first: Floats, second: Floats) -> Floats:
    sides = np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])
    shared = np.maximum(sides, 0).prod(axis=1)
    return shared / (box_areas(first) + box_areas(second) - shared)
