"""The feature that tells what each logo is on."""

from functools import cached_property

import numpy as np

from logocli import (
    MOTION,
    REPLACED,
    TRAVEL,
    Array,
    Feature,
    Features,
    Floats,
    Parts,
    Photo,
    Regions,
)
from logocli_deep.assets.cells import describe_cells
from logocli_deep.assets.perceptron import bundled_perceptron, bundled_prompts
from logocli_deep.backbones.embedding import EMBEDDING, Embedding, embedding_space
from logocli_deep.backbones.weights import DIGESTS, SIGLIP
from logocli_deep.options import EmbeddingOptions, SurroundingsOptions

_OVERVIEW_SIDE = 400
_LEVELS = 64  # Finer steps would only take room in the store.
_PROMPT_SCALE = 20

# No footage that a bundled part may learn from moves, so these likelihood ratios are priors.
_IF_REPLACED = {"LED board": 8}
_IF_MOVING = {"LED board": 2, "clothing": 3, "vehicle": 3, "product": 3}
_IF_TRAVELLED, _MIN_TRAVEL = {"graphic": 0.001}, 0.015


class Surroundings(Feature):
    """Tells what each logo is on, from its crop, the colours around it and the whole scene."""

    name = "surroundings"
    cache_version = 1
    gives_appearance = False
    options_type = SurroundingsOptions
    options: SurroundingsOptions
    follows = tuple(f"{Embedding.name}.{option}" for option in SurroundingsOptions.model_fields)

    def objection(self, parts: Parts) -> str | None:
        if embedding_space(parts.features) != self._embedding.space:
            return f"it needs the feature '{Embedding.name}', with the same backbone."
        return None

    def prepare(self) -> None:
        if self._has_weights:
            self._embedding.prepare()

    def fingerprint(self) -> str:
        return self._embedding.fingerprint()

    def describe(self, photo: Photo, regions: Regions) -> Array:
        if not self._has_weights:
            return np.zeros((len(regions), 1), np.float32)
        overview = Photo(photo.shrunk(_OVERVIEW_SIDE)[0])
        scale = overview.width / photo.width, overview.height / photo.height
        scene = photo.shared((self.name, self.options.int8), lambda: self._scene(overview))
        cells = describe_cells(overview, regions.scaled(scale))
        return np.rint(np.hstack([cells, scene.repeat(len(cells), axis=0)]) * _LEVELS) / _LEVELS

    def recognise_assets(self, features: Features, regions: Regions) -> dict[str, Array]:
        if not self._has_weights:
            return {}
        odds = bundled_perceptron().probabilities(perceptron_inputs(features))
        evidence = (
            (regions.column(REPLACED, bool), _IF_REPLACED),
            (regions.column(MOTION) == "moving", _IF_MOVING),
            (regions.column(TRAVEL, float) > _MIN_TRAVEL, _IF_TRAVELLED),
        )
        for holds, ratios in evidence:
            for asset, ratio in ratios.items():
                odds[asset] = odds[asset] * np.where(holds, ratio, 1)
        total = sum(odds.values())
        return {asset: values / total for asset, values in odds.items()}

    def _scene(self, overview: Photo) -> Floats:
        whole = Regions(np.array([[0, 0, overview.width, overview.height]]))
        return _prompt_scores(self._embedding.describe(overview, whole)[EMBEDDING])

    @cached_property
    def _embedding(self) -> Embedding:
        return Embedding(EmbeddingOptions(**self.options.model_dump()))

    @cached_property
    def _has_weights(self) -> bool:
        return self._embedding.space == DIGESTS[SIGLIP]


def perceptron_inputs(features: Features) -> Floats:
    return np.hstack([features[Surroundings.name], _prompt_scores(features[EMBEDDING])])


def _prompt_scores(embeddings: Floats) -> Floats:
    """Compare with sentences such as "a logo on a shirt". A raw embedding mostly says the brand."""
    cosines = embeddings @ bundled_prompts().T
    return _PROMPT_SCALE * (cosines - cosines.mean(axis=1, keepdims=True))
