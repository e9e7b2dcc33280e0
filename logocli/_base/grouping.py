"""Grouping the rows of parallel arrays by their keys, without a loop over the groups."""

from collections.abc import Sequence

import numpy as np

from logocli._base.arrays import Array


def numbered(values: Sequence[str]) -> tuple[list[str], Array]:
    """Return the different values in order of appearance, and the index of each among them."""
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, values), int, len(values))


def combined(*keys: Array) -> Array:
    """Number the different combinations of some (N,) keys from 0, in their sorted order."""
    order, starts = runs(*keys)
    numbers = np.empty(len(order), int)
    numbers[order] = np.arange(len(starts)).repeat(np.diff(starts, append=len(order)))
    return numbers


def runs(*keys: Array, within: Array | None = None) -> tuple[Array, Array]:
    """Return the order that sorts rows by some (N,) keys, and where each run of equal keys starts.

    Args:
        within: Sorts the rows of each run.
    """
    order = np.lexsort([*([] if within is None else [within]), *keys[::-1]])
    is_first = np.arange(len(order)) == 0
    for key in keys:
        is_first[1:] |= np.diff(key[order]) != 0
    return order, np.flatnonzero(is_first)


def ranks_within(*keys: Array, by: Array) -> Array:
    """Return each row's place among the rows with the same keys, from 0, by rising values."""
    order, starts = runs(*keys, within=by)
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - starts.repeat(np.diff(starts, append=len(order)))
    return ranks


def pairs_within(keys: Array, others: Array) -> tuple[Array, Array]:
    """Return every pair of indices, into `keys` and into `others`, at which the two are equal."""
    order = np.argsort(others, kind="stable")
    firsts, stops = (np.searchsorted(others[order], keys, side) for side in ("left", "right"))
    rows = np.arange(len(keys)).repeat(stops - firsts)
    return rows, order[np.arange(len(rows)) - np.searchsorted(rows, rows) + firsts[rows]]
