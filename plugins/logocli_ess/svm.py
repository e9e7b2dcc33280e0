"""Linear support vector machines with the squared hinge loss, by dual coordinate descent.

After Hsieh et al., "A Dual Coordinate Descent Method for Large-scale Linear SVM" (2008). All the
SVMs share each pass over the rows, which stay in single precision and are never copied.
"""

import numpy as np
from numba import njit

from logocli import Array, Floats

_MAX_PASSES = 40
_TOLERANCE = 0.03
# Shrinking: a row that clears an SVM's margin by this much is skipped until the next full pass.
_SHRINKING_MARGIN = 0.15
_FULL_PASS_EVERY = 8


def fit_svms(rows: Floats, signs: Array, costs: Array, offsets: Array, seed: int) -> Floats:
    """Return (SVMs, D + 1) weights, of which the last is the bias.

    Args:
        rows: (N, D) values.
        signs: (N, SVMs) 1 or -1, or 0 where an SVM ignores the row.
        costs: (N, SVMs) the weight C of a row's squared error.
        offsets: (N,) what each row multiplies the bias by.
    """
    rng = np.random.default_rng(seed)
    signs, offsets = signs.astype(np.int8), offsets.astype(np.float32)
    diagonal = (0.5 / costs).astype(np.float32)
    square_norms = np.einsum("ij,ij->i", rows, rows) + offsets**2
    weights = np.zeros((signs.shape[1], rows.shape[1] + 1), np.float32)
    duals, active = np.zeros(signs.shape, np.float32), signs != 0
    for epoch in range(1, _MAX_PASSES + 1):
        order = rng.permutation(len(rows))
        error = _descend(
            rows, signs, diagonal, offsets, square_norms, order, weights, duals, active
        )
        if error < _TOLERANCE or epoch % _FULL_PASS_EVERY == 0:
            margins = signs * (rows @ weights[:, :-1].T + offsets[:, None] * weights[:, -1])
            missed = (signs != 0) & ~active & (margins < 1 - _TOLERANCE)
            if error < _TOLERANCE and not missed.any():
                break
            active |= missed
    return weights


@njit(cache=True, fastmath=True)
def _descend(
    rows: Array,
    signs: Array,
    diagonal: Array,
    offsets: Array,
    square_norms: Array,
    order: Array,
    weights: Array,
    duals: Array,
    active: Array,
) -> float:
    """Make one pass, and return the largest projected gradient met."""
    width = rows.shape[1]
    error = 0.0
    for index in order:
        row = rows[index]
        for svm in range(len(weights)):
            if not active[index, svm]:
                continue
            svm_weights = weights[svm]
            sign, dual = signs[index, svm], duals[index, svm]
            score = svm_weights[width] * offsets[index]
            for column in range(width):
                score += svm_weights[column] * row[column]
            gradient = sign * score - 1 + diagonal[index, svm] * dual
            if dual == 0 and gradient >= 0:
                active[index, svm] = gradient < _SHRINKING_MARGIN
                continue
            error = max(error, abs(gradient))
            new_dual = max(dual - gradient / (square_norms[index] + diagonal[index, svm]), 0)
            duals[index, svm] = new_dual
            change = np.float32(sign * (new_dual - dual))
            for column in range(width):
                svm_weights[column] += change * row[column]
            svm_weights[width] += change * offsets[index]
    return error
