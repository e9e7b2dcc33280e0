"""Logistic regression with a Gaussian prior, soft targets and bounds on the weights."""

from collections.abc import Sequence

import numpy as np
import scipy

from logocli._base.arrays import Array


def fit_logistic(
    rows: Array,
    targets: Array,
    prior: Array,
    l2_strength: float,
    sample_weights: Array | float = 1,
    bounds: Sequence[tuple[float | None, float | None]] | None = None,
) -> Array:
    """Return the (D,) weights that minimise the cross-entropy of `sigmoid(rows @ weights)`.

    Args:
        rows: (N, D) features. For a bias, add a column of ones.
        targets: (N,) probabilities from 0 to 1.
        prior: (D,) the weights to start from, and to stay near.
        l2_strength: Half of this times the squared distance from `prior` is added to the loss.
        sample_weights: (N,) how much each row counts.
        bounds: The least and the most of each weight; None for no limit.
    """

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        logits = rows @ weights
        shift = weights - prior
        entropy = np.sum(sample_weights * (np.logaddexp(0, logits) - targets * logits))
        errors = sample_weights * (scipy.special.expit(logits) - targets)
        loss = float(entropy + l2_strength / 2 * shift @ shift)
        return loss, rows.T @ errors + l2_strength * shift

    return scipy.optimize.minimize(
        loss_and_gradient, prior.astype(float), jac=True, bounds=bounds
    ).x
