"""Linear support vector machines with the squared hinge loss, by dual coordinate descent.

After Hsieh et al., "A Dual Coordinate Descent Method for Large-scale Linear SVM" (2008). All the
machines share each pass over the rows, which stay in single precision and are never copied.
"""

import numpy as np
from numba import njit

from logocli import Array, Floats

_MOST_PASSES = 40
_TOLERANCE = 0.03
# A row that clears a machine's margin by this much is passed over until the next full pass.
_SLACK = 0.15
_FULL_PASS_EVERY = 8


def fit_machines(rows: Floats, signs: Array, costs: Array, offsets: Array, seed: int) -> Floats:
    """Return (machines, D + 1) weights, of which the last is the bias.

    Args:
        rows: (N, D) values.
        signs: (N, machines) 1 or -1, or 0 where a machine does not learn from the row.
        costs: (N, machines) the price of a row's squared error.
        offsets: (N,) what each row multiplies the bias by.
    """
    rng = np.random.default_rng(seed)
    signs, offsets = signs.astype(np.int8), offsets.astype(np.float32)
    softness = (0.5 / costs).astype(np.float32)
    lengths = np.einsum("ij,ij->i", rows, rows) + offsets**2
    weights = np.zeros((signs.shape[1], rows.shape[1] + 1), np.float32)
    duals, live = np.zeros(signs.shape, np.float32), signs != 0
    for number in range(1, _MOST_PASSES + 1):
        order = rng.permutation(len(rows))
        error = _descend(rows, signs, softness, offsets, lengths, order, weights, duals, live)
        if error < _TOLERANCE or number % _FULL_PASS_EVERY == 0:
            margins = signs * (rows @ weights[:, :-1].T + offsets[:, None] * weights[:, -1])
            missed = (signs != 0) & ~live & (margins < 1 - _TOLERANCE)
            if error < _TOLERANCE and not missed.any():
                break
            live |= missed
    return weights


@njit(cache=True, fastmath=True)
def _descend(
    rows: Array,
    signs: Array,
    softness: Array,
    offsets: Array,
    lengths: Array,
    order: Array,
    weights: Array,
    duals: Array,
    live: Array,
) -> float:
    """Make one pass, and return the largest projected gradient met."""
    width, error = rows.shape[1], 0.0
    for index in order:
        row = rows[index]
        for machine in range(len(weights)):
            if not live[index, machine]:
                continue
            own, sign, dual = weights[machine], signs[index, machine], duals[index, machine]
            score = own[width] * offsets[index]
            for column in range(width):
                score += own[column] * row[column]
            slope = sign * score - 1 + softness[index, machine] * dual
            if dual == 0 and slope >= 0:
                live[index, machine] = slope < _SLACK
                continue
            error = max(error, abs(slope))
            moved = max(dual - slope / (lengths[index] + softness[index, machine]), 0)
            duals[index, machine] = moved
            change = np.float32(sign * (moved - dual))
            for column in range(width):
                own[column] += change * row[column]
            own[width] += change * offsets[index]
    return error
