"""One box for each logo. A brand's odds belong to the place; which box to draw is decided apart."""

import numpy as np
import scipy

from logocli import HINT, Array, Regions, at_one_place, box_areas, box_overlaps, nms
from logocli_deep.scoring.clues import Logistic, both, logit
from logocli_deep.scoring.lockups import K, joined_lockups
from logocli_deep.scoring.observations import Observations
from logocli_deep.text.matching import tokens

LEAST_ODDS = -7.0
_VOTER = 0.6



class Place:
    """The regions that may show one brand, with their log-odds."""

    def __init__(self, seen: Observations, brand: str, odds: Array) -> None:
        self.rows = np.flatnonzero(odds > LEAST_ODDS)
        self.boxes, self.odds = seen.regions.boxes[self.rows], odds[self.rows]
        self._seen, self._brand = seen, brand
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
            "hint": seen.regions.column(HINT, bool)[rows],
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

    def logos(self, extent: Logistic) -> Regions:
        """Return the best box at each place, with that place's log-odds."""
        framing = extent.log_odds(self.extent_clues())
        # Boxes that show the brand on their own account come first.
        is_shown = self.odds > np.minimum(self._best - 1, K["lend"])
        order = np.lexsort((-framing - np.minimum(self.odds, 0), ~is_shown))
        boxes, framing, spelt = self.boxes[order], framing[order], self._similarity[order]
        same = at_one_place(boxes, boxes)
        kept = nms(boxes, same.__getitem__)
        voters = box_overlaps(boxes[kept], boxes) > np.where(spelt[kept, None], K["voter"], K["sym"])
        votes = voters * scipy.special.expit(framing)
        voted = votes @ boxes / votes.sum(axis=1, keepdims=True)
        # A box that holds a part of the name grows to hold all of it.
        is_name = (spelt > 0.85) & (self._explained[order] > 0.85) & self._seen.regions.column(HINT, bool)[self.rows][order]
        for row, box in enumerate(kept.tolist() if K["grow"] else []):
            for name in np.flatnonzero(same[box] & is_name & (0 < spelt[box] < 0.99))[:1]:
                voted[row] = np.r_[np.minimum(voted[row], boxes[name])[:2], np.maximum(voted[row], boxes[name])[2:]]
                spelt[box] = spelt[name]
        odds = np.where(is_shown, np.minimum(self._best, self.odds + K["most"]), self.odds)[order]
        # Doubt about the extent ranks a logo lower, but never below an even chance.
        odds = np.maximum(both(odds, framing + K["c"]), np.minimum(odds, 0.1))[kept]
        found = Regions(voted, odds, [self._brand] * len(kept))
        return joined_lockups(found, spelt[kept], self._is_logo)

    def _is_logo(self, box: Array) -> float:
        overlaps = box_overlaps(box[None], self._seen.regions.boxes)[0]
        return float(self._seen.objectness[overlaps > 0.6].max(initial=0))
