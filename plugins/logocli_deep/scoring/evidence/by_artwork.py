"""Evidence from brands' artwork."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from logocli import Array, Brand, Describer, Features, Floats, Regions, State, unit
from logocli_deep.backbones import spaces
from logocli_deep.backbones.embedding import EMBEDDING, embedding_space
from logocli_deep.backbones.weights import DIGESTS, SIGLIP
from logocli_deep.scoring.evidence.base import Evidence
from logocli_deep.scoring.evidence.rendering import embed_artwork
from logocli_deep.scoring.table import Cue

_NEAREST_NEGATIVES = 3
_MIN_LOGIT = -6.0


@dataclass(frozen=True)
class Artworks(Evidence):
    """One vector for each picture of a mark, in a space where the mark counts more than its look.

    Attributes:
        photo_centre: The mean of crops from photos; `artwork_centre` is that of rendered artwork.
        negatives: The vectors of other marks. What resembles them too is no close match.
        weights: Turn the `similarities` into a logit, which means the same for any backbone.
    """

    key = "artworks"
    per_row = ("vectors",)

    weights: Mapping[str, Array]
    vectors: Floats
    whitening: Floats
    photo_centre: Floats
    artwork_centre: Floats
    negatives: Floats

    @classmethod
    def initial(cls, bundled: State, describer: Describer) -> Self | None:
        return cls.restored(spaces.known_space(embedding_space(describer.features)), cls.key)

    @classmethod
    def in_space(cls, centre: Floats, whitening: Floats) -> Self:
        """Return no artwork, for a backbone whose space was learned from a user's photos."""
        usual = cls.restored(spaces.known_space(DIGESTS[SIGLIP]), cls.key)
        assert usual
        none = np.empty((0, len(centre)), np.float32)
        return cls(usual.brands, usual.weights, none, whitening, centre, centre, none)

    def adding(self, brands: Sequence[Brand], describer: Describer) -> Self:
        pictures = [(brand.name, picture) for brand in brands for picture in brand.artwork]
        vectors = [self.summary(embed_artwork(picture, describer)) for _, picture in pictures]
        owners = np.array([*self.brands, *(name for name, _ in pictures)], np.str_)
        return replace(self, brands=owners, vectors=np.vstack([self.vectors, *vectors]))

    def summary(self, views: Floats) -> Floats:
        return unit(unit((views - self.artwork_centre) @ self.whitening).mean(axis=0))

    def cue(self, regions: Regions, features: Features) -> Cue:
        terms = {**self.similarities(features[EMBEDDING]), "bias": 1}
        logits = sum(weight * terms[name] for name, weight in self.weights.items())
        strength = np.maximum(logits - _MIN_LOGIT, 0)
        return Cue(self.brands, strength, {"artwork": strength})

    def similarities(self, embeddings: Floats) -> dict[str, Array]:
        """Return scaled cosines: (regions, brands) to the artwork, and (regions, 1) to others."""
        placed = unit((embeddings - self.photo_centre) @ self.whitening)
        nearest = np.sort(placed @ self._negatives.T, axis=1)[:, -_NEAREST_NEGATIVES:]
        return {
            "likeness": 6 * np.tanh(10 * placed @ self.vectors.T / 6),
            "commonness": 10 * nearest.sum(axis=1, keepdims=True) / _NEAREST_NEGATIVES,
        }

    @cached_property
    def _negatives(self) -> Floats:
        return self.negatives[(self.negatives @ self.vectors.T).max(axis=1, initial=0) < 0.7]
