"""The rules for proposers and for features."""

from collections.abc import Callable, Mapping
from itertools import starmap
from operator import eq
from typing import Any

import cv2
import numpy as np

from logocli._base import MOTION, REPLACED, TRAVEL, Example, Features, Photo, Regions
from logocli._plugins import (
    Brand,
    DescribesBatches,
    DescribesQuickly,
    Feature,
    Parts,
    Plugin,
    Proposer,
    ProposesBatches,
    ProposesQuickly,
    RecognisesAssets,
)
from logocli.testing._any_kind import check_copies
from logocli.testing._rules import Rule, alike, checking
from logocli.testing._scenes import drawn_artwork, odd_photos

_ENLARGEMENT = 10
# A network in 8 bits scales each batch as a whole, which can move a row by a fifth.
_BATCH_TOLERANCE = 0.25


def check_proposer(proposer: Proposer, example: Example) -> None:
    def propose(rule: Rule, photo: Photo, way: Callable[[Photo], Regions] | None = None) -> Regions:
        regions = (way or proposer.propose)(photo)
        rule.require(isinstance(regions, Regions), "'propose' must return logocli.Regions")
        beyond = regions.boxes - [0, 0, photo.width, photo.height]
        inside = (beyond[:, :2] > -0.5).all() and (beyond[:, 2:] < 0.5).all()
        rule.require(inside, "a box leaves the photo; see Regions.clipped")
        return regions

    _check_pixels_kept(proposer, example, proposer.propose)
    with checking(proposer, "regions") as rule:
        regions = propose(rule, example.load())
    for description, photo in odd_photos().items():
        with checking(proposer, "odd-input", f"on {description}") as rule:
            propose(rule, photo)
    with checking(proposer, "full-size") as rule:
        pixels = cv2.resize(example.load().pixels, None, fx=_ENLARGEMENT, fy=_ENLARGEMENT)
        enlarged = propose(rule, Photo(pixels.astype(np.uint8)))
        rule.require(
            not (len(regions) and len(enlarged))
            or enlarged.boxes.max() > 0.55 * _ENLARGEMENT * regions.boxes.max(),
            "on a large photo its boxes keep to the top left; scale them back to full size",
        )
    with checking(proposer, "score-maps") as rule:
        for title, scores in proposer.score_maps(example.load()).items():
            sound = scores.ndim == 2 and np.isfinite(scores).all()
            rule.require(sound, f"the map '{title}' must be 2-D and finite")
    if isinstance(proposer, ProposesBatches):
        with checking(proposer, "batches") as rule:
            photos = [example.load(), *odd_photos().values()]
            pairs = zip(proposer.propose_batch(photos), map(proposer.propose, photos), strict=True)
            rule.require(all(starmap(alike, pairs)), "'propose_batch' differs from 'propose'")
    if isinstance(proposer, ProposesQuickly):
        with checking(proposer, "regions", "in 'propose_quickly',") as rule:
            for photo in example.load(), *odd_photos().values():
                propose(rule, photo, proposer.propose_quickly)
    with checking(proposer, "brands", "when told of an added and a removed brand,"):
        told = proposer.copy()
        told.add_brands([Brand("Tooth", [drawn_artwork()])])
        told.remove_brands(["Tooth"])
        told.copy().propose(example.load())
    check_copies(proposer, lambda plugin: plugin.propose(example.load()))


