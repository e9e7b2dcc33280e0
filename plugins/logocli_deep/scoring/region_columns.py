"""The columns that describe a region, whatever its brand."""

import numpy as np
import scipy

from logocli import (
    BACKGROUND,
    FRAME,
    HINT,
    TEXT,
    Array,
    Features,
    Labels,
    Regions,
    at_one_place,
    box_areas,
    box_overlaps,
)
from logocli_deep.columns import IS_SYMBOL, IS_TEXT, IS_UNION
from logocli_deep.text.context import Context
from logocli_deep.text.feature import TEXT_CONTEXT
from logocli_deep.text.matching import tokens
from logocli_deep.text.words import HAN

_COUNTS = "beside", "lower_case", "paragraph", "scores", "prose"
_LEGIBLE_CONFIDENCE = 0.85
_HINT_OBJECTNESS = 0.2  # Of a region whose proposer gives no probabilities.


def region_columns(regions: Regions, features: Features) -> dict[str, Array]:
    """Return (regions,) columns. In a model that reads no text, those of the text are all 0."""
    texts, context = texts_of(features, len(regions)), _context(features, len(regions))
    words = [tokens(text) for text in texts]
    # Chinese beside Latin letters may well be the same name, so only those count then.
    latin = [sum(letter.isascii() and letter.isalnum() for letter in text) for text in texts]
    letters = np.where(latin, latin, [len(HAN.findall(text)) for text in texts])
    sides = np.linalg.norm(regions.corners[:, [1, 3]] - regions.corners[:, :1], axis=2) + 1e-3
    probabilities = objectness(regions)
    return {
        **context,
        **{name: np.log1p(context[name]) for name in _COUNTS},
        "score_bar": np.minimum(context["scores"], 1) * context["overlay"],
        "caption": np.minimum(context["beside"], 1) * context["overlay"],
        "legible": context["confidence"] ** 4 * np.clip((letters - 1) / 3, 0, 1),
        "words": np.log1p([len(text.split()) for text in texts]),
        "repeats": np.array([len(set(spelt)) < len(spelt) for spelt in words]),
        "objectness": scipy.special.logit(np.clip(probabilities, 0.02, 0.95)),
        "crowding": np.full(len(regions), np.log1p(_most_logos_in_a_frame(regions))),
        **{name: regions.column(name, bool) for name in (IS_TEXT, IS_SYMBOL, IS_UNION)},
        "is_turned": regions.is_turned,
        "size": np.log(np.clip(box_areas(regions.outlines), 10**2, 100**2)),
        "aspect": np.abs(np.log(sides[:, 0] / sides[:, 1])),
    }


def objectness(regions: Regions) -> Array:
    """Return the probability that each box is a logo's. One without its own borrows by IoU."""
    probabilities, hints = regions.scores.astype(float), regions.column(HINT, bool) > 0
    overlaps = box_overlaps(regions.outlines[hints], regions.outlines)
    borrowed = (overlaps * _general_scores(regions)).max(axis=1, initial=0)
    is_other = ~regions.column(IS_TEXT, bool) & (regions.labels == BACKGROUND)
    probabilities[hints] = np.maximum(borrowed, _HINT_OBJECTNESS * is_other[hints])
    return probabilities


def texts_of(features: Features, count: int) -> Labels:
    return features.get(TEXT, np.zeros(count, np.str_))


def legible_texts(regions: Regions, features: Features) -> Labels:
    """Return the text of the logo at each region's place, unless it may well be misread."""
    texts, context = texts_of(features, len(regions)), _context(features, len(regions))
    letters = np.array([sum(map(str.isalpha, text)) for text in texts])
    is_legible = context["confidence"] >= _LEGIBLE_CONFIDENCE
    is_legible &= (letters >= 2) & (context["cut"] == 0)
    together = at_one_place(regions.outlines, regions.outlines)
    merits = (together & is_legible) * (1 + objectness(regions) + 0.1 * np.eye(len(regions)))
    spaced = np.array([" ".join(text.split()) for text in texts])
    return np.where(merits.any(axis=1), spaced[merits.argmax(axis=1)], "")


def _most_logos_in_a_frame(regions: Regions) -> int:
    """Summed over the frames of one call, any scene would pass for a wall of sponsors."""
    is_likely = _general_scores(regions) > 0.5
    return int(np.bincount(regions.column(FRAME, int)[is_likely]).max(initial=0))


def _general_scores(regions: Regions) -> Array:
    is_derived = regions.column(HINT, bool) | regions.column(IS_UNION, bool)
    return regions.scores * ~is_derived * (regions.labels == BACKGROUND)


def _context(features: Features, count: int) -> dict[str, Array]:
    block = features.get(TEXT_CONTEXT, np.zeros((count, len(Context._fields)), np.float32))
    return dict(zip(Context._fields, block.T, strict=True))
