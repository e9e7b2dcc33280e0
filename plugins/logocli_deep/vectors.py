"""Small pieces of linear algebra."""

import numpy as np
import scipy

from logocli import Array, Floats


def unit(rows: Array) -> Floats:
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return (rows / np.maximum(lengths, 1e-9)).astype(np.float32)


def ridge(gram: Array, moments: Array, penalty: float) -> Floats:
    """Return the weights of a ridge regression, given X'X and X'Y."""
    padded = gram.astype(np.float64)
    padded[np.diag_indices_from(padded)] += penalty
    # The transpose is the same matrix in the order that LAPACK works on without a copy.
    factor = scipy.linalg.cho_factor(padded.T, overwrite_a=True)
    return scipy.linalg.cho_solve(factor, moments).astype(np.float32)


def whitening(rows: Array, groups: Array, shrinkage: float) -> Floats:
    """Return the matrix that damps the directions in which rows of one group differ.

    Colour, blur and viewpoint then count for less in a cosine, and the brand for more.
    """
    residuals = rows.copy()
    for group in np.unique(groups):
        residuals[groups == group] -= rows[groups == group].mean(axis=0)
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    gains = (np.maximum(variances, 0) / max(variances.mean(), 1e-12) / shrinkage + 1) ** -0.5
    return ((axes * gains) @ axes.T).astype(np.float32)


def log_odds(scores: Array) -> Floats:
    """Return a proposer's scores as log-odds, within the range where they tell anything."""
    chances = np.clip(scores, 0.02, 0.95)
    return np.log(chances / (1 - chances)).astype(np.float32)


def boxes_a_logo(overlaps: Array) -> Floats:
    """Return a soft verdict on boxes with these IoUs. Labels are too loose for a sharp one."""
    return scipy.special.expit((overlaps - 0.55) * 14)


def logistic(clues: Array, targets: Array, prior: Array, pull: float) -> Floats:
    """Return the weights of a logistic regression on soft targets, drawn towards `prior`."""

    def loss(weights: Array) -> tuple[float, Array]:
        logits, away = clues @ weights, weights - prior
        value = np.sum(np.logaddexp(0, logits) - targets * logits) + pull / 2 * away @ away
        return float(value), clues.T @ (scipy.special.expit(logits) - targets) + pull * away

    return scipy.optimize.minimize(loss, prior.astype(float), jac=True, method="BFGS").x.astype(
        np.float32
    )


def stacked(*clues: Array | float) -> Floats:
    """Return (regions, brands, clues + 1): the clues side by side, then a constant."""
    return np.stack(np.broadcast_arrays(*clues, 1.0), axis=-1).astype(np.float32)


def both(first: Array, second: Array) -> Floats:
    """Return the log-odds that two independent things both hold, given the log-odds of each."""
    return -np.logaddexp(np.logaddexp(-first, -second), -first - second)
