"""Evidence from labelled boxes.

A kernel ridge regression says how much a crop shows each brand. Its kernel fades with distance,
so a logo unlike any example gets no brand. A logistic regression then weighs that against the
other clues, on predictions for photos that the first regression has not seen.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from logocli import BACKGROUND, Array, Floats, Labels
from logocli_deep.lesson import Lesson
from logocli_deep.record import Record
from logocli_deep.vectors import log_odds, logistic, ridge, stacked, unit, whitening

_MOST_CENTRES = 1500
_MOST_BACKGROUND = 12_000
_SHRINKAGE = 2.0
_FADING = 2.0
_PENALTY = 0.03
_CONSIDERED = 3
# Of: the regression, the best other brand's, likeness, overlap, the proposer, the name, a constant.
_USUAL_WEIGHTS = np.array([5, -2, 4, 3, 0.6, 0, -6.5])
_NAME = 5


@dataclass(frozen=True)
class Examples(Record):
    """What labelled boxes taught.

    Attributes:
        centres: The examples at which the kernel is taken; `votes` maps it to the brands.
        prototypes: The mean direction of each brand.
        weights: (brands, 7) turn the clues into log-odds.
    """

    brands: Labels
    centre: Floats
    whitening: Floats
    centres: Floats
    votes: Floats
    prototypes: Floats
    weights: Floats

    def evidence(self, looks: Floats, scores: Floats, fits: Floats, named: Floats) -> Floats:
        """Return (regions, brands) log-odds. `fits` estimates each box's IoU with its logo."""
        placed = unit((looks - self.centre) @ self.whitening)
        shown = _kernel(placed, self.centres) @ self.votes
        clues = _clues(shown, placed @ self.prototypes.T, fits, scores, named)
        return (clues * self.weights).sum(axis=2)

    def keeping(self, kept: Array) -> Self:
        return replace(
            self,
            brands=self.brands[kept],
            votes=self.votes[:, kept],
            prototypes=self.prototypes[kept],
            weights=self.weights[kept],
        )

    @classmethod
    def fit(
        cls,
        lesson: Lesson,
        brands: Labels,
        named: Floats,
        prior: tuple[Floats, Floats] | None,
        seed: int,
    ) -> Self:
        """Learn from a lesson, and from the evidence of the brands' names for each of its rows.

        `prior` is a centre and a whitening that suit logos in general.
        """
        rng = np.random.default_rng(seed)
        looks, folds = lesson.looks, lesson.folds
        member = lesson.labels[:, None] == brands
        clear = member.any(axis=1) & (lesson.overlaps >= 0.5)
        centre, matrix = prior or (looks.mean(axis=0), np.eye(looks.shape[1], dtype=np.float32))
        # With few brands, their own mean would set them at opposite poles, with nothing between.
        centre = (centre + looks.mean(axis=0)) / 2
        first = unit((looks[clear] - centre) @ matrix)
        few = looks.shape[1] / (10 * len(set(lesson.photos[clear])))
        matrix = matrix @ whitening(first, lesson.labels[clear], _SHRINKAGE * (1 + few))
        placed = unit((looks - centre) @ matrix)

        background = rng.permutation(np.flatnonzero(lesson.labels == BACKGROUND))
        used = np.r_[np.flatnonzero(member.any(axis=1)), background[:_MOST_BACKGROUND]]
        chosen = _in_turn(member & clear[:, None], rng)[: _MOST_CENTRES * 3 // 4]
        chosen = np.r_[chosen, background[: _MOST_CENTRES // 4]]
        wanted = (member * np.minimum(lesson.overlaps / 0.65, 1)[:, None]).astype(np.float32)
        votes, shown = _regress(
            placed[used], placed[chosen], wanted[used], folds[used], folds[chosen]
        )

        sums = {f: (member & clear[:, None])[folds == f].T @ placed[folds == f] for f in set(folds)}
        total = np.sum(list(sums.values()), axis=0)
        likeness = np.empty_like(shown)
        for fold, own in sums.items():
            likeness[folds[used] == fold] = placed[used][folds[used] == fold] @ unit(total - own).T

        clues = _clues(shown, likeness, lesson.fits[used], lesson.scores[used], named[used])
        right = member * lesson.right[:, None]
        # A brand with all its photos in one fold was never learned when that fold was predicted.
        learned = np.array([(total - sums[fold]).any(axis=1) for fold in sums])
        judged = learned[[list(sums).index(f) for f in folds[used]]] & lesson.proposed[used, None]
        known_name = np.array(
            [np.median(named[own & clear, b]) > -1 for b, own in enumerate(member.T)]
        )
        weights = _weigh(clues, right[used], judged, known_name)
        return cls(brands, centre, matrix, placed[chosen], votes, unit(total), weights)


def _kernel(placed: Floats, centres: Floats) -> Floats:
    return np.maximum(placed @ centres.T, 0) ** _FADING


def _in_turn(member: Array, rng: np.random.Generator) -> Array:
    """Return the rows that have a brand, shuffled so that the brands take turns."""
    rows = [rng.permutation(np.flatnonzero(own)) for own in member.T]
    turns = np.concatenate([np.arange(len(own)) for own in rows])
    return np.concatenate(rows)[np.argsort(turns, kind="stable")]


def _regress(
    placed: Floats, centres: Floats, wanted: Floats, folds: Array, centre_folds: Array
) -> tuple[Floats, Floats]:
    """Return the weights, and each row's prediction from the other folds."""
    kernel, between = _kernel(placed, centres), _kernel(centres, centres)
    parts = {fold: (kernel[folds == fold], wanted[folds == fold]) for fold in np.unique(folds)}
    sums = {fold: (own.T @ own, own.T @ targets) for fold, (own, targets) in parts.items()}
    gram, moments = (np.sum(part, axis=0) for part in zip(*sums.values(), strict=True))
    shown = np.zeros_like(wanted)
    for fold, (own_gram, own_moments) in sums.items():
        if (kept := centre_folds != fold).any():
            rest = (gram - own_gram + _PENALTY * between)[np.ix_(kept, kept)]
            shown[folds == fold] = parts[fold][0][:, kept] @ ridge(
                rest, (moments - own_moments)[kept], 0.01
            )
    return ridge(gram + _PENALTY * between, moments, 0.01), shown


def _clues(shown: Floats, likeness: Floats, fits: Floats, scores: Floats, named: Floats) -> Floats:
    second, best = np.sort(np.pad(shown, ((0, 0), (2, 0))), axis=1)[:, -2:].T
    other = np.where(shown >= best[:, None], second[:, None], best[:, None])
    return stacked(
        np.tanh(1.5 * shown), other, likeness, fits[:, None], log_odds(scores)[:, None], named
    )


def _weigh(clues: Floats, right: Array, judged: Array, known_name: Array) -> Floats:
    """Fit one set of weights for the brands whose names are recognised, and one without names."""
    rank = np.argsort(np.argsort(-clues[..., 0], axis=1), axis=1)
    judged = judged & (rank < _CONSIDERED)
    nameless = clues[judged] * (np.arange(clues.shape[2]) != _NAME)
    plain = logistic(nameless, right[judged], _USUAL_WEIGHTS, 1)
    judged = judged & known_name
    return np.where(known_name[:, None], logistic(clues[judged], right[judged], plain, 1), plain)
