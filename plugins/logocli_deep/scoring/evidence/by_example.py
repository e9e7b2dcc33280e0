"""Evidence from labelled boxes.

A kernel ridge regression says how much a crop shows each brand. Its kernel fades with distance,
so a logo unlike any example gets no brand. A logistic regression then weighs that against the
other clues, on predictions for photos that the first regression has not seen.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from logocli import BACKGROUND, Array, Floats, Labels
from logocli_deep.scoring.clues import BIAS, Clues, fit_logistic, logit, stacked
from logocli_deep.scoring.evidence.base import Evidence
from logocli_deep.scoring.evidence.training_rows import TrainingRows
from logocli_deep.scoring.observations import Observations
from logocli_deep.vectors import ridge, unit, whitening

LEAST_SHARE = -6.0
_MOST_CENTRES = 1500
_MOST_BACKGROUND = 12_000
_SHRINKAGE = 2.0
_POLYNOMIAL_DEGREE = 2.0
_PENALTY = 0.03
_CONSIDERED = 3
_USUAL_WEIGHTS = {
    "regression": 5,
    "other_brand": -2,
    "likeness": 4,
    "predicted_iou": 3,
    "proposer_score": 0.6,
    "name_share": 0,
    BIAS: -6.5,
}


@dataclass(frozen=True)
class Examples(Evidence):
    """What labelled boxes taught. Each of the `weights` has a value for each brand.

    Attributes:
        centres: The examples at which the kernel is taken; `votes` weighs them for each brand.
        prototypes: The mean direction of each brand.
    """

    key = "examples"
    per_row = ("votes", "prototypes")
    judges_logos = True

    centre: Floats
    whitening: Floats
    centres: Floats
    votes: Floats
    prototypes: Floats

    def clues(self, seen: Observations) -> Clues:
        placed = unit((seen.embeddings - self.centre) @ self.whitening)
        shown, likeness = _kernel(placed, self.centres) @ self.votes.T, placed @ self.prototypes.T
        shares = seen.shares_of(self.brands, LEAST_SHARE)
        return _clues(shown, likeness, seen.predicted_ious, seen.regions.scores, shares)

    def keeping(self, kept: Array) -> Self:
        weights = {name: each[kept] for name, each in self.weights.items()}
        return replace(super().keeping(kept), weights=weights)

    @classmethod
    def fit(
        cls,
        rows: TrainingRows,
        brands: Labels,
        name_shares: Floats,
        prior: tuple[Floats, Floats] | None,
        seed: int,
    ) -> Self:
        """Learn from the rows, and from the share of the vote that each brand's name gets in them.

        `prior` is a centre and a whitening that suit logos in general.
        """
        rng = np.random.default_rng(seed)
        embeddings, folds = rows.embeddings, rows.folds
        member = rows.labels[:, None] == brands
        clear = member.any(axis=1) & (rows.overlaps >= 0.5)
        centre, matrix = prior or (
            embeddings.mean(axis=0),
            np.eye(embeddings.shape[1], dtype=np.float32),
        )
        # With few brands, their own mean would set them at opposite poles, with nothing between.
        centre = (centre + embeddings.mean(axis=0)) / 2
        first = unit((embeddings[clear] - centre) @ matrix)
        few = embeddings.shape[1] / (10 * len(set(rows.photos[clear])))
        matrix = matrix @ whitening(first, rows.labels[clear], _SHRINKAGE * (1 + few))
        placed = unit((embeddings - centre) @ matrix)

        background = rng.permutation(np.flatnonzero(rows.labels == BACKGROUND))
        used = np.r_[np.flatnonzero(member.any(axis=1)), background[:_MOST_BACKGROUND]]
        chosen = _in_turn(member & clear[:, None], rng)[: _MOST_CENTRES * 3 // 4]
        chosen = np.r_[chosen, background[: _MOST_CENTRES // 4]]
        wanted = (member * np.minimum(rows.overlaps / 0.65, 1)[:, None]).astype(np.float32)
        votes, shown = _regress(
            placed[used], placed[chosen], wanted[used], folds[used], folds[chosen]
        )

        sums = {f: (member & clear[:, None])[folds == f].T @ placed[folds == f] for f in set(folds)}
        total = np.sum(list(sums.values()), axis=0)
        likeness = np.empty_like(shown)
        for fold, own in sums.items():
            likeness[folds[used] == fold] = placed[used][folds[used] == fold] @ unit(total - own).T

        clues = _clues(
            shown, likeness, rows.predicted_ious[used], rows.scores[used], name_shares[used]
        )
        right = member * rows.right[:, None]
        # A brand with all its photos in one fold was never learned when that fold was predicted.
        learned = np.array([(total - sums[fold]).any(axis=1) for fold in sums])
        judged = learned[[list(sums).index(f) for f in folds[used]]] & rows.proposed[used, None]
        known_name = np.array(
            [np.median(name_shares[own & clear, b]) > -1 for b, own in enumerate(member.T)]
        )
        weights = _fit_weights(clues, right[used], judged, known_name)
        return cls(brands, weights, centre, matrix, placed[chosen], votes.T, unit(total))


def _kernel(placed: Floats, centres: Floats) -> Floats:
    return np.maximum(placed @ centres.T, 0) ** _POLYNOMIAL_DEGREE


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


def _clues(
    shown: Floats, likeness: Floats, predicted_ious: Floats, scores: Floats, name_shares: Floats
) -> Clues:
    second, best = np.sort(np.pad(shown, ((0, 0), (2, 0))), axis=1)[:, -2:].T
    return {
        "regression": np.tanh(1.5 * shown),
        "other_brand": np.where(shown >= best[:, None], second[:, None], best[:, None]),
        "likeness": likeness,
        "predicted_iou": predicted_ious[:, None],
        "proposer_score": logit(scores)[:, None],
        "name_share": name_shares,
    }


def _fit_weights(clues: Clues, right: Array, judged: Array, known_name: Array) -> dict[str, Array]:
    """Fit one set of weights for the brands whose names are recognised, and one without names."""
    names = [*clues, BIAS]
    rank = np.argsort(np.argsort(-np.asarray(clues["regression"]), axis=1), axis=1)
    judged = judged & (rank < _CONSIDERED)
    nameless = stacked({**clues, "name_share": 0})[judged]
    plain = fit_logistic(nameless, right[judged], np.array([_USUAL_WEIGHTS[n] for n in names]), 1)
    judged = judged & known_name
    with_names = fit_logistic(stacked(clues)[judged], right[judged], plain, 1)
    return dict(zip(names, np.where(known_name[:, None], with_names, plain).T, strict=True))
