"""One-vs-rest SVMs that share one RBF kernel matrix."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba import njit

from logocli import Array, Floats, thread_count

_TOLERANCE = 0.02
_MAX_SWEEPS = 1000


def solve(kernel: Floats, signs: Floats, cost: float, start: Floats) -> Floats:
    """Return the (N, classes) coefficients that minimise each class's hinge loss.

    The bias is fixed at -1: a point far from every example is background.

    Args:
        kernel: (N, N) with ones on its diagonal.
        signs: (N, classes) 1 for the class's own examples and -1 for the rest.
        start: Coefficients to begin from.
    """

    def solve_class(column: int) -> Floats:
        return _descend(kernel, signs[:, column].copy(), np.float32(cost), start[:, column].copy())

    with ThreadPoolExecutor(thread_count()) as threads:
        return np.stack(list(threads.map(solve_class, range(signs.shape[1]))), axis=1)


@njit(cache=True, nogil=True, fastmath=True)
def _descend(kernel: Floats, signs: Floats, cost: np.float32, coefficients: Floats) -> Floats:
    """Dual coordinate descent. A sweep updates the coefficients with the largest KKT violations."""
    errors = signs + np.float32(1)
    for index in np.flatnonzero(coefficients):
        _subtract(errors, kernel[index], coefficients[index])
    low, high = np.minimum(signs * cost, np.float32(0)), np.maximum(signs * cost, np.float32(0))
    for _ in range(_MAX_SWEEPS):
        steps = np.abs(np.minimum(np.maximum(coefficients + errors, low), high) - coefficients)
        if steps.max() < _TOLERANCE:
            break
        min_step = 0.5 * steps.max()
        active = np.flatnonzero(steps > min_step)
        for index in active[np.argsort(-steps[active])]:
            moved = min(max(coefficients[index] + errors[index], low[index]), high[index])
            if abs(moved - coefficients[index]) > min_step:
                _subtract(errors, kernel[index], moved - coefficients[index])
                coefficients[index] = moved
    return coefficients


@njit(cache=True, nogil=True, fastmath=True)
def _subtract(errors: Array, row: Floats, weight: np.float32) -> None:
    for index in range(len(errors)):
        errors[index] -= weight * row[index]