def check_feature(feature: Feature, example: Example) -> None:
    def describe(
        rule: Rule, photo: Photo, regions: Regions, like: Features | None = None
    ) -> Features:
        described = feature.describe(photo, regions)
        by_name: Any = described if feature.blocks else {feature.name: described}
        rule.require(
            isinstance(by_name, Mapping) and tuple(by_name) == feature.block_names,
            f"'describe' must return its blocks {feature.blocks}, by name and in order",
        )
        for name, rows in by_name.items():
            is_text = isinstance(rows, np.ndarray) and rows.dtype.kind == "U"
            rule.require(
                isinstance(rows, np.ndarray)
                and (rows.ndim, len(rows)) == (2 - is_text, len(regions)),
                "'describe' must return a 2-D array with one row for each region, or one text each",
            )
            same_length = like is None or like[name].shape[1:] == rows.shape[1:]
            rule.require(same_length, "rows must always have one length")
            rule.require(is_text or np.isfinite(rows).all(), "its values must be finite")
        return feature.as_blocks(described)

    clutter = np.array([[0, 0, 90, 90], [10.5, 80.5, 70.25, 170]])
    regions = Regions(np.vstack([example.truth.boxes, clutter]))
    _check_pixels_kept(feature, example, lambda photo: feature.describe(photo, regions))
    with checking(feature, "rows") as rule:
        rows = describe(rule, example.load(), regions)
        differ = not (feature.gives_appearance and alike(rows.rows([0]), rows.rows([1])))
        rule.require(differ, "a logo and clutter got the same row")
    with checking(feature, "independent-rows") as rule:
        alone = [describe(rule, example.load(), regions[index]) for index in range(len(regions))]
        rule.require(
            alike(rows, Features.merge(alone), _BATCH_TOLERANCE),
            "a region's row depends on which other regions are described with it",
        )
    for description, photo in {"a plain photo": example.load(), **odd_photos()}.items():
        right, bottom = photo.width, photo.height
        odd = Regions(np.array([[0, 0, right, bottom], [right - 0.4, bottom - 0.4, right, bottom]]))
        with checking(feature, "odd-input", f"on all of {description}, and a speck in it,") as rule:
            describe(rule, photo, odd, rows)
    with checking(feature, "text") as rule:
        placed = feature.describe_text(["Arrow", "Café Kite"])
        blocks = {} if placed is None else feature.as_blocks(placed)
        rule.require(
            all(block.shape == (2, *rows[name].shape[1:]) for name, block in blocks.items()),
            "'describe_text' must return None, or rows as long as those of 'describe'",
        )
    with checking(feature, "appearance") as rule:
        given = rows if feature.blocks else rows[feature.name]
        for method in (feature.appearance, feature.descriptors) if feature.gives_appearance else ():
            vectors = method(given)
            sound = (
                vectors.ndim == 2 and len(vectors) == len(regions) and np.isfinite(vectors).all()
            )
            rule.require(sound, f"'{method.__name__}' must give a finite vector for each region")
    if isinstance(feature, DescribesBatches):
        with checking(feature, "batches") as rule:
            batch = feature.describe_batch([example.load()] * 2, [regions[:1], regions[1:]])
            joined = Features.merge([feature.as_blocks(output) for output in batch])
            rule.require(alike(rows, joined, _BATCH_TOLERANCE), "it differs from 'describe'")
    if isinstance(feature, DescribesQuickly):
        with checking(feature, "batches") as rule:
            quick = feature.as_blocks(feature.describe_quickly(example.load(), regions))
            shapes = ({name: x.shape for name, x in blocks.items()} for blocks in (rows, quick))
            rule.require(eq(*shapes), "'describe_quickly' must return the blocks of 'describe'")
    check_copies(feature, lambda plugin: plugin.describe(example.load(), regions))


def check_assets(feature: Feature, parts: Parts, example: Example) -> None:
    if not isinstance(feature, RecognisesAssets):
        return
    regions = Regions(example.truth.boxes)
    (features,) = parts.blocks([example.load()], [regions])
    for given in regions, regions.with_columns({MOTION: "moving", TRAVEL: 0.2, REPLACED: True}):
        with checking(feature, "assets") as rule:
            shares = list(feature.recognise_assets(features, given).values())
            rule.require(
                all(np.shape(share) == (len(regions),) for share in shares)
                and (not shares or np.allclose(np.sum(shares, axis=0), 1, atol=0.01)),
                "'recognise_assets' must give each region probabilities that add up to 1",
            )


def _check_pixels_kept(plugin: Plugin, example: Example, run: Callable[[Photo], object]) -> None:
    photo = Photo(example.load().pixels.copy())
    with checking(plugin, "runs", "on a plain photo"):
        run(photo)
    with checking(plugin, "inputs-kept") as rule:
        same = np.array_equal(photo.pixels, example.load().pixels)
        rule.require(same, "it wrote to the photo's pixels, which other plugins share")
