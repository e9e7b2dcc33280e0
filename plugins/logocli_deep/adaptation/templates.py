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

_DUPLICATE_CORRELATION = 0.9
_SCALES = 0.86, 0.93, 1, 1.075, 1.16
_MAX_REGIONS = 80
_MAX_PHOTOS = 200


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

    def is_duplicate(self, other: "Template") -> bool:
        sizes = (np.r_[0, 0, template.size][None] for template in (self, other))
        if self.brand != other.brand or box_overlaps(*sizes)[0, 0] < 0.88:
            return False
        return correlation(self.pixels, other.pixels) > _DUPLICATE_CORRELATION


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
        for templates in data.map(
            _cut_out, [labelled[index] for index in order], "Cutting out logos"
        ):
            for new in templates:
                kept = by_brand.setdefault(new.brand, [])
                if (
                    duplicate := next(
                        (n for n, old in enumerate(kept) if old.is_duplicate(new)), None
                    )
                ) is None:
                    kept.append(new)
                else:
                    kept[duplicate] = replace(
                        kept[duplicate], folds=kept[duplicate].folds | new.folds
                    )
        ranked = [
            (rank, template) for kept in by_brand.values() for rank, template in enumerate(kept)
        ]
        ranked.sort(key=lambda pair: pair[0])
        self._templates += [template for _, template in ranked[: self.options.most]]

    def without_fold(self, fold: int) -> Self:
        other = type(self)(self.options)
        other._templates = [template for template in self._templates if template.folds != {fold}]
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
    """Return whether RGBA artwork is a crop of a photo, and not drawn on clear or clean paper."""
    border = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    is_flat = np.abs(border - np.median(border, axis=0)).max(axis=1) < 1
    return bool(picture[..., 3].min() == 255 and is_flat.mean() < 0.8)


def _cut_out(example: Example) -> list[Template]:
    pixels, truth, templates = example.load().pixels, example.truth, []
    # Models are passed on, so they keep no pixel from outside a labelled box.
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
