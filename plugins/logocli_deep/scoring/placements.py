"""One box for each logo. A brand's odds belong to the place; which box to draw is decided apart."""

import numpy as np
import scipy

from logocli import (
    HINT,
    Array,
    Regions,
    at_one_place,
    box_areas,
    box_overlaps,
    box_sides,
    first_at_each_place,
    vote_boxes,
)
from logocli_deep.scoring import lockups
from logocli_deep.scoring.clues import Logistic, both, logit
from logocli_deep.scoring.evidence.by_example import Examples, Predictions, extent_clues
from logocli_deep.scoring.observations import Observations
from logocli_deep.text.matching import tokens

LEAST_ODDS = -7.0
_VOTER, _LEARNED_VOTER = 0.6, 0.5
_BARE_VOTER = 0.45  # A bare symbol is often boxed with its tag, so its middle has a vote too.
_CLEAR_SYMBOL = 0.45
_BESIDE, _FRAMED = 0.3, 1.0


class Place:
    """The regions that may show one brand, with their log-odds."""

    def __init__(self, seen: Observations, brand: str, odds: Array, boxes: Array) -> None:
        self.rows = np.flatnonzero(odds > LEAST_ODDS)
        self.boxes, self.odds = boxes[self.rows], odds[self.rows]
        self._seen, self._brand = seen, brand
        self._is_hint = seen.regions.column(HINT, bool)[self.rows]
        self._together = seen.together[np.ix_(self.rows, self.rows)]
        self._best = np.where(self._together, self.odds, LEAST_ODDS).max(axis=1, initial=LEAST_ODDS)
        matches = seen.matches(np.array([brand]))
        self._similarity = np.where(matches.similarity > 0.35, matches.similarity, 0)[self.rows, 0]
        self._explained = matches.explained[self.rows, 0]

    def extent_clues(self) -> dict[str, Array]:
        """Return the clues to whether each box has the extent of the logo at its place."""
        seen, rows, spelt = self._seen, self.rows, self._similarity
        objectness, areas = seen.objectness[rows], np.log(box_areas(self.boxes))
        votes = self._together * (objectness + 0.05) * scipy.special.expit(self.odds + 2)
        votes /= votes.sum(axis=1, keepdims=True)
        sizes = np.clip(areas - votes @ areas, -2, 2)
        words = [tokens(text) for text in seen.texts[rows]]
        return {
            "objectness": logit(objectness),
            "behind": logit(objectness) - logit((self._together * objectness).max(axis=1)),
            "hint": self._is_hint,
            "shortfall": np.log1p(self._best - self.odds),
            "agreement": (votes * box_overlaps(self.boxes, self.boxes)).sum(axis=1),
            "smaller": np.maximum(-sizes, 0),
            "larger": np.maximum(sizes, 0),
            "spelt": spelt**2,
            "misses_name": ((self._together * spelt).max(axis=1) - spelt) * (spelt > 0),
            "other_text": spelt * (1 - self._explained),
            "repeats": np.array([len(set(own)) < len(own) for own in words]) * spelt,
            "cut": seen.context["cut"][rows],
        }

    def framing(self, extent: Logistic) -> Array:
        """Return the log-odds that each box frames the logo, for a brand without labelled boxes."""
        # The weights are fitted on brands new to the head. Where it is sure, it knows better.
        sureness = np.maximum(logit(self._seen.probabilities[self.rows]), 0)
        matched = self._seen.matched(np.array([self._brand]))[self.rows, 0]
        return extent.log_odds(self.extent_clues()) + 1.5 * sureness + 10 * matched

    def learned_clues(
        self, examples: Examples, column: int, predicted: Predictions, extent: Logistic | None
    ) -> dict[str, Array]:
        """Return the clues for a brand that has labelled boxes, in this `column` of `examples`."""
        shape, shown = examples.shapes[column], predicted.shown[:, column]
        clues = extent_clues(self._seen, self._brand, shape, shown, predicted, self.rows, self.odds)
        return clues | {"framing": self.framing(extent).clip(-4, 4) if extent else 0 * self.odds}

    def logos(self, framing: Array, symbols: Array) -> Regions:
        """Return the best box at each place, joined with the other parts of its logo.

        `symbols` are the boxes that may join a word as its symbol, though they are not recognised.
        """
        kept, odds, same = self._best_boxes(framing)
        parts = [self._part(row, odds[row], framing, same[row]) for row in kept]
        logos = lockups.joined(parts, symbols, self._objectness)
        boxes, logits = [logo.box for logo in logos], [logo.odds for logo in logos]
        columns = self._seen.columns([logo.row for logo in logos])
        return Regions(boxes, logits, [self._brand] * len(logos), columns)

    def learned_logos(self, framing: Array) -> Regions:
        """Return the best box at each place. Here the labels have taught what a whole logo is."""
        kept, odds, _ = self._best_boxes(framing)
        weights = np.exp(framing - framing.max())
        boxes = vote_boxes(self.boxes[kept], self.boxes, weights, _LEARNED_VOTER)
        # A doubtful box beside a better one is a part of that logo which the labels leave out.
        sure = both(odds[kept], framing[kept] + 1.5)
        reach = boxes + _BESIDE * box_sides(boxes).min(axis=1, keepdims=True) * [-1, -1, 1, 1]
        is_part = ((box_overlaps(reach, reach) > 0) & (sure > sure[:, None])).any(axis=1)
        odds = np.where(is_part & (sure < _FRAMED), np.minimum(sure, odds[kept]) - 1, odds[kept])
        return Regions(boxes, odds, [self._brand] * len(kept), self._seen.columns(self.rows[kept]))

    def _best_boxes(self, framing: Array) -> tuple[Array, Array, Array]:
        """Return one row for each place, every row's log-odds, and which rows are at one place."""
        # Boxes that show the brand on their own account come first, and share their best odds.
        is_shown = self.odds > np.minimum(self._best - 1, -1)
        odds = np.where(is_shown, self._best, self.odds)
        # Doubt about the extent ranks a logo lower, but never below an even chance.
        least = 0.1 + 0.3 * scipy.special.expit(both(odds, framing))
        odds = np.maximum(both(odds, framing + 1.5), np.minimum(odds, least))
        order = np.lexsort((-framing - np.minimum(self.odds, 0), ~is_shown))
        same = at_one_place(self.boxes, self.boxes)
        return order[first_at_each_place(self.boxes[order])], odds, same

    def _part(self, row: int, odds: float, framing: Array, at_its_place: Array) -> lockups.Part:
        spelt = self._similarity[row]
        min_iou = _VOTER if spelt else _BARE_VOTER
        (box,) = vote_boxes(self.boxes[[row]], self.boxes, scipy.special.expit(framing), min_iou)
        is_name = self._is_hint & (np.minimum(self._similarity, self._explained) > 0.85)
        # A box that holds a part of the name grows to hold all of it.
        if 0 < spelt < 0.99 and len(names := np.flatnonzero(at_its_place & is_name)):
            box, spelt = lockups.hull(box, self.boxes[names[0]]), self._similarity[names[0]]
        return lockups.Part(box, odds, spelt, self.rows[row])

    def _objectness(self, box: Array) -> float:
        overlaps = box_overlaps(box[None], self._seen.regions.boxes)[0]
        return float(self._seen.objectness[overlaps > _VOTER].max(initial=0))


def unclaimed_symbols(seen: Observations, odds: Array) -> Array:
    """Return the boxes of clear logos that hold no text, and in which no brand is recognised."""
    is_bare = (np.char.str_len(seen.texts) < 2) & ~seen.regions.column(HINT, bool)
    return seen.regions.boxes[is_bare & (seen.objectness > _CLEAR_SYMBOL) & (odds.max(axis=1) < 1)]
