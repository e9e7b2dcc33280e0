"""Small pieces of linear algebra."""

import numpy as np
import scipy

from logocli import Array, Floats


def ridge(gram: Array, moments: Array, penalty: float) -> Floats:
    """Return the weights of a ridge regression, given X'X and X'Y."""
    regularised = gram.astype(np.float64)
    regularised[np.diag_indices_from(regularised)] += penalty
    # The transpose is the same matrix in the order that LAPACK works on without a copy.
    factor = scipy.linalg.cho_factor(regularised.T, overwrite_a=True)
    return scipy.linalg.cho_solve(factor, moments).astype(np.float32)


def whitening(rows: Array, groups: Array, shrinkage: float) -> Floats:
    """Return the (D, D) within-class whitening of (N, D) `rows`, whose classes are `groups`.

    Colour, blur and viewpoint then count for less in a cosine, and the brand for more.
    """
    residuals = rows.copy()
    for group in np.unique(groups):
        residuals[groups == group] -= rows[groups == group].mean(axis=0)
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    gains = (np.maximum(variances, 0) / max(variances.mean(), 1e-12) / shrinkage + 1) ** -0.5
    return ((axes * gains) @ axes.T).astype(np.float32)
