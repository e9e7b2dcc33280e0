"""The proposer that finds labelled boxes and crops again, as a fixed camera shows them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from logocli import (
    Array,
    Brand,
    Example,
    Photo,
    Pixels,
    Proposer,
    Regions,
    State,
    TrainingSet,
    box_overlaps,
    brand_key,
    correlation,
    find_template,
    nms,
    reduce_template,
)
from logocli_deep.columns import CORRELATION
from logocli_deep.options import TemplateOptions

_SAME = 0.9
_ZOOMS = 0.86, 0.93, 1, 1.075, 1.16
_MOST_REGIONS = 80
_MOST_PHOTOS = 200


@dataclass(frozen=True)
class Template:
    """The `pixels` of a logo, which had this `size` in a photo of this `width` (0 if unknown).

    Attributes:
        logo: Its box, as shares of the template's sides.
        folds: Those of the present training in which it was labelled.
    """

    brand: str
    pixels: Pixels
    size: Array
    width: float
    logo: Array
    folds: frozenset[int] = frozenset()

    def repeats(self, other: "Template") -> bool:
        sizes = (np.r_[0, 0, one.size][None] for one in (self, other))
        if self.brand != other.brand or box_overlaps(*sizes)[0, 0] < 0.88:
            return False
        return correlation(self.pixels, other.pixels) > _SAME


class TemplateProposer(Proposer):
    """Finds the very pixels of labelled boxes and of crops again, by their correlation."""

    name = "templates"
    cache_version = 1
    learns_on = True
    options_type = TemplateOptions
    options: TemplateOptions

    def __init__(self, options: TemplateOptions | None = None) -> None:
        super().__init__(options)
        self._templates: list[Template] = []

    def state(self) -> State:
        if not (own := self._templates):
            return {}
        return {
            "brands": np.array([one.brand for one in own]),
            "pixels": np.concatenate([one.pixels.reshape(-1, 3) for one in own]),
            "shapes": np.array([one.pixels.shape for one in own]),
            "geometry": np.array([[*one.size, one.width, *one.logo] for one in own], np.float32),
        }

    def restore(self, state: State) -> None:
        pixels = np.split(state["pixels"], np.cumsum(state["shapes"][:-1, :2].prod(axis=1)))
        rows = zip(
            state["brands"].tolist(), pixels, state["shapes"], state["geometry"], strict=True
        )
        self._templates = [
            Template(brand, own.reshape(shape), geometry[:2], geometry[2], geometry[3:])
            for brand, own, shape, geometry in rows
        ]

    def count_pictures(self) -> int:
        return len(self._templates)

    def fit(self, data: TrainingSet) -> None:
        labelled = [example for example in data.examples if len(example.truth)]
        order = np.random.default_rng(data.seed).permutation(len(labelled))[:_MOST_PHOTOS]
        by_brand: dict[str, list[Template]] = {}
        for cut in data.map(_cut_out, [labelled[index] for index in order], "Cutting out logos"):
            for new in cut:
                own = by_brand.setdefault(new.brand, [])
                if (
                    twin := next((n for n, old in enumerate(own) if old.repeats(new)), None)
                ) is None:
                    own.append(new)
                else:
                    own[twin] = replace(own[twin], folds=own[twin].folds | new.folds)
        turns = [(turn, one) for own in by_brand.values() for turn, one in enumerate(own)]
        turns.sort(key=lambda pair: pair[0])
        self._templates += [one for _, one in turns[: self.options.most]]

    def without_fold(self, fold: int) -> Self:
        other = type(self)(self.options)
        other._templates = [one for one in self._templates if one.folds != {fold}]
        return other

    def add_brands(self, brands: Sequence[Brand]) -> None:
        for brand in brands:
            for picture in filter(is_photographed, brand.artwork):
                pixels, size = (
                    np.ascontiguousarray(picture[..., :3]),
                    np.array(picture.shape[1::-1], np.float32),
                )
                whole = np.array([0, 0, 1, 1], np.float32)
                self._templates.append(
                    Template(brand.name, reduce_template(pixels), size, 0, whole)
                )

    def remove_brands(self, names: Sequence[str]) -> None:
        gone = set(map(brand_key, names))
        self._templates = [one for one in self._templates if brand_key(one.brand) not in gone]

    def propose(self, photo: Photo) -> Regions:
        found = []
        for template in self._templates:
            # The same broadcast may come at another resolution.
            scale = photo.width / template.width if template.width else 1
            for zoom in _ZOOMS:
                size = template.size * zoom * scale
                for box, score in find_template(
                    photo, template.pixels, size, self.options.min_score
                ):
                    logo = np.tile(box[:2], 2) + template.logo * np.tile(size, 2)
                    found.append(Regions([logo], [score], [template.brand]))
        ranked = Regions.merge(found).clipped(photo.width, photo.height).best_first()
        kept = ranked[nms(ranked.boxes, 0.5, _MOST_REGIONS)]
        return kept.with_columns({CORRELATION: kept.scores})


def is_photographed(picture: Pixels) -> bool:
    """Return whether RGBA artwork is a crop of a photo, and not drawn on clear or clean paper."""
    border = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    is_paper = np.abs(border - np.median(border, axis=0)).max(axis=1) < 1
    return bool(picture[..., 3].min() == 255 and is_paper.mean() < 0.8)


def _cut_out(example: Example) -> list[Template]:
    pixels, truth, templates = example.load().pixels, example.truth, []
    # Models are passed on, so they keep no pixel from outside a labelled box.
    frames = np.hstack([np.ceil(truth.boxes[:, :2]), np.floor(truth.boxes[:, 2:])]).astype(int)
    for frame, box, brand in zip(frames, truth.boxes, truth.labels.tolist(), strict=True):
        if (size := frame[2:] - frame[:2]).min() >= 6:
            part = reduce_template(pixels[frame[1] : frame[3], frame[0] : frame[2]].copy())
            logo = ((box - np.tile(frame[:2], 2)) / np.tile(size, 2)).astype(np.float32)
            # A crop says nothing of the photo that it was cut from.
            width = 0 if size[0] == example.width else example.width
            folds = frozenset([example.fold])
            templates.append(Template(brand, part, size.astype(np.float32), width, logo, folds))
    return templates
