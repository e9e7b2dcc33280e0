"""Evidence from the labels that proposers give to their regions."""

import numpy as np

from logocli import BACKGROUND, HINT, Array, Regions
from logocli_deep.columns import BRAND_PROBABILITY, CORRELATION
from logocli_deep.scoring.table import Cue

_POOR_MATCH, _FULL_MATCH = 0.7, 0.95


def label_cue(regions: Regions) -> Cue:
    brands = np.unique(regions.labels[regions.labels != BACKGROUND])
    is_labelled = regions.labels[:, None] == brands
    shares = regions.column(BRAND_PROBABILITY, float)
    probabilities = regions.scores * ~regions.column(HINT, bool) * np.where(shares > 0, shares, 1)
    columns = {"adapted": probabilities, "match": match_strengths(regions)}
    return Cue(brands, is_labelled, {name: is_labelled * x[:, None] for name, x in columns.items()})


def match_strengths(regions: Regions) -> Array:
    """Return, from 0 to 1, how closely each region repeats the pixels of a template."""
    correlations = regions.column(CORRELATION, np.float32)
    return np.clip((correlations - _POOR_MATCH) / (_FULL_MATCH - _POOR_MATCH), 0, 1)
