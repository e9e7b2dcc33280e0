"""Learned visual words: each stands for one quadrant of one brand's logo.

A small MLP gives each word's probability for a patch. It sees one patch at a time, so a
box's score remains a sum over its patches.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numba import njit

from logocli import Array, Floats, Pixels
from logocli_ess.patches import BINS, DIRECTIONS, PATCH_VALUES, SIFT_VALUES

QUADRANTS = 4
MIN_PROBABILITY = 0.02
"""A word less likely than this is absent from a patch."""

_CHUNK = 512
_BATCH = 512
_STEPS = (1000, 40_000)
_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 0.1
_LOGO_SHARE = 0.4
_HARD_SHARE = 0.1
_MINING_POINTS = (0.25, 0.55)
_INVERTED_SHARE = 0.15
_RECOLOURED_SHARE = 0.25
_INPUT_MEANS = np.repeat(np.array([32, 12], np.float32), [SIFT_VALUES, PATCH_VALUES - SIFT_VALUES])
_INPUT_STD = 40


@dataclass(frozen=True)
class Words:
    """The network's layers, each (inputs + 1, outputs) with the biases last.

    Output 0 is the background, and the words follow brand by brand.
    """

    layers: Sequence[Floats]

    def encode(self, patches: Pixels) -> tuple[Array, Floats]:
        """Return which of (N, 166) patches show any word, and their strengths from 0 to 1."""
        indices = np.empty(len(patches), np.int64)
        strengths = np.empty((len(patches), self.layers[-1].shape[1] - 1), np.float32)
        filled = 0
        for start in range(0, len(patches), _CHUNK):
            logits = _forward(self.layers, _normalise(patches[start : start + _CHUNK]))[-1]
            filled = _keep_strong(logits, start, indices, strengths, filled)
        return indices[:filled], strengths[:filled]


def learn_words(
    logos: Pixels,
    words: Array,
    background: Pixels,
    count: int,
    width: int,
    passes: float,
    seed: int,
) -> Words:
    """Learn `count` words from logo patches, each with its word from 0, and background patches."""
    rng = np.random.default_rng(seed)
    sizes = [PATCH_VALUES, width, width, count + 1]
    layers = [
        np.vstack([rng.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs)], dtype="f4")
        for inputs, outputs in pairwise(sizes)
    ]
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    permutations = symmetries()
    logo_rows = int(_BATCH * _LOGO_SHARE)
    steps = int(np.clip(passes * len(logos) / logo_rows, *_STEPS))
    # Every brand gets the same share of the samples, however many logos it has.
    brands = words // QUADRANTS
    weights = 1 / np.bincount(brands)[brands]
    logo_batches = rng.choice(len(logos), (steps, logo_rows), p=weights / weights.sum())
    hard = np.arange(len(background))
    for step, logo_batch in enumerate(logo_batches):
        if step in [int(point * steps) for point in _MINING_POINTS]:
            hard = _hard_negatives(layers, background)
        background_rows = _BATCH - logo_rows
        negatives = np.append(
            rng.choice(hard, background_rows // 2),
            rng.choice(len(background), background_rows - background_rows // 2),
        )
        patches = np.vstack([logos[logo_batch], background[negatives]])
        targets = np.append(words[logo_batch] + 1, np.zeros(background_rows, int))
        # Background stays background when turned or mirrored, and logos vary in colour.
        transforms: Array = np.append(
            rng.random(logo_rows) < _INVERTED_SHARE,
            rng.integers(len(permutations), size=background_rows)
            * (rng.random(background_rows) < 0.5),
        )
        recoloured = rng.random(_BATCH) < _RECOLOURED_SHARE
        recoloured[:logo_rows] |= transforms[:logo_rows].astype(bool)
        colour_sources = np.where(recoloured, rng.permutation(_BATCH), np.arange(_BATCH))
        sift = np.take_along_axis(patches, permutations[transforms], axis=1)
        inputs = _normalise(np.hstack([sift, patches[colour_sources, SIFT_VALUES:]]))
        rate = _LEARNING_RATE * min((step + 1) / 100, 1, 1.5 * (1 - step / steps))
        gradients = _gradients(layers, inputs, targets)
        for layer, grad, moment in zip(layers, gradients, moments, strict=True):
            _adam(layer.ravel(), grad.ravel(), moment[0].ravel(), moment[1].ravel(), rate, step + 1)
    # Rounded as the model file will hold them.
    return Words([layer.astype(np.float16).astype(np.float32) for layer in layers])


def symmetries() -> Array:
    """Return (16, 128) SIFT index permutations: each rotation and flip, plain then inverted.

    Row 0 is the identity, and row 1 inverts the contrast.
    """
    plain = np.arange(SIFT_VALUES).reshape(BINS, BINS, DIRECTIONS)
    mirrored = plain[:, ::-1, (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS]
    return np.array(
        [
            np.roll(np.rot90(start, turns), inverted - turns * DIRECTIONS // 4, axis=2).ravel()
            for start in (plain, mirrored)
            for turns in range(4)
            for inverted in (0, DIRECTIONS // 2)
        ],
        np.uint8,
    )


def _hard_negatives(layers: Sequence[Floats], background: Pixels) -> Array:
    chunks = np.array_split(background, -(-len(background) // (4 * _CHUNK)))
    logits = (_forward(layers, _normalise(chunk))[-1] for chunk in chunks)
    margins = np.concatenate([rows[:, 0] - rows[:, 1:].max(axis=1) for rows in logits])
    return np.argsort(margins)[: int(_HARD_SHARE * len(margins)) + 1]


def _forward(layers: Sequence[Floats], inputs: Floats) -> list[Floats]:
    """Return the inputs of each layer, and then the logits."""
    values = [inputs]
    for layer in layers:
        values.append(values[-1] @ layer[:-1])
        _add_bias(values[-1], layer[-1], layer is not layers[-1])
    return values


def _gradients(layers: Sequence[Floats], inputs: Floats, targets: Array) -> list[Floats]:
    """Return the gradient of the mean cross-entropy for each layer."""
    *values, logits = _forward(layers, inputs)
    # The floor keeps denormal numbers, which are slow, out of the products below.
    errors = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -25))
    errors /= errors.sum(axis=1, keepdims=True) * len(targets)
    errors[np.arange(len(targets)), targets] -= 1 / len(targets)
    gradients = [np.empty_like(layer) for layer in layers]
    for depth in reversed(range(len(layers))):
        np.matmul(values[depth].T, errors, out=gradients[depth][:-1])
        errors.sum(axis=0, out=gradients[depth][-1])
        if depth:
            errors = errors @ layers[depth][:-1].T
            errors *= values[depth] > 0
    return gradients


@njit(cache=True, fastmath=True)
def _normalise(patches: Pixels) -> Floats:
    inputs = np.empty(patches.shape, np.float32)
    for row in range(len(patches)):
        for column in range(patches.shape[1]):
            value = np.float32(patches[row, column])
            inputs[row, column] = (value - _INPUT_MEANS[column]) * np.float32(1 / _INPUT_STD)
    return inputs


@njit(cache=True, fastmath=True)
def _add_bias(values: Floats, biases: Floats, rectify: bool) -> None:
    least = np.float32(0 if rectify else -3e38)
    for row in range(len(values)):
        for column in range(len(biases)):
            values[row, column] = max(values[row, column] + biases[column], least)


@njit(cache=True, fastmath=True, error_model="numpy")
def _adam(
    weights: Floats, gradients: Floats, means: Floats, squares: Floats, rate: float, step: int
) -> None:
    step_size = np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    decay = np.float32(1 - rate * _WEIGHT_DECAY)
    tiny = np.float32(1e-12)
    for index in range(len(weights)):
        gradient = gradients[index] + tiny
        means[index] += np.float32(0.1) * (gradient - means[index])
        squares[index] += np.float32(0.01) * (gradient * gradient - squares[index])
        move = means[index] / (np.sqrt(squares[index]) + np.float32(1e-8))
        weights[index] = decay * weights[index] - step_size * move


@njit(cache=True, fastmath=True)
def _keep_strong(logits: Floats, start: int, indices: Array, strengths: Floats, filled: int) -> int:
    """Append the patches in which a word rivals the background; return the new `filled`.

    Strength is linear in log-probability: 0 at `MIN_PROBABILITY` or below, and 1 at certainty.
    """
    log_range = np.float32(-np.log(MIN_PROBABILITY))
    for row in range(len(logits)):
        word_logits = logits[row, 1:]
        likely = 0
        threshold = logits[row, 0] - log_range
        for word in range(len(word_logits)):
            likely += word_logits[word] > threshold
        if not likely:
            continue
        top = logits[row, 0]
        for word in range(len(word_logits)):
            top = max(top, word_logits[word])
        total = np.float32(0)
        for logit in logits[row]:
            if logit > top - 6:
                total += np.exp(logit - top)
        threshold = top + np.log(total) - log_range
        for word in range(len(word_logits)):
            strengths[filled, word] = max(word_logits[word] - threshold, np.float32(0)) / log_range
        indices[filled] = start + row
        filled += 1
    return filled
