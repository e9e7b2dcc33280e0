"""From every region's odds to the logos in a photo, named or not."""

from collections.abc import Sequence

import numpy as np

from logocli import TEXT, UNKNOWN, Array, Floats, Regions, box_overlaps
from logocli_deep.record import isin_brands
from logocli_deep.scoring.claims import Claims, contested, same_place, unclaimed
from logocli_deep.scoring.clues import Logistic, weigh
from logocli_deep.scoring.evidence.by_example import Examples, Predictions
from logocli_deep.scoring.observations import Observations
from logocli_deep.scoring.placements import LEAST_ODDS, Place, unclaimed_symbols

_BRANDS_A_REGION = 2


Trained = tuple[Examples, Predictions]


def named_logos(
    seen: Observations, claims: Claims, trainings: Sequence[Trained], extent: Logistic | None
) -> Regions:
    """Return the brands' logos. The last of the `trainings` that has a brand frames its logos."""
    if not len(claims.brands):
        return Regions.empty()
    usual = trainings[-1][1].boxes(seen) if trainings else seen.regions.boxes
    brands, odds = claims.brands, contested(claims.odds, _contenders(seen, claims, usual))
    leaders = np.argsort(-odds, axis=1, kind="stable")[:, :_BRANDS_A_REGION]
    leading = np.full(odds.shape, LEAST_ODDS)
    np.put_along_axis(leading, leaders, np.take_along_axis(odds, leaders, axis=1), axis=1)
    symbols, found = unclaimed_symbols(seen, odds), []
    for column in np.flatnonzero(leading.max(axis=0) > LEAST_ODDS):
        brand, own = str(brands[column]), leading[:, column]
        examples, predicted = next(
            (
                training
                for training in trainings[::-1]
                if isin_brands(training[0].brands, [brand]).any()
            ),
            (None, None),
        )
        if examples and predicted and examples.extent:
            place = Place(seen, brand, own, predicted.boxes(seen))
            index = int(isin_brands(examples.brands, [brand]).argmax())
            clues = place.learned_clues(examples, index, predicted, extent)
            found.append(place.learned_logos(weigh(clues, examples.extent)))
        elif extent and not examples:
            place = Place(seen, brand, own, seen.regions.boxes)
            found.append(place.logos(place.framing(extent), symbols))
        else:  # Without weights that choose a box, the core's suppression and voting do.
            rows = np.flatnonzero(own > LEAST_ODDS)
            boxes = (predicted.boxes(seen) if predicted else usual)[rows]
            found.append(Regions(boxes, own[rows], [brand] * len(rows), seen.columns(rows)))
    return Regions.merge(found)


def unknown_logos(seen: Observations, claims: Claims) -> Regions:
    """Return the likely logos that no brand claims, each with the text read in it."""
    # A brand that falls short has no claim on a logo which plainly spells something else.
    odds = claims.odds - 4 * seen.in_another_word(claims.brands) * (claims.odds < 0)
    scores = unclaimed(seen.logo_odds, odds, seen.together)
    labels = [UNKNOWN] * len(scores)
    columns = {**seen.columns(np.arange(len(scores))), TEXT: seen.legible_texts()}
    return Regions(seen.regions.boxes, scores, labels, columns)[scores > -2]


def _contenders(seen: Observations, claims: Claims, boxes: Floats) -> Array:
    """A box that spells its brand is not beaten by one that spans the next board too."""
    spelt = (seen.matches(claims.brands).similarity * (claims.odds > 0)).max(axis=1)
    return same_place(boxes) & ((spelt <= 0.85)[:, None] | (box_overlaps(boxes, boxes) > 0.55))
