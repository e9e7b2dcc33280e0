"""The real photos, divided by brand between the head and the fitting of the scores.

A head is overconfident on the brands that it was trained on. So some brands are held out, and the
bundled model's scores are fitted on its outputs for those.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import logocli
from logocli import Array, Example, Pixels, Regions
from logocli_deep.text import ocr

HELD_OUT = {
    *("Anta", "Bulgari", "Citroen", "Columbia", "Gap", "Intel", "Mini", "Red Bull", "Rolex"),
    *("Sprite", "Timberland", "Unicef", "Uniqlo", "Vodafone"),
}
_TEXT_SEARCH_SIZE = 384
_LOOSE_SOURCE = "sportswear-"
_TIGHT_SCALE = 0.81
_DUPLICATE_CORRELATION = 0.93  # Thumbnails that correlate so well may be of one photo.


@dataclass(frozen=True)
class RealPhoto:
    """`text_boxes` are (N, 4), around all its text. `weight` is its sampling weight."""

    example: Example
    text_boxes: Array
    weight: float

    @property
    def pixels(self) -> Pixels:
        return self.example.load().pixels

    @property
    def boxes(self) -> Array:
        return tightened(self.example).boxes.astype(float)


def labelled_examples(data: Path, held_out: bool = False) -> list[Example]:
    """Return the photos with logos that the head learns from, or those that are kept from it."""
    examples = [
        example
        for example in _read(data, "flickr32/train", "many-brands")
        if len(example.truth) and HELD_OUT.isdisjoint(example.truth.labels) != held_out
    ]
    # FlickrLogos-27, a part of many-brands, shares photos with FlickrLogos-32.
    test_examples = _read(data, "flickr32/val", "new-brands/test")
    names = {example.name for example in test_examples}
    correlations = (_thumbnails(examples) @ _thumbnails(test_examples).T).max(axis=1)
    return [
        example
        for example, correlation in zip(examples, correlations, strict=True)
        if correlation < _DUPLICATE_CORRELATION
        and example.name.removeprefix("flickr27-") not in names
    ]


def tightened(example: Example) -> Regions:
    """Return the true boxes, without the wide margin that one source's labellers left."""
    truth = example.truth
    if not example.name.startswith(_LOOSE_SOURCE):
        return truth
    centres = np.tile(truth.boxes[:, :2] + truth.boxes[:, 2:], 2) / 2
    return Regions(centres + (truth.boxes - centres) * _TIGHT_SCALE, labels=truth.labels)


def plain_examples(data: Path) -> list[Example]:
    return _read(data, "no-logo/train")


def find_text_boxes(example: Example) -> list[list[float]]:
    scale = _TEXT_SEARCH_SIZE / np.sqrt(example.width * example.height)
    lines = ocr.detect_lines(example.load().pixels, min(scale, 1))
    return np.hstack([lines.min(axis=1), lines.max(axis=1)]).tolist()


def read_photos(data: Path, text_boxes: Path) -> tuple[list[RealPhoto], list[RealPhoto]]:
    """Return the labelled and the logo-free photos. `text_boxes` is a JSON file, by photo name."""
    boxes = json.loads(text_boxes.read_text())
    examples = [
        example for example in _read(data, "flickr32/train", "many-brands") if example.name in boxes
    ]
    # FlickrLogos spells its brands in lower case, and so counts apart from the other set's.
    _, brand, counts = np.unique(
        [example.truth.labels[0] for example in examples], return_inverse=True, return_counts=True
    )
    labelled = [
        RealPhoto(example, np.reshape(boxes[example.name], (-1, 4)), count**-0.5)
        for example, count in zip(examples, counts[brand], strict=True)
    ]
    return labelled, [RealPhoto(example, np.empty((0, 4)), 1) for example in plain_examples(data)]


def _read(data: Path, *folders: str) -> list[Example]:
    return [
        example for folder in folders for example in logocli.read_dataset([data / folder]).examples
    ]


def _thumbnails(examples: list[Example]) -> Array:
    grey = np.array([example.load().resized(16, 16).mean(axis=2).ravel() for example in examples])
    grey -= grey.mean(axis=1, keepdims=True)
    return grey / np.maximum(np.linalg.norm(grey, axis=1, keepdims=True), 1e-6)
