"""A hidden layer beside the head's last one, fitted to a user's boxes with NumPy alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from logocli import Array, Floats, Labels, State
from logocli_deep.adaptation.cells import NO_BRAND, TOKEN_STEP, Cells
from logocli_deep.detector.head import Outputs
from logocli_deep.record import Record

_WIDTH, _BATCH, _EPOCHS = 160, 384, 30
_RATE, _DECAY, _DROPOUT = 2e-3, 0.1, 0.25
_BOX_WEIGHT, _BRAND_WEIGHT = 2.0, 0.5


@dataclass(frozen=True)
class Adapter(Record):
    """Gives each cell a logit, 4 log-distances, and logits for `brands` and for none of them.

    Attributes:
        coarse: Takes a patch's tokens and context to the hidden layer; `fine`, a cell's own values.
        skip: The head's last layer, which the rest only corrects. Each ends in a row of biases.
    """

    brands: Labels
    coarse: Floats
    fine: Floats
    out: Floats
    skip: Floats

    def maps(self, outputs: Outputs) -> Floats:
        """Return (channels, rows, columns), as `head.decode` takes them."""
        coarse = np.dstack([outputs.tokens, outputs.context]) @ self.coarse
        own = _with_ones(outputs.hidden)
        hidden = np.maximum(coarse.repeat(2, 0).repeat(2, 1) + own @ self.fine, 0)
        return np.moveaxis(hidden @ self.out + own @ self.skip, 2, 0)

    @classmethod
    def fit(
        cls, cells: Cells, rows: Array, brands: Labels, head: State, steps: int, seed: int
    ) -> Self:
        """Learn from these `rows` of the cells, starting from what the `head` says."""
        rng = np.random.default_rng(seed)
        centre, spread = cells.context.mean(axis=0), cells.context.std() + 1e-6
        context, fine = (cells.context - centre) / spread, _with_ones(cells.hidden)
        skip = np.zeros((fine.shape[1], 6 + len(brands)), np.float32)
        skip[:, :5] = np.vstack([head["out.weight"][:5, :, 0, 0].T, head["out.bias"][:5]])
        inputs = cells.tokens.shape[1] + context.shape[1]
        shapes = (inputs, _WIDTH), (fine.shape[1], _WIDTH), (_WIDTH, skip.shape[1])
        weights = [rng.standard_normal(shape, np.float32) * 0.02 for shape in shapes]
        weights[2] *= 0
        optimiser = _Adam(weights)
        steps = min(steps, max(_EPOCHS * len(rows) // _BATCH, steps // 4))
        for step in range(steps):
            batch = rng.choice(rows, _BATCH)
            coarse = np.hstack([cells.tokens[batch] * np.float32(1 / TOKEN_STEP), context[batch]])
            coarse *= (rng.random(inputs, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
            hidden = np.maximum(coarse @ weights[0] + fine[batch] @ weights[1], 0)
            errors = _gradient(hidden @ weights[2] + fine[batch] @ skip, cells, batch)
            inner = (errors @ weights[2].T) * (hidden > 0)
            gradients = coarse.T @ inner, fine[batch].T @ inner, hidden.T @ errors
            optimiser.step(gradients, _RATE * min((step + 1) / 30, 1 - step / steps))

        # Standardising is folded into the weights.
        scales = np.r_[head["tokens.spread"], np.full(len(centre), spread)]
        coarse = weights[0] / scales[:, None]
        weights[1][-1] -= np.r_[head["tokens.mean"], centre] @ coarse
        return cls(brands, coarse, weights[1], weights[2], skip)


def _with_ones(values: Floats) -> Floats:
    return np.concatenate([values, np.ones_like(values[..., :1])], axis=-1)


def _gradient(outputs: Floats, cells: Cells, batch: Array) -> Floats:
    """Of cross-entropy on the logit and the brands, and of the IoU loss (Yu et al., 2016)."""
    nearness, weights, brands = cells.nearness[batch], cells.weights[batch], cells.brands[batch]
    errors = np.empty_like(outputs)
    errors[:, 0] = weights * (scipy.special.expit(outputs[:, 0]) - nearness)

    guess, truth = np.exp(outputs[:, 1:5].clip(-2, 5)), cells.distances[batch]
    least = np.minimum(guess, truth)
    own, true, shared = (edges[:, :2] + edges[:, 2:] for edges in (guess, truth, least))
    overlap = shared.prod(axis=1, keepdims=True)
    union = (own.prod(axis=1) + true.prod(axis=1))[:, None] - overlap
    area_slope, overlap_slope = (
        np.tile(own[:, ::-1], 2),
        np.tile(shared[:, ::-1], 2) * (guess < truth),
    )
    slope = (area_slope - overlap_slope) / union - overlap_slope / overlap
    errors[:, 1:5] = _BOX_WEIGHT * (weights * nearness)[:, None] * slope * guess

    errors[:, 5:] = scipy.special.softmax(outputs[:, 5:], axis=1)
    errors[np.arange(len(batch)), np.maximum(brands, NO_BRAND) + 5 * (brands >= 0)] -= 1
    errors[:, 5:] *= _BRAND_WEIGHT * np.where(brands == NO_BRAND, 0.3, weights * nearness)[:, None]
    return errors


class _Adam:
    """With decoupled weight decay (Loshchilov and Hutter, 2019). Changes `weights` in place."""

    def __init__(self, weights: list[Floats]) -> None:
        self._parts = [(own, np.zeros_like(own), np.zeros_like(own)) for own in weights]
        self._steps = 0

    def step(self, gradients: tuple[Floats, ...], rate: float) -> None:
        self._steps += 1
        correction = (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for (weights, mean, square), gradient in zip(self._parts, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient + 1e-12 - square)
            weights *= 1 - rate * _DECAY
            weights -= rate * correction * mean / np.sqrt(square)
