"""Dividing photos into folds, with all copies of a photo and all frames of a shot in one fold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.neighbors import radius_neighbors_graph

from logocli._base import BACKGROUND, Array, Example, best_match
from logocli._plugins import Mapper

_THUMBNAIL, _REACH = 48, 8
# Correlations of thumbnails' detail, which brightness and contrast do not move.
_COPY, _SHOT, _PANNED = 0.995, 0.8, 0.75
_FRAME = re.compile(r"(.*)@([\d.]+)s")
_NEAR_SECONDS, _SAME_COLOURS = 2.0, 0.7


@dataclass(frozen=True)
class Splitter:
    """A group for each photo.

    Attributes:
        is_one_shot: All labelled photos are of one shot, so that only copies could be grouped.
    """

    examples: Sequence[Example]
    groups: Array
    is_one_shot: bool

    @classmethod
    def of(cls, examples: Sequence[Example], thumbnails: Sequence[Array]) -> "Splitter":
        details = np.array(
            [
                _detail(cv2.resize(small, None, None, 0.5, 0.5, cv2.INTER_AREA))
                for small in thumbnails
            ]
        )
        shots = _groups(details, _SHOT, list(_neighbours(examples, thumbnails)))
        labelled = np.array([len(example.truth) > 0 for example in examples])
        if len(set(shots[labelled])) > 1:
            return cls(examples, shots, False)
        copies = _groups(details, _COPY, [])
        if len(set(copies[labelled])) == 1:  # Frames between which next to nothing moves.
            copies = np.arange(len(examples))
        return cls(examples, copies, bool(labelled.sum() > 1))

    def deal(self, numbers: Sequence[int], folds: int, rng: np.random.Generator) -> Array:
        """Return these photos' folds. A group stays together, and each brand is spread evenly."""
        groups = self.groups[list(numbers)].tolist()
        brand_of: dict[int, str] = {}
        for number, group in zip(numbers, groups, strict=True):
            labels = self.examples[number].truth.labels.tolist()
            brand_of[group] = brand_of.get(group) or mode(labels or [BACKGROUND])
        order = sorted(rng.permutation(list(brand_of)).tolist(), key=brand_of.__getitem__)
        fold_of = dict.fromkeys(order, 0)
        if (count := min(folds, len(order))) > 1:
            # Groups weigh the same, or their sizes would fix one split for all repeats. Each gets
            # a row for each fold, since scikit-learn wants so many members in a class.
            ranks = np.tile(np.arange(len(order)), count)
            brands = [brand_of[order[rank]] for rank in ranks]
            for fold, (_, rows) in enumerate(
                StratifiedGroupKFold(count).split(ranks, brands, ranks)
            ):
                fold_of |= {order[rank]: fold for rank in ranks[rows]}
        return np.array([fold_of[group] for group in groups])


def survey(examples: Sequence[Example], mapper: Mapper) -> Splitter:
    """Read every photo, and find those that belong together."""
    return Splitter.of(examples, list(mapper(_thumbnail, examples, "Reading photos")))


def _thumbnail(example: Example) -> Array:
    return example.load().resized(_THUMBNAIL, _THUMBNAIL)


def _high_pass(thumbnail: Array) -> Array:
    levels = thumbnail.astype(np.float32)
    return levels - cv2.GaussianBlur(levels, (0, 0), len(levels) / 12)


def _detail(thumbnail: Array) -> Array:
    detail = _high_pass(thumbnail).ravel()
    return detail / max(float(np.linalg.norm(detail)), 1.0)


def _groups(details: Array, correlation: float, pairs: Sequence[tuple[int, int]]) -> Array:
    alike = radius_neighbors_graph(details, np.sqrt(2 - 2 * correlation))
    ends = np.array(pairs, int).reshape(-1, 2).T
    joined = alike + coo_array((np.ones(len(pairs)), tuple(ends)), alike.shape)
    return connected_components(joined, directed=False)[1]


def _neighbours(
    examples: Sequence[Example], thumbnails: Sequence[Array]
) -> Iterator[tuple[int, int]]:
    """Yield the pairs that follow each other by name, and between which a camera only moved."""

    def natural(number: int) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(12), examples[number].name)

    for pair in pairwise(sorted(range(len(examples)), key=natural)):
        first, second = (examples[number] for number in pair)
        before, after = (thumbnails[number] for number in pair)
        if (first.width, first.height) != (second.width, second.height):
            continue
        middle = _high_pass(after)[_REACH:-_REACH, _REACH:-_REACH]
        _, correlation = best_match(_high_pass(before), middle)
        # A lone logo on a plain ground would match wherever it stood.
        is_panned = np.median(np.abs(middle)) > 2 and correlation > _PANNED
        is_near = _seconds_apart(first.name, second.name) <= _NEAR_SECONDS
        if is_panned or (is_near and _shared_colours(before, after) > _SAME_COLOURS):
            yield pair


def _seconds_apart(first: str, second: str) -> float:
    before, after = _FRAME.fullmatch(first), _FRAME.fullmatch(second)
    if before and after and before[1] == after[1]:
        return abs(float(before[2]) - float(after[2]))
    return np.inf


def _shared_colours(*thumbnails: Array) -> float:
    counts = [
        np.bincount(((small // 64) @ [16, 4, 1]).ravel(), minlength=64) for small in thumbnails
    ]
    return float(np.minimum(*counts).sum() / _THUMBNAIL**2)
