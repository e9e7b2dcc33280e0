"""A hidden layer beside the head's last one, fitted to a user's boxes with NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from logocli import Array, Floats, Labels
from logocli_deep.adaptation.cells import UNLABELLED, Cells
from logocli_deep.detector.network import Outputs
from logocli_deep.record import Record

_HIDDEN_SIZE = 160
_DROPOUT = 0.25
_BATCH_SIZE, _EPOCHS = 384, 30
_LEARNING_RATE, _WEIGHT_DECAY = 2e-3, 0.1
_BOX_WEIGHT, _BRAND_WEIGHT = 2.0, 0.5


@dataclass(frozen=True)
class Adapter(Record):
    """Predicts for each cell an objectness logit, 4 log-distances, and class logits.

    The classes are `brands`, then one for any other logo.

    Attributes:
        coarse: Weights from a patch's tokens and context to the hidden layer.
        fine: Weights from a cell's features to the hidden layer. The last row is the bias.
        out: Weights from the hidden layer to the outputs, as a residual on `skip`.
        skip: The head's last layer, frozen. The last row is the bias.
    """

    brands: Labels
    coarse: Floats
    fine: Floats
    out: Floats
    skip: Floats

    def extends(self, last_layer: Floats) -> bool:
        """Return whether it was fitted beside the network that has this `Scanner.last_layer`."""
        return np.array_equal(self.skip[:, :5].astype(np.float16), last_layer.astype(np.float16))

    def maps(self, outputs: Outputs) -> Floats:
        """Return (channels, rows, columns), of which `decode` takes the first five."""
        coarse = np.dstack([outputs.tokens, outputs.context]) @ self.coarse
        fine = _with_bias(outputs.hidden)
        hidden = np.maximum(coarse.repeat(2, 0).repeat(2, 1) + fine @ self.fine, 0)
        return np.moveaxis(hidden @ self.out + fine @ self.skip, 2, 0)

    @classmethod
    def fit(
        cls,
        cells: Cells,
        brands: Sequence[str],
        last_layer: Floats,
        steps: int,
        seed: int,
        left_out: int | None,
    ) -> Self:
        """Train on the cells outside the fold `left_out`, from a network's `last_layer`."""
        rows = np.flatnonzero(cells.folds != left_out)
        steps = steps if left_out is None else steps * 2 // 3 + 1
        rng = np.random.default_rng(seed)
        sample = cells.coarse[:: len(cells.coarse) // 4000 + 1].astype(np.float32)
        mean, std = sample.mean(axis=0), sample.std(axis=0) + 0.1 * sample.std() + 1e-6
        fine = _with_bias(cells.hidden)
        skip = np.zeros((fine.shape[1], 6 + len(brands)), np.float32)
        skip[:, :5] = last_layer
        input_size = len(mean)
        shapes = (
            (input_size, _HIDDEN_SIZE),
            (fine.shape[1], _HIDDEN_SIZE),
            (_HIDDEN_SIZE, skip.shape[1]),
        )
        weights = [rng.standard_normal(shape, np.float32) * 0.02 for shape in shapes]
        weights[2] *= 0
        moments = [(np.zeros_like(array), np.zeros_like(array)) for array in weights]
        steps = min(steps, max(_EPOCHS * len(rows) // _BATCH_SIZE, steps // 4))
        for step in range(steps):
            batch = rng.choice(rows, _BATCH_SIZE)
            coarse = (cells.coarse[batch] - mean) / std
            coarse *= (rng.random(input_size, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
            hidden = np.maximum(coarse @ weights[0] + fine[batch] @ weights[1], 0)
            output_grad = _loss_gradient(hidden @ weights[2] + fine[batch] @ skip, cells, batch)
            hidden_grad = (output_grad @ weights[2].T) * (hidden > 0)
            gradients = coarse.T @ hidden_grad, fine[batch].T @ hidden_grad, hidden.T @ output_grad
            rate = _LEARNING_RATE * min((step + 1) / 30, 1 - step / steps)
            _adamw_step(weights, moments, gradients, rate, step + 1)

        # Standardising is folded into the weights.
        coarse = weights[0] / std[:, None]
        weights[1][-1] -= mean @ coarse
        return cls(np.array(brands), coarse, weights[1], weights[2], skip)


def _with_bias(values: Floats) -> Floats:
    return np.concatenate([values, np.ones_like(values[..., :1])], axis=-1)


def _loss_gradient(outputs: Floats, cells: Cells, batch: Array) -> Floats:
    """Return the loss's gradient with respect to the (batch, channels) `outputs`.

    The loss is cross-entropy on objectness and classes, and the IoU loss (Yu et al., 2016).
    """
    centerness, weights, brands = cells.centerness[batch], cells.weights[batch], cells.brands[batch]
    gradient = np.empty_like(outputs)
    gradient[:, 0] = weights * (scipy.special.expit(outputs[:, 0]) - centerness)

    predicted, target = np.exp(outputs[:, 1:5].clip(-2, 5)), cells.distances[batch]
    size, target_size, overlap_size = (
        edges[:, :2] + edges[:, 2:] for edges in (predicted, target, np.minimum(predicted, target))
    )
    overlap = overlap_size.prod(axis=1, keepdims=True)
    union = (size.prod(axis=1) + target_size.prod(axis=1))[:, None] - overlap
    area_grad = np.tile(size[:, ::-1], 2)
    overlap_grad = np.tile(overlap_size[:, ::-1], 2) * (predicted < target)
    iou_grad = (area_grad - overlap_grad) / union - overlap_grad / overlap
    gradient[:, 1:5] = _BOX_WEIGHT * (weights * centerness)[:, None] * iou_grad * predicted

    gradient[:, 5:] = scipy.special.softmax(outputs[:, 5:], axis=1)
    gradient[np.arange(len(batch)), np.where(brands >= 0, 5 + brands, -1)] -= 1
    gradient[:, 5:] *= (
        _BRAND_WEIGHT * np.where(brands == UNLABELLED, 0.3, weights * centerness)[:, None]
    )
    return gradient


def _adamw_step(
    weights: Sequence[Floats],
    moments: Sequence[tuple[Floats, Floats]],
    gradients: Sequence[Floats],
    rate: float,
    step: int,
) -> None:
    """AdamW (Loshchilov and Hutter, 2019), in place. `step` counts from 1."""
    correction = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
    for array, (mean, square), gradient in zip(weights, moments, gradients, strict=True):
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient * gradient + 1e-12 - square)
        array *= 1 - rate * _WEIGHT_DECAY
        array -= rate * correction * mean / np.sqrt(square)
