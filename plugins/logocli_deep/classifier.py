"""The classifier: joins the evidence of names, artwork and labelled boxes."""

from collections.abc import Iterator, Sequence

import numpy as np

from logocli import (
    UNKNOWN,
    Array,
    Brand,
    Describer,
    Floats,
    Labels,
    OpenClassifier,
    Parts,
    Regions,
    Samples,
    State,
    UsageError,
    box_areas,
    box_overlaps,
    brand_key,
)
from logocli_deep import bundle
from logocli_deep.by_artwork import Artworks
from logocli_deep.by_example import Examples
from logocli_deep.by_name import Names
from logocli_deep.embedding import Embedding, split
from logocli_deep.options import EvidenceOptions
from logocli_deep.record import among
from logocli_deep.refinement import Refiner

_FOLDS = 3
_NOTHING = -30.0
_PLAUSIBLE = -2.0  # From these log-odds up, a brand's claim counts against other labels.


class Evidence(OpenClassifier):
    """Names regions from brands' names, artwork and labelled boxes, or says none of these."""

    name = "evidence"
    options_type = EvidenceOptions
    options: EvidenceOptions
    needs_background = False

    names: Names | None = None
    artworks: Artworks | None = None
    examples: Examples | None = None
    refiner: Refiner | None = None

    def objection(self, parts: Parts) -> str | None:
        if len(parts.features) == 1 and isinstance(parts.features[0], Embedding):
            return None
        return (
            f"it reads the feature '{Embedding.name}' alone. For other features, choose another "
            "--classifier or --method."
        )

    def state(self) -> State:
        records = {key: getattr(self, key) for key in ("names", "artworks", "examples", "refiner")}
        states = [record.state(key) for key, record in records.items() if record]
        return {key: array for state in states for key, array in state.items()}

    def restore(self, state: State) -> None:
        self.names = Names.restored(state, "names")
        self.artworks = Artworks.restored(state, "artworks")
        self.examples = Examples.restored(state, "examples")
        self.refiner = Refiner.restored(state, "refiner")

    def fit(self, samples: Samples) -> None:
        self.names, general = bundle.starting_point(samples.describer)
        if self.names and self.options.names:
            self.names = self.names.adding(samples.brands, samples.describer)
        looks, brands = split(samples.features)[0], np.array(samples.brands, np.str_)
        folds = _assign_folds(samples)
        self.refiner, boxes, fits = Refiner.fit(samples, folds)
        named = np.vstack(
            [
                self._name_hints(looks[rows], brands)
                for rows in np.array_split(np.arange(len(looks)), len(looks) // 2000 + 1)
            ]
        )
        prior = (general.photo_centre, general.whitening) if general else None
        self.examples = Examples.fit(samples, folds, boxes, fits, named, prior)
        self.artworks = general or bundle.artworks_in(self.examples.centre, self.examples.whitening)

    def add_brands(self, brands: Sequence[Brand], describer: Describer) -> None:
        if self.artworks is None:
            self.names, self.artworks = bundle.starting_point(describer)
        for brand in brands:
            if brand.artwork and self.artworks is None:
                raise UsageError("With this backbone, train a model before you add artwork to it.")
            if not brand.artwork and not brand.use_name:
                raise UsageError(f"Without its name, '{brand.name}' needs artwork.")
            if not brand.artwork and self.names is None:
                raise UsageError(
                    f"This model's backbone cannot read names, so it cannot find '{brand.name}' by "
                    "name. Give artwork with 'logocli brands add', or train with a SigLIP."
                )
        if self.names:
            self.names = self.names.adding([b.name for b in brands if b.use_name], describer)
            ignored = among(self.names.brands, [b.name for b in brands if not b.use_name])
            self.names = self.names.wanting(self.names.wanted & ~ignored)
        for brand in brands:
            for picture in brand.artwork:
                assert self.artworks
                self.artworks = self.artworks.adding(brand.name, picture, describer)

    def remove_brands(self, names: Sequence[str]) -> None:
        # The name stays as a rival, so that its logos are not given to the nearest other brand.
        if self.names:
            self.names = self.names.wanting(self.names.wanted & ~among(self.names.brands, names))
        if self.artworks:
            self.artworks = self.artworks.keeping(~among(self.artworks.brands, names))
        if self.examples:
            self.examples = self.examples.keeping(~among(self.examples.brands, names))

    def focus(self, names: Sequence[str]) -> None:
        if self.names:
            kept = among(
                self.names.brands, [*names, *(self.examples.brands if self.examples else ())]
            )
            self.names = self.names.wanting(self.names.wanted & kept)

    def classify(self, features: Floats, regions: Regions) -> Regions:
        looks, layouts = split(features)
        boxes, fits = regions.boxes, np.ones(len(regions), np.float32)
        if self.refiner:
            boxes, fits = self.refiner.apply(layouts, boxes)
        brands, odds = _joined(list(self._sources(looks, regions.scores, fits)), len(regions))
        together = _same_place(boxes)
        found = [Regions(boxes).named(_contested(odds, together), brands, best=2)] if brands else []
        if self.names:
            logo = self.names.logo_clues(looks, regions.scores) @ self.names.logo_weights
            best_named = np.where(together, odds.max(axis=1, initial=_NOTHING), _NOTHING).max(
                axis=1
            )
            unnamed = logo - 3 * np.logaddexp(0, best_named - _PLAUSIBLE)
            found.append(Regions(regions.boxes, unnamed, [UNKNOWN] * len(regions))[unnamed > -2])
        return Regions.merge(found)

    def _sources(
        self, looks: Floats, scores: Floats, fits: Floats
    ) -> Iterator[tuple[Labels, Array]]:
        """Yield brands, and the (regions, brands) log-odds that one kind of evidence gives them."""
        if self.examples and len(brands := self.examples.brands):
            hints = self._name_hints(looks, brands)
            yield brands, self.examples.evidence(looks, scores, fits, hints)
        if self.names:
            wanted = self.names.brands[self.names.wanted]
            odds = self.names.evidence(looks, scores)
            # The name of a brand with examples is already weighed among them.
            alone = ~among(wanted, self.examples.brands if self.examples else [])
            yield wanted[alone], odds[:, alone]
        if self.artworks and len(self.artworks.brands):
            yield self.artworks.brands, self.artworks.evidence(looks, scores)

    def _name_hints(self, looks: Floats, brands: Labels) -> Floats:
        """Return the log of the share of the vote that each brand's name gets, from -6 up."""
        hints = np.full((len(looks), len(brands)), -6, np.float32)
        if self.names:
            shares = self.names.clues(looks)[..., 0]
            columns = {
                brand_key(name): i for i, name in enumerate(self.names.brands[self.names.wanted])
            }
            for index, key in enumerate(map(brand_key, brands)):
                if key in columns:
                    hints[:, index] = np.maximum(shares[:, columns[key]], -6)
        return hints


def _assign_folds(samples: Samples) -> Array:
    """Deal the photos out brand by brand, so that each fold lacks few examples of any."""
    order = np.lexsort((samples.photos, samples.labels))[::-1]
    photos = dict.fromkeys(samples.photos[order].tolist())
    fold_of = {photo: turn % _FOLDS for turn, photo in enumerate(photos)}
    return np.array([fold_of[photo] for photo in samples.photos.tolist()])


def _joined(sources: Sequence[tuple[Labels, Array]], count: int) -> tuple[list[str], Array]:
    """Add up the odds that the sources give each brand: any one of them may recognise it."""
    names = [name for brands, _ in sources for name in brands.tolist()]
    spellings = {brand_key(name): name for name in names}
    column_of = {key: index for index, key in enumerate(spellings)}
    odds = np.full((len(spellings), count), _NOTHING)
    if names:
        columns = [column_of[brand_key(name)] for name in names]
        np.logaddexp.at(odds, columns, np.hstack([part for _, part in sources]).T)
    return list(spellings.values()), odds.T


def _same_place(boxes: Floats) -> Array:
    """Return which pairs of boxes may show one logo: they overlap well, or one holds the other."""
    overlaps, areas = box_overlaps(boxes, boxes), box_areas(boxes)
    shared = overlaps * (areas[:, None] + areas) / (1 + overlaps)
    return (overlaps > 0.4) | (
        (shared > 0.8 * np.minimum(areas[:, None], areas)) & (overlaps > 0.08)
    )


def _contested(odds: Array, together: Array) -> Array:
    """One logo has one brand: where another brand has better odds, lower ours by as much."""
    leaders, leads = odds.argmax(axis=1), odds.max(axis=1)
    local = np.where(together, leads, -np.inf).argmax(axis=1)
    beaten = np.arange(odds.shape[1]) != leaders[local, None]
    return odds - beaten * np.logaddexp(0, leads[local, None] - _PLAUSIBLE)
