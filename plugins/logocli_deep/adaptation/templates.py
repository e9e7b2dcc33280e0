"""Template matching of labelled boxes and crops, for footage from a fixed camera."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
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

_DUPLICATE_CORRELATION = 0.9
_SCALES = 0.86, 0.93, 1, 1.075, 1.16
_MAX_REGIONS = 80
_MAX_PHOTOS = 200


@dataclass(frozen=True)
class Template:
    """A logo's reduced `pixels`.

    Attributes:
        size: Its (width, height) in the source photo, in pixels.
        width: The source photo's width, or 0 if unknown.
        logo: The logo's box, as fractions of the template's sides.
        folds: The folds of the current training in which it was labelled.
    """

    brand: str
    pixels: Pixels
    size: Array
    width: float
    logo: Array
    folds: frozenset[int] = frozenset()

    def is_duplicate(self, other: "Template") -> bool:
        sizes = (np.r_[0, 0, template.size][None] for template in (self, other))
        return (
            self.brand == other.brand
            and box_overlaps(*sizes)[0, 0] >= 0.88
            and correlation(self.pixels, other.pixels) > _DUPLICATE_CORRELATION
        )


class TemplateProposer(Proposer):
    """Finds the very pixels of labelled boxes and of crops again, by their correlation."""

    name = "templates"
    cache_version = 1
    learns_on = True
    options_type = TemplateOptions
    options: TemplateOptions
    _templates: Sequence[Template] = ()

    def state(self) -> State:
        if not (templates := self._templates):
            return {}
        return {
            "brands": np.array([template.brand for template in templates]),
            "pixels": np.concatenate([template.pixels.reshape(-1, 3) for template in templates]),
            "shapes": np.array([template.pixels.shape for template in templates]),
            "geometry": np.array(
                [[*template.size, template.width, *template.logo] for template in templates],
                np.float32,
            ),
        }

    def restore(self, state: State) -> None:
        pixels = np.split(state["pixels"], np.cumsum(state["shapes"][:-1, :2].prod(axis=1)))
        rows = zip(
            state["brands"].tolist(), pixels, state["shapes"], state["geometry"], strict=True
        )
        self._templates = [
            Template(brand, flat.reshape(shape), geometry[:2], geometry[2], geometry[3:])
            for brand, flat, shape, geometry in rows
        ]

    def count_pictures(self) -> int:
        return len(self._templates)

    def fit(self, data: TrainingSet) -> None:
        labelled = [example for example in data.examples if len(example.truth)]
        order = np.random.default_rng(data.seed).permutation(len(labelled))[:_MAX_PHOTOS]
        by_brand: dict[str, list[Template]] = {}
        chosen = [labelled[index] for index in order]
        for new in chain.from_iterable(data.map(_cut_out, chosen, "Cutting out logos")):
            kept = by_brand.setdefault(new.brand, [])
            index = next((index for index, old in enumerate(kept) if old.is_duplicate(new)), None)
            if index is None:
                kept.append(new)
            else:
                kept[index] = replace(kept[index], folds=kept[index].folds | new.folds)
        # Round robin, so that the limit is shared fairly between the brands.
        in_turns = [new for turn in zip_longest(*by_brand.values()) for new in turn if new]
        self._templates = [*self._templates, *in_turns[: self.options.most]]

    def without_fold(self, fold: int) -> Self:
        other = type(self)(self.options)
        other._templates = [template for template in self._templates if template.folds != {fold}]
        return other

    def add_brands(self, brands: Sequence[Brand]) -> None:
        added = [
            Template(
                brand.name,
                pixels=reduce_template(np.ascontiguousarray(picture[..., :3])),
                size=np.array(picture.shape[1::-1], np.float32),
                width=0,
                logo=np.array([0, 0, 1, 1], np.float32),
            )
            for brand in brands
            for picture in filter(is_photographed, brand.artwork)
        ]
        self._templates = [*self._templates, *added]

    def remove_brands(self, names: Sequence[str]) -> None:
        removed = set(map(brand_key, names))
        self._templates = [
            template for template in self._templates if brand_key(template.brand) not in removed
        ]

    def propose(self, photo: Photo) -> Regions:
        found = []
        for template in self._templates:
            # The same broadcast may come at another resolution.
            scale = photo.width / template.width if template.width else 1
            for zoom in _SCALES:
                size = template.size * zoom * scale
                for box, score in find_template(
                    photo, template.pixels, size, self.options.min_score
                ):
                    logo = np.tile(box[:2], 2) + template.logo * np.tile(size, 2)
                    found.append(Regions([logo], [score], [template.brand]))
        ranked = Regions.merge(found).clipped(photo.width, photo.height).best_first()
        kept = ranked[nms(ranked.boxes, 0.5, _MAX_REGIONS)]
        return kept.with_columns({CORRELATION: kept.scores})


def is_photographed(picture: Pixels) -> bool:
    """Return whether RGBA artwork is a crop of a photo: opaque, and without a flat border."""
    border = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    is_flat = np.abs(border - np.median(border, axis=0)).max(axis=1) < 1
    return bool(picture[..., 3].min() == 255 and is_flat.mean() < 0.8)


def _cut_out(example: Example) -> list[Template]:
    pixels, truth = example.load().pixels, example.truth
    templates = []
    # Models get shared, so they keep no pixel from outside a labelled box.
    frames = np.hstack([np.ceil(truth.boxes[:, :2]), np.floor(truth.boxes[:, 2:])]).astype(int)
    for frame, box, brand in zip(frames, truth.boxes, truth.labels.tolist(), strict=True):
        if (size := frame[2:] - frame[:2]).min() >= 6:
            crop = reduce_template(pixels[frame[1] : frame[3], frame[0] : frame[2]].copy())
            logo = ((box - np.tile(frame[:2], 2)) / np.tile(size, 2)).astype(np.float32)
            # A crop says nothing of the photo that it was cut from.
            width = 0 if size[0] == example.width else example.width
            folds = frozenset([example.fold])
            templates.append(Template(brand, crop, size.astype(np.float32), width, logo, folds))
    return templates
