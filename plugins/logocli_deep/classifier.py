"""The classifier: joins the evidence of names, artwork and labelled boxes."""

from collections.abc import Sequence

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
    brand_key,
)
from logocli_deep import bundle
from logocli_deep.by_artwork import Artworks
from logocli_deep.by_example import Examples
from logocli_deep.by_name import Names
from logocli_deep.claims import contested, joined, same_place, unclaimed
from logocli_deep.embedding import Embedding, split
from logocli_deep.framing import Framing
from logocli_deep.lesson import Lesson, assign_folds
from logocli_deep.options import EvidenceOptions
from logocli_deep.record import Record, among
from logocli_deep.refinement import Refiner

_RECORDS: dict[str, type[Record]] = {
    "names": Names,
    "artworks": Artworks,
    "framing": Framing,
    "examples": Examples,
    "refiner": Refiner,
}


class Evidence(OpenClassifier):
    """Names regions from brands' names, artwork and labelled boxes, or says none of these."""

    name = "evidence"
    options_type = EvidenceOptions
    options: EvidenceOptions
    needs_background = False
    gives_log_odds = True

    names: Names | None = None
    artworks: Artworks | None = None
    examples: Examples | None = None
    refiner: Refiner | None = None
    framing: Framing | None = None

    def objection(self, parts: Parts) -> str | None:
        if len(parts.features) == 1 and isinstance(parts.features[0], Embedding):
            return None
        return (
            f"it reads the feature '{Embedding.name}' alone. For other features, choose another "
            "--classifier or --method."
        )

    def state(self) -> State:
        states = [record.state(key) for key in _RECORDS if (record := getattr(self, key))]
        return {key: array for state in states for key, array in state.items()}

    def restore(self, state: State) -> None:
        for key, kind in _RECORDS.items():
            setattr(self, key, kind.restored(state, key))
        if "artworks.logo_weights" in state:  # Where some files of format 1 keep the framing.
            self.framing = Framing(state["artworks.logo_weights"])

    def fit(self, samples: Samples) -> None:
        self.names = bundle.rival_names(samples.describer)
        general = bundle.artwork_space(samples.describer)
        if self.names and self.options.names:
            self.names = self.names.adding(samples.brands, samples.describer)
        brands, folds = np.array(samples.brands, np.str_), assign_folds(samples)
        self.refiner, boxes, fits = Refiner.fit(samples, folds)
        lesson = Lesson.of(samples, folds, boxes, fits)
        if (strangers := bundle.other_logos(samples.describer)) is not None:
            # Many brands are each other's strangers, and invented ones would only blur them.
            lesson = lesson.with_strangers(strangers[: len(strangers) // len(brands)])
        batches = np.array_split(lesson.looks, len(lesson.looks) // 2000 + 1)
        named = np.vstack([self._name_hints(looks, brands) for looks in batches])
        prior = (general.photo_centre, general.whitening) if general else None
        self.examples = Examples.fit(lesson, brands, named, prior, samples.seed)
        self.artworks = general or bundle.artwork_space_from(
            self.examples.centre, self.examples.whitening
        )

    def add_brands(self, brands: Sequence[Brand], describer: Describer) -> None:
        self.framing = self.framing or bundle.framing()
        self.names = self.names or bundle.rival_names(describer)
        self.artworks = self.artworks or bundle.artwork_space(describer)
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
        brands, odds = self._odds(looks, regions.scores, fits)
        together = same_place(boxes)
        found = []
        if len(brands):
            found.append(Regions(boxes).named(contested(odds, together), brands.tolist(), best=2))
        if self.names:
            logo = self.names.logo_clues(looks, regions.scores) @ self.names.logo_weights
            unnamed = unclaimed(logo, odds, together)
            found.append(Regions(regions.boxes, unnamed, [UNKNOWN] * len(regions))[unnamed > -2])
        return Regions.merge(found)

    def _odds(self, looks: Floats, scores: Floats, fits: Floats) -> tuple[Labels, Array]:
        """Return brands, and the (regions, brands) log-odds that box and brand are both right."""
        learned = self.examples.brands if self.examples else np.array([], np.str_)
        sources = []
        if self.framing:
            # Name and artwork both speak for the brand, but only once for the box.
            brands, odds = self._recognised(looks, learned)
            sources.append((brands, self.framing.framed(odds, scores)))
        if self.examples and len(learned):
            hints = self._name_hints(looks, learned)
            sources.append((learned, self.examples.evidence(looks, scores, fits, hints)))
        return joined(sources, len(looks), np.maximum)

    def _recognised(self, looks: Floats, learned: Labels) -> tuple[Labels, Array]:
        """Return brands, and the log-odds from names and artwork that each crop shows them."""
        sources = []
        if self.names:
            wanted = self.names.brands[self.names.wanted]
            # The name of a brand with examples is already weighed among them.
            alone = ~among(wanted, learned)
            sources.append((wanted[alone], self.names.evidence(looks)[:, alone]))
        if self.artworks:
            sources.append((self.artworks.brands, self.artworks.evidence(looks)))
        return joined(sources, len(looks), np.logaddexp)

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
