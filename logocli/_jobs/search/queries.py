"""What is searched for. A query scores photos roughly by their hashes, and regions in full."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.process import cdist

from logocli._base import TEXT, Array, Photo, Pixels, Regions, UsageError
from logocli._formats.media.artwork import read_artwork
from logocli._pipeline.binary_hashes import PhotoHashes, binary_hashes, hamming_distances, text_key
from logocli._pipeline.extraction import Extraction
from logocli._plugins import Parts

_LONGEST_WORDS = 100
_LEAST_SIMILARITY = 75
_TEXT_WEIGHT = 0.25


class Query(Protocol):
    label: str

    def rough_scores(self, photos: Sequence[PhotoHashes]) -> list[Array]:
        """Return one or more rough scores for each photo. Each kind has its own shortlist."""

    def score(self, extraction: Extraction) -> Array:
        """Return each region's score, up to 1. One of 0 or less is no match."""


class TextQuery:
    def __init__(self, words: str) -> None:
        self.label, self._key = " ".join(words.split()), text_key(words)
        if not 0 < len(self._key) <= _LONGEST_WORDS:
            raise UsageError(f"Give --text from 1 to {_LONGEST_WORDS} letters or digits.")

    def rough_scores(self, photos: Sequence[PhotoHashes]) -> list[Array]:
        texts = [photo.texts for photo in photos]
        is_whole = np.array([f"\n{self._key}\n" in f"\n{text}\n" for text in texts], bool)
        return [self._within(texts) + is_whole]

    def score(self, extraction: Extraction) -> Array:
        """The words themselves rank before a longer text that holds them."""
        texts = [text_key(text) for text in extraction.features[TEXT].tolist()]
        return self._within(texts) * (
            0.8 + 0.2 * cdist([self._key], texts, scorer=fuzz.ratio)[0] / 100
        )

    def _within(self, texts: Sequence[str]) -> Array:
        # Unpadded, a text that is shorter than the words would be looked for in them.
        padded = [text.ljust(len(self._key) + 1) for text in texts]
        table = cdist(
            [self._key], padded, scorer=fuzz.partial_ratio, score_cutoff=_LEAST_SIMILARITY
        )
        return table[0] / 100


class PictureQuery:
    """A picture's descriptor and, if it has clear lettering, its text."""

    def __init__(self, path: Path, parts: Parts) -> None:
        self.label, self._parts = path.stem, parts
        photo, box = _with_surroundings(read_artwork(path))
        (features,) = parts.blocks([photo], [Regions([box])])
        self._descriptor = parts.descriptors(features)
        key = text_key(features[TEXT][0]) if TEXT in features else ""
        self._text = TextQuery(key) if 4 <= len(key) <= _LONGEST_WORDS else None

    def rough_scores(self, photos: Sequence[PhotoHashes]) -> list[Array]:
        nearness = 1 / (1 + hamming_distances(photos, binary_hashes(self._descriptor)[0]))
        return [nearness, *(self._text.rough_scores(photos) if self._text else ())]

    def score(self, extraction: Extraction) -> Array:
        cosines = self._parts.descriptors(extraction.features) @ self._descriptor[0]
        if self._text:
            return (cosines + _TEXT_WEIGHT * self._text.score(extraction)) / (1 + _TEXT_WEIGHT)
        return cosines


def _with_surroundings(artwork: Pixels) -> tuple[Photo, Array]:
    """Return a picture on more of its background, as regions are in a photo, and its box."""
    left, top, width, height = cv2.boundingRect((artwork[..., 3] > 32).astype(np.uint8))
    cut = artwork[top : top + height, left : left + width] if width else artwork
    colours, alpha = cut[..., :3], cut[..., 3:] / 255
    if alpha.min() < 0.5:
        background = np.full(3, 20 if (colours * alpha).sum() / (3 * alpha.sum()) > 170 else 245)
    else:
        background = np.median(
            np.vstack([colours[0], colours[-1], colours[:, 0], colours[:, -1]]), axis=0
        )
    margin, (height, width) = max(cut.shape[:2]) // 3 + 1, cut.shape[:2]
    pixels = np.full((height + 2 * margin, width + 2 * margin, 3), background, np.uint8)
    pixels[margin:-margin, margin:-margin] = colours * alpha + background * (1 - alpha)
    return Photo(pixels), np.array([0, 0, width, height]) + margin
