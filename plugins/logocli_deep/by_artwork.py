"""Evidence from brands' artwork."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from logocli import Array, Describer, Floats, Labels, Pixels
from logocli_deep.embedding import split
from logocli_deep.record import Record
from logocli_deep.rendering import describe_artwork
from logocli_deep.vectors import stacked, unit

_NEAREST_STRANGERS = 3


@dataclass(frozen=True)
class Artworks(Record):
    """One vector for each picture of a mark, in a space where the mark counts more than its look.

    Attributes:
        brands: The brand of each vector.
        photo_centre: The mean of crops from photos; `artwork_centre` is that of rendered artwork.
        strangers: The vectors of other marks. What resembles them too is no close match.
        weights: Turn `clues` into the log-odds that a logo is the mark.
    """

    brands: Labels
    vectors: Floats
    whitening: Floats
    photo_centre: Floats
    artwork_centre: Floats
    strangers: Floats
    weights: Floats

    def adding(self, brand: str, artwork: Pixels, describer: Describer) -> Self:
        vector = self.summary(split(describe_artwork(artwork, describer))[0])
        vectors = np.vstack([self.vectors, vector])
        return replace(self, brands=np.append(self.brands, brand), vectors=vectors)

    def keeping(self, kept: Array) -> Self:
        return replace(self, brands=self.brands[kept], vectors=self.vectors[kept])

    def summary(self, views: Floats) -> Floats:
        return unit(unit((views - self.artwork_centre) @ self.whitening).mean(axis=0))

    def evidence(self, looks: Floats) -> Floats:
        """Return the (regions, pictures) log-odds that a crop shows the mark."""
        return self.clues(looks) @ self.weights

    def clues(self, looks: Floats) -> Floats:
        """Return (regions, pictures, 3)."""
        placed = unit((looks - self.photo_centre) @ self.whitening)
        likeness = 10 * placed @ self.vectors.T
        nearest = np.sort(placed @ self._strangers.T, axis=1)[:, -_NEAREST_STRANGERS:]
        commonness = 10 * nearest.sum(axis=1, keepdims=True) / _NEAREST_STRANGERS
        return stacked(6 * np.tanh(likeness / 6), commonness)

    @cached_property
    def _strangers(self) -> Floats:
        return self.strangers[(self.strangers @ self.vectors.T).max(axis=1, initial=0) < 0.7]
