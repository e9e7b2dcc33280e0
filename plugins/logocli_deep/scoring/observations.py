"""What is known of a photo's regions before any brand is weighed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logocli import BACKGROUND, HINT, Array, Floats, Labels, Regions, box_areas, box_overlaps
from logocli_deep.columns import BRAND_PROBABILITY, CORRELATION, IS_TEXT
from logocli_deep.record import isin_brands
from logocli_deep.scoring.claims import Claims, same_place
from logocli_deep.text.matching import Matches
from logocli_deep.text.words import HAN

_POOR_MATCH, _FULL_MATCH = 0.7, 0.95


class Readings(NamedTuple):
    """How the regions' text spells some brands."""

    brands: Labels
    matches: Matches


@dataclass(frozen=True)
class Observations:
    """One row for each region.

    Attributes:
        context: The columns of `text.context.Context`; all 0 in a model that reads no text.
        name_shares: The log of each wanted name's share of a vote among all names.
        logo_likeness: How much better "a logo" describes the crop than other things do.
        logo_odds: The log-odds that the region is a logo, of whatever brand.
        earlier: For a training's `Examples`, what all the evidence before them makes of it.
    """

    regions: Regions
    embeddings: Floats
    layouts: Floats
    texts: Labels
    context: Mapping[str, Floats]
    name_shares: Claims
    logo_likeness: Floats
    readings: Readings | None
    logo_odds: Floats
    earlier: Claims

    @cached_property
    def objectness(self) -> Floats:
        """The chance that each box is a logo's. One with only a hint borrows from others."""
        borrowed = (self.overlaps * self.probabilities).max(axis=1)
        return np.where(self.regions.column(HINT, bool), borrowed, self.probabilities)

    @cached_property
    def together(self) -> Array:
        return same_place(self.regions.boxes)

    @cached_property
    def overlaps(self) -> Array:
        return box_overlaps(self.regions.boxes, self.regions.boxes)

    @cached_property
    def match_strengths(self) -> Array:
        """From 0 to 1, how closely each region repeats the pixels of a template."""
        correlations = self.regions.column(CORRELATION, np.float32)
        return np.clip((correlations - _POOR_MATCH) / (_FULL_MATCH - _POOR_MATCH), 0, 1)

    @cached_property
    def adapted_scores(self) -> Array:
        """The probabilities of the regions that a proposer has labelled; 0 for the others."""
        is_labelled = self.regions.labels != BACKGROUND
        return self.regions.scores * (is_labelled & ~self.regions.column(HINT, bool))

    def matched(self, brands: Labels) -> Array:
        """Return (regions, brands) of `match_strengths`, each in the column of its brand."""
        return self._by_label(self.match_strengths, brands)

    def adapted(self, brands: Labels) -> Array:
        """Return (regions, brands): the probabilities that proposers give to their labels."""
        shares = self.regions.column(BRAND_PROBABILITY, float)
        return self._by_label(self.adapted_scores * np.where(shares > 0, shares, 1), brands)

    def columns(self, rows: Array | list[int]) -> Mapping[str, Array]:
        """Return the columns that these regions pass on to their detections."""
        return self.regions[rows].without_columns(BRAND_PROBABILITY, CORRELATION, IS_TEXT).data

    def _by_label(self, values: Array, brands: Labels) -> Array:
        table = np.zeros((len(values), len(brands)), np.float32)
        for label in set(self.regions.labels[values > 0].tolist()):
            table += np.outer(values * (self.regions.labels == label), isin_brands(brands, [label]))
        return table

    def shares_of(self, brands: Labels, least: float) -> Array:
        """Return (regions, brands) of `name_shares`, from `least` up."""
        return np.maximum(self.name_shares.of(brands), least)

    def matches(self, brands: Labels) -> Matches:
        """Return how each region's text matches these brands' names."""
        if not self.readings:
            return Matches(*np.zeros((len(Matches._fields), len(self.regions), len(brands))))
        own, tables = self.readings
        return Matches(*(Claims(own, table).of(brands).clip(0) for table in tables))

    def spells_another(self, brands: Labels) -> Array:
        """Return (regions, brands): near 1 where text is clearly read, and is not the name."""
        # Chinese beside Latin letters may well be the same name, so only those count then.
        latin = [sum(c.isascii() and c.isalnum() for c in text) for text in self.texts]
        letters = np.where(latin, latin, [len(HAN.findall(text)) for text in self.texts])
        is_clear = self.context["confidence"] ** 4 * np.clip((letters - 1) / 3, 0, 1)
        return is_clear[:, None] * np.clip(2.4 - 4 * self.matches(brands).similarity, 0, 1)

    def in_another_word(self, brands: Labels) -> Array:
        """Return `spells_another`, which a bare symbol takes from the logo that it is a part of."""
        own = self.spells_another(brands)
        boxes, is_bare = self.regions.boxes, np.char.str_len(self.texts) < 2
        holds = self.together & (box_areas(boxes) > box_areas(boxes)[:, None]) & ~is_bare
        whole = np.where(holds, self.objectness + 1, 0).argmax(axis=1)
        return np.where((is_bare & holds.any(axis=1))[:, None], own[whole], own)

    def legible_texts(self) -> Labels:
        """Return the text of the logo at each region's place, unless it may well be misread."""
        letters = np.array([sum(map(str.isalpha, text)) for text in self.texts])
        is_legible = (
            (self.context["confidence"] >= 0.85) & (letters >= 2) & (self.context["cut"] == 0)
        )
        merit = (self.together & is_legible) * (1 + self.objectness + 0.1 * np.eye(len(letters)))
        texts = np.array([" ".join(text.split()) for text in self.texts])
        return np.where(merit.any(axis=1), texts[merit.argmax(axis=1)], "")

    @cached_property
    def probabilities(self) -> Floats:
        """The proposers' scores. Mere lettering gets 0, and any other hint an even chance."""
        is_lettering = self.regions.column(IS_TEXT, bool)
        return np.where(self.regions.column(HINT, bool), 0.5 * ~is_lettering, self.regions.scores)
