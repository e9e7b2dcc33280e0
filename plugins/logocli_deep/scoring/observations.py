"""What is known of a photo's regions before any brand is weighed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logocli import HINT, Array, Floats, Labels, Regions, box_overlaps
from logocli_deep.scoring.claims import Claims, same_place
from logocli_deep.scoring.clues import logit
from logocli_deep.text.matching import Matches
from logocli_deep.text.words import HAN


class Readings(NamedTuple):
    """How the regions' text spells some brands."""

    brands: Labels
    matches: Matches


@dataclass(frozen=True)
class Observations:
    """One row for each region.

    Attributes:
        context: The columns of `text.context.Context`; all 0 in a model that reads no text.
        predicted_ious: How well each box is thought to fit its logo; 1 if nothing was trained.
        name_shares: The log of each wanted name's share of a vote among all names.
        logo_likeness: How much better "a logo" describes the crop than other things do.
    """

    regions: Regions
    embeddings: Floats
    texts: Labels
    context: Mapping[str, Floats]
    predicted_ious: Floats
    name_shares: Claims
    logo_likeness: Floats
    readings: Readings | None

    @cached_property
    def objectness(self) -> Floats:
        """The chance that each box is a logo's. One with only a hint borrows from others."""
        hint = self.regions.column(HINT, bool)
        borrowed = (box_overlaps(self.regions.boxes, self.regions.boxes) * self._sure).max(axis=1)
        return np.where(hint, borrowed, self._sure)

    @cached_property
    def together(self) -> Array:
        return same_place(self.regions.boxes)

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

    def legible_texts(self) -> Labels:
        """Return each region's text on one line, or nothing where it may well be misread."""
        letters = np.array([sum(map(str.isalpha, text)) for text in self.texts])
        is_legible = (self.context["confidence"] >= 0.85) & (letters >= 2)
        return np.where(is_legible, [" ".join(text.split()) for text in self.texts], "")

    def logo_clues(self) -> dict[str, Array]:
        """Return the clues to whether each region is a logo, of whatever brand."""
        context, scores = self.context, np.minimum(self.context["scores"], 2)
        words = np.array([len(text.split()) for text in self.texts])
        return {
            "objectness": logit(self.objectness),
            "objectness_nearby": logit((self.together * self._sure).max(axis=1)),
            "logo_likeness": self.logo_likeness,
            "written": context["confidence"] * (np.char.str_len(self.texts) > 1),
            "wordy": np.log1p(np.maximum(words - 4, 0)),
            "cut": context["cut"],
            "beside": np.log1p(context["beside"]),
            "lower_case": np.log1p(context["lower_case"]),
            "paragraph": np.log1p(np.maximum(context["paragraph"] - 2, 0)),
            "prose": np.log1p(context["prose"] / 10),
            "scores": scores,
            "score_bar": np.minimum(scores, 1) * context["overlay"],
            "caption": np.minimum(context["beside"], 1) * context["overlay"],
        }

    def gate_clues(self, brands: Labels) -> dict[str, Array]:
        """Return those clues, and those that ask more of a name which is an everyday word."""
        clues = {name: own[:, None] for name, own in self.logo_clues().items()}
        matches = self.matches(brands)
        spelt = np.clip(4 * matches.similarity - 1.6, 0, 1)
        word = spelt * matches.everyday
        others = (~self.together & (self._sure > 0.6)).sum(axis=1, keepdims=True)
        return clues | {
            "spelt": spelt,
            "everyday_word": word,
            "everyday_word_alone": word * self.context["fill"][:, None],
            "everyday_word_likeness": word * clues["logo_likeness"],
            "everyday_word_objectness": word * clues["objectness_nearby"],
            "everyday_word_among_logos": word * (matches.similarity > 0.9) * np.clip(others / 4 - 1.5, 0, 1),
        }

    @property
    def _sure(self) -> Floats:
        return np.where(self.regions.column(HINT, bool), 0, self.regions.scores)
