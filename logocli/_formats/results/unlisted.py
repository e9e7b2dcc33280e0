"""Sponsors that nobody listed: unknown logos, counted by the text that was read in them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from logocli._base.names import UNKNOWN, brand_key
from logocli._base.regions import TEXT
from logocli._formats.results.entries import PhotoResult


@dataclass(slots=True)
class Unlisted:
    """The unknown logos that read as `text`: in how many photos, and for how many seconds."""

    text: str
    logos: int = 0
    photos: int = 0
    seconds: float = 0.0


def count_unlisted(picture: PhotoResult, totals: dict[str, Unlisted]) -> None:
    """Add one picture to `totals`. Texts that differ in case, spaces or punctuation are one."""
    found = picture.detections
    texts = [text for text in found.column(TEXT)[found.labels == UNKNOWN].tolist() if text]
    for text in texts:
        totals.setdefault(brand_key(text), Unlisted(text))
    for key, logos in Counter(map(brand_key, texts)).items():
        totals[key].logos += logos
        totals[key].photos += picture.duration is None
        if picture.duration is not None:
            own = [brand_key(text) == key for text in found.column(TEXT).tolist()]
            totals[key].seconds += float(np.ptp(picture.spans(found)[own]))
