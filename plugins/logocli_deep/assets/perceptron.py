"""The bundled weights that recognise assets. `training/fit_assets.py` makes them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import scipy

from logocli import Array, Floats, Labels

PROMPTS_FILE, PERCEPTRON_FILE = (
    Path(__file__).parents[1] / "data" / name for name in ("asset-prompts.npy", "assets.npz")
)


@dataclass(frozen=True)
class Perceptron:
    """One hidden layer of rectified units, under a softmax over the `assets`."""

    assets: Labels
    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_biases: Floats

    def probabilities(self, inputs: Floats) -> dict[str, Array]:
        """Return each asset's (N,) probabilities, for (N, D) inputs."""
        hidden = np.maximum(inputs @ self.hidden_weights + self.hidden_biases, 0)
        shares = scipy.special.softmax(hidden @ self.output_weights + self.output_biases, axis=1)
        return dict(zip(self.assets.tolist(), shares.T, strict=True))


@cache
def bundled_perceptron() -> Perceptron:
    with np.load(PERCEPTRON_FILE) as arrays:
        return Perceptron(**arrays)


@cache
def bundled_prompts() -> Floats:
    """Return SigLIP's (prompts, D) vectors of sentences that describe assets and scenes."""
    return np.load(PROMPTS_FILE).astype(np.float32)
