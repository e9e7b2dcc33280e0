"""From every region's odds to the logos in a photo, named or not."""

import numpy as np

from logocli import TEXT, UNKNOWN, Array, Floats, Labels, Regions, box_overlaps
from logocli_deep.scoring.claims import Claims, contested, same_place, unclaimed
from logocli_deep.scoring.clues import Logistic
from logocli_deep.scoring.gate import logo_clues
from logocli_deep.scoring.observations import Observations
from logocli_deep.scoring.placements import LEAST_ODDS, Place, unclaimed_symbols
from logocli_deep.scoring.record import among

_BRANDS_A_REGION = 2


def named_logos(
    seen: Observations, claims: Claims, refined: Floats, learned: Labels, extent: Logistic | None
) -> Regions:
    """Return the brands' logos. Those `learned` from labelled boxes get the `refined` boxes."""
    if not len(claims.brands):
        return Regions.empty()
    brands, odds = claims.brands, contested(claims.odds, _contenders(seen, claims, refined))
    placed = ~among(brands, learned) & (extent is not None)
    found = [Regions(refined).named(odds[:, ~placed], brands[~placed].tolist(), _BRANDS_A_REGION)]
    if extent:
        leaders = np.argsort(-odds, axis=1, kind="stable")[:, :_BRANDS_A_REGION]
        leading = np.full(odds.shape, LEAST_ODDS)
        np.put_along_axis(leading, leaders, np.take_along_axis(odds, leaders, axis=1), axis=1)
        symbols = unclaimed_symbols(seen, odds)
        for column in np.flatnonzero(placed & (leading.max(axis=0) > LEAST_ODDS)):
            found.append(
                Place(seen, str(brands[column]), leading[:, column]).logos(extent, symbols)
            )
    return Regions.merge(found)


def unknown_logos(seen: Observations, claims: Claims, refined: Floats, logo: Logistic) -> Regions:
    """Return the likely logos that no brand claims, each with the text read in it."""
    # A brand that falls short has no claim on a logo which plainly spells something else.
    odds = claims.odds - 4 * seen.in_another_word(claims.brands) * (claims.odds < 0)
    scores = unclaimed(logo.log_odds(logo_clues(seen)), odds, same_place(refined))
    labels = [UNKNOWN] * len(scores)
    return Regions(seen.regions.boxes, scores, labels, {TEXT: seen.legible_texts()})[scores > -2]


def _contenders(seen: Observations, claims: Claims, boxes: Floats) -> Array:
    """A box that spells its brand is not beaten by one that spans the next board too."""
    spelt = (seen.matches(claims.brands).similarity * (claims.odds > 0)).max(axis=1)
    return same_place(boxes) & ((spelt <= 0.85)[:, None] | (box_overlaps(boxes, boxes) > 0.55))
