"""The kernel ridge regression from a crop's embedding to its brand."""

from typing import NamedTuple

import numpy as np

from logocli import Array, Floats, Labels, unit
from logocli_deep.scoring.evidence.by_example import kernel
from logocli_deep.vectors import ridge, whitening

_MOST_CENTRES = 1500
_MOST_BACKGROUND = 12_000
_SHRINKAGE = 2.0
_PENALTY = 0.03


class TrainingCrops(NamedTuple):
    """One row for each crop. See `Samples`."""

    embeddings: Floats
    labels: Labels
    overlaps: Floats
    photos: Array
    folds: Array


class Regression(NamedTuple):
    """What was fitted, and each crop's predictions from the folds that it is not in.

    Attributes:
        tables: Those of `Examples`, from `centre` to `prototypes`.
        is_learned: (crops, brands): whether those folds hold the brand at all.
    """

    tables: tuple[Floats, Floats, Floats, Floats, Floats]
    shown: Floats
    likeness: Floats
    is_learned: Array


def fit_regression(
    crops: TrainingCrops, brands: Labels, prior: tuple[Floats, Floats] | None, seed: int
) -> Regression:
    """`prior` is a centre and a whitening that suit logos in general."""
    rng, embeddings, folds = np.random.default_rng(seed), crops.embeddings, crops.folds
    member = crops.labels[:, None] == brands
    clear = member & (crops.overlaps >= 0.5)[:, None]
    centre, matrix = _space(crops, clear.any(axis=1), prior)
    placed = unit((embeddings - centre) @ matrix)

    background = rng.permutation(np.flatnonzero(~member.any(axis=1)))[:_MOST_BACKGROUND]
    used = np.r_[np.flatnonzero(member.any(axis=1)), background]
    chosen = np.r_[_in_turn(clear, rng)[: _MOST_CENTRES * 3 // 4], background[: _MOST_CENTRES // 4]]
    wanted = (member * np.minimum(crops.overlaps / 0.65, 1)[:, None]).astype(np.float32)
    centres, sums = placed[chosen], {}
    for fold in np.unique(folds):
        rows = used[folds[used] == fold]
        own = kernel(placed[rows], centres)
        sums[fold] = own.T @ own, own.T @ wanted[rows], clear[rows].T @ placed[rows]
    gram, moments, total = (np.sum(part, axis=0) for part in zip(*sums.values(), strict=True))
    gram += _PENALTY * kernel(centres, centres)

    shown, likeness, is_learned = (
        np.zeros_like(wanted),
        np.zeros_like(wanted),
        np.zeros_like(member),
    )
    for fold, (own_gram, own_moments, own_total) in sums.items():
        rows, kept = folds == fold, folds[chosen] != fold
        is_learned[rows] = clear[~rows].any(axis=0)
        likeness[rows] = placed[rows] @ unit(total - own_total).T
        if kept.any():
            votes = ridge(
                (gram - own_gram)[np.ix_(kept, kept)], (moments - own_moments)[kept], 0.01
            )
            shown[rows] = kernel(placed[rows], centres[kept]) @ votes
    tables = centre, matrix, centres, ridge(gram, moments, 0.01).T, unit(total)
    return Regression(tables, shown, likeness, is_learned)


def _space(
    crops: TrainingCrops, clear: Array, prior: tuple[Floats, Floats] | None
) -> tuple[Floats, Floats]:
    embeddings, width = crops.embeddings, crops.embeddings.shape[1]
    centre, matrix = prior or (embeddings.mean(axis=0), np.eye(width, dtype=np.float32))
    # With few brands, their own mean would set them at opposite poles, with nothing between.
    centre = (centre + embeddings.mean(axis=0)) / 2
    first = unit((embeddings[clear] - centre) @ matrix)
    few = width / (10 * len(set(crops.photos[clear])))
    return centre, matrix @ whitening(first, crops.labels[clear], _SHRINKAGE * (1 + few))


def _in_turn(member: Array, rng: np.random.Generator) -> Array:
    """Return the rows that have a brand, shuffled so that the brands take turns."""
    rows = [rng.permutation(np.flatnonzero(own)) for own in member.T]
    turns = np.concatenate([np.arange(len(own)) for own in rows])
    return np.concatenate(rows)[np.argsort(turns, kind="stable")]
