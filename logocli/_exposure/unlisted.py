"""Sponsors that nobody listed: unknown logos, counted by the text that was read in them."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from logocli._base import TEXT, UNKNOWN, brand_key
from logocli._exposure.totals import Appearance, add_appearance
from logocli._formats.results.entries import PhotoResult


@dataclass(slots=True)
class Unlisted:
    """The unknown logos that read as `text`: in how many photos, and when in each video."""

    text: str
    logos: int = 0
    photos: int = 0
    appearances: dict[str, list[Appearance]] = field(default_factory=dict, repr=False)

    @property
    def seconds(self) -> float:
        """The time on screen. Several logos at once count once."""
        runs = (run for video in self.appearances.values() for run in video)
        return round(sum(run.end - run.start for run in runs), 3)


def count_unlisted(picture: PhotoResult, totals: dict[str, Unlisted]) -> None:
    """Add one picture to `totals`, ignoring case, spaces and punctuation in the texts."""
    found = picture.detections
    texts = found.column(TEXT)
    rows_by_key = defaultdict(list)
    for row in np.flatnonzero((found.labels == UNKNOWN) & (texts != "")).tolist():
        rows_by_key[brand_key(texts[row])].append(row)
    for key, rows in rows_by_key.items():
        unlisted = totals.setdefault(key, Unlisted(str(texts[rows[0]])))
        unlisted.logos += len(rows)
        if picture.timestamp is None:
            unlisted.photos += 1
        else:
            start, end = picture.extent(found[rows])
            appearance = Appearance(start=start, end=end, shot=picture.shot)
            add_appearance(unlisted.appearances.setdefault(picture.name, []), appearance)
