"""The kernel exp(-|a - b|²), as one matrix product and one exponential."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from logocli import Floats, thread_count

# A block of this many points by this many centres stays in the processor's cache.
_POINTS, _CENTRES = 256, 512


class RbfKernel:
    """The kernel between any points and fixed (M, D) centres."""

    def __init__(self, centres: Floats) -> None:
        squares = np.square(centres).sum(axis=1, keepdims=True)
        self._right = np.hstack([2 * centres, -squares, -np.ones_like(squares)])

    def weighted_sums(self, points: Floats, weights: Floats) -> Floats:
        """Return `matrix(points) @ weights` on one thread, without holding the matrix."""
        sums = np.zeros((len(points), weights.shape[1]), np.float32)
        for start in range(0, len(points), _POINTS):
            left = _augmented(points[start : start + _POINTS])
            for first in range(0, len(weights), _CENTRES):
                values = left @ self._right[first : first + _CENTRES].T
                np.exp(values, out=values)
                sums[start : start + _POINTS] += values @ weights[first : first + _CENTRES]
        return sums

    def parallel_sums(self, points: Floats, weights: Floats) -> Floats:
        """Return `weighted_sums`, on all of this process's threads."""
        return np.vstack(
            _map_blocks(lambda rows: self.weighted_sums(points[rows], weights), len(points))
        )

    def matrix(self, points: Floats) -> Floats:
        """Return the (N, M) kernel values."""
        values = np.empty((len(points), len(self._right)), np.float32)

        def fill(rows: slice) -> Floats:
            block = np.matmul(_augmented(points[rows]), self._right.T, out=values[rows])
            return np.exp(block, out=block)

        _map_blocks(fill, len(points))
        return values


def _map_blocks(compute: Callable[[slice], Floats], count: int) -> list[Floats]:
    blocks = (slice(start, start + _POINTS) for start in range(0, count, _POINTS))
    with threadpool_limits(1), ThreadPoolExecutor(thread_count()) as threads:
        return list(threads.map(compute, blocks))


def _augmented(points: Floats) -> Floats:
    squares = np.square(points).sum(axis=1, keepdims=True)
    return np.hstack([points, np.ones_like(squares), squares])
