"""Logistic regressions whose inputs, the clues, and whose weights go by name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import scipy

from logocli import Array, Floats
from logocli_deep.record import Record

Clues = Mapping[str, Array | float]
"""Arrays that broadcast to one shape."""
Weights = Mapping[str, Array]
BIAS = "bias"


@dataclass(frozen=True)
class Logistic(Record):
    weights: Weights

    def log_odds(self, clues: Clues) -> Floats:
        return weigh(clues, self.weights)


def weigh(clues: Clues, weights: Weights) -> Floats:
    """Return the log-odds. A clue that has no weight, as in an older model, counts for nothing."""
    terms = (weight * (1 if name == BIAS else clues[name]) for name, weight in weights.items())
    return np.asarray(sum(terms), np.float32)


def stacked(clues: Clues) -> Floats:
    """Return the clues along a last axis, and then a constant for the bias."""
    return np.stack(np.broadcast_arrays(*clues.values(), 1.0), axis=-1).astype(np.float32)


def fit_logistic(
    rows: Array,
    targets: Array,
    prior: Array,
    pull: float,
    say: Array | float = 1,
    signs: Iterable[float] = (),
) -> Floats:
    """Return the weights of a logistic regression on soft targets, drawn towards `prior`.

    Args:
        say: How much each row counts.
        signs: For each weight: 1 if it may not be negative, -1 if not positive, or else 0.
    """

    def loss(weights: Array) -> tuple[float, Array]:
        logits, away = rows @ weights, weights - prior
        value = np.sum(say * (np.logaddexp(0, logits) - targets * logits)) + pull / 2 * away @ away
        return float(value), rows.T @ (say * (scipy.special.expit(logits) - targets)) + pull * away

    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs] or None
    fitted = scipy.optimize.minimize(loss, prior.astype(float), jac=True, bounds=bounds)
    return fitted.x.astype(np.float32)


def logit(scores: Array) -> Floats:
    """Return a proposer's scores as log-odds, within the range where they tell anything."""
    return scipy.special.logit(np.clip(scores, 0.02, 0.95)).astype(np.float32)


def both(first: Array, second: Array) -> Floats:
    """Return the log-odds that two independent things both hold, given the log-odds of each."""
    return -np.logaddexp(np.logaddexp(-first, -second), -first - second)
