"""The real photos, divided by brand between the proposer and the scorer.

A network is overconfident on the brands that it was trained on. So some brands are held out, and
the scorer is fitted on its regions for those.
"""

from pathlib import Path

import numpy as np

import logocli
from bundled_brands import usual_spelling
from logocli import Array, Example, Regions

HELD_OUT = {
    *("Anta", "Bulgari", "Citroen", "Columbia", "Gap", "Intel", "Mini", "Red Bull", "Rolex"),
    *("Sprite", "Timberland", "Unicef", "Uniqlo", "Vodafone"),
}
_LOOSE_SOURCE = "sportswear-"
_TIGHT_SCALE = 0.81
_DUPLICATE_CORRELATION = 0.93  # Thumbnails that correlate so well may be of one photo.


def labelled_examples(data: Path, held_out: bool = False) -> list[Example]:
    """Return the photos with logos that the proposer learns from, or those kept from it."""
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
    truth = Regions(example.truth.boxes, labels=list(map(usual_spelling, example.truth.labels)))
    if not example.name.startswith(_LOOSE_SOURCE):
        return truth
    centres = np.tile(truth.boxes[:, :2] + truth.boxes[:, 2:], 2) / 2
    return Regions(centres + (truth.boxes - centres) * _TIGHT_SCALE, labels=truth.labels)


def plain_examples(data: Path) -> list[Example]:
    return _read(data, "no-logo/train")


def _read(data: Path, *folders: str) -> list[Example]:
    return [
        example for folder in folders for example in logocli.read_dataset([data / folder]).examples
    ]


def _thumbnails(examples: list[Example]) -> Array:
    grey = np.array([example.load().resized(16, 16).mean(axis=2).ravel() for example in examples])
    grey -= grey.mean(axis=1, keepdims=True)
    return grey / np.maximum(np.linalg.norm(grey, axis=1, keepdims=True), 1e-6)
