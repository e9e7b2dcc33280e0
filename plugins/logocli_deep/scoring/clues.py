"""Logistic regressions whose inputs, the clues, and whose weights go by name."""

from collections.abc import Mapping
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
    """Return the log-odds. A clue that has no weight counts for nothing."""
    terms = (weight * (1 if name == BIAS else clues[name]) for name, weight in weights.items())
    return np.asarray(sum(terms), np.float32)


def logit(scores: Array) -> Floats:
    """Return a proposer's scores as log-odds, within the range where they tell anything."""
    return scipy.special.logit(np.clip(scores, 0.02, 0.95)).astype(np.float32)


def both(first: Array, second: Array) -> Floats:
    """Return the log-odds that two independent things both hold, given the log-odds of each."""
    return -np.logaddexp(np.logaddexp(-first, -second), -first - second)
