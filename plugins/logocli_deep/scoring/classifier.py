"""The classifier: joins every kind of evidence, and settles the claims on each place."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from logocli import (
    TEXT,
    Brand,
    Describer,
    Example,
    Features,
    Floats,
    Labels,
    OpenClassifier,
    Regions,
    Samples,
    State,
    UsageError,
    box_areas,
)
from logocli_deep import bundle
from logocli_deep.backbones.embedding import EMBEDDING, LAYOUT
from logocli_deep.options import EvidenceOptions
from logocli_deep.scoring import migration, spaces
from logocli_deep.scoring.claims import Claims, joined
from logocli_deep.scoring.clues import Logistic, both
from logocli_deep.scoring.decisions import named_logos, unknown_logos
from logocli_deep.scoring.evidence import KINDS
from logocli_deep.scoring.evidence.base import Evidence, NamedEvidence
from logocli_deep.scoring.evidence.by_artwork import Artworks
from logocli_deep.scoring.evidence.by_example import LEAST_SHARE, Examples
from logocli_deep.scoring.evidence.by_name import Names
from logocli_deep.scoring.evidence.by_text import Spellings
from logocli_deep.scoring.evidence.training_rows import FOLDS, TrainingRows, assign_folds
from logocli_deep.scoring.gate import gate_clues
from logocli_deep.scoring.observations import Observations
from logocli_deep.scoring.refinement import Refiner
from logocli_deep.scoring.support import support_clues
from logocli_deep.text.context import Context
from logocli_deep.text.feature import TEXT_CONTEXT

Kind = TypeVar("Kind", bound=Evidence)

GATE = "gate"  # Whether a region in which a brand is recognised is a logo.
SUPPORT = "support"  # Whether it shows a brand that is found elsewhere in the photo.
EXTENT = "extent"  # Whether its box frames the logo.
UNNAMED = "unknown"  # Whether a region that no brand claims is a logo.
_LOGISTICS = GATE, SUPPORT, EXTENT, UNNAMED


class EvidenceClassifier(OpenClassifier):
    """Names regions from brands' names, the text read, artwork and labelled boxes."""

    name = "evidence"
    options_type = EvidenceOptions
    options: EvidenceOptions
    state_version = 2
    reads = (EMBEDDING, LAYOUT)
    may_read = (TEXT, TEXT_CONTEXT)
    needs_background = False
    gives_log_odds = True

    def __init__(self, options: EvidenceOptions | None = None) -> None:
        super().__init__(options)
        self.restore({})

    def state(self) -> State:
        records = {**self.evidence, **self.logistics, "refiner": self.refiner}
        states = [record.state(key) for key, record in records.items() if record]
        return {key: array for state in states for key, array in state.items()}

    def restore(self, state: State) -> None:
        self.evidence = {k.key: own for k in KINDS if (own := k.restored(state, k.key))}
        self.logistics = {k: one for k in _LOGISTICS if (one := Logistic.restored(state, k))}
        self.refiner = Refiner.restored(state, "refiner")

    @classmethod
    def migrate(cls, state: State, version: int) -> State:
        return migration.from_version_1(state)

    def is_judged_by(self, example: Example) -> bool:
        # Nearly any box is right in a crop, so crops would only flatter the scores.
        return not (box_areas(example.truth.boxes) > 0.95 * example.width * example.height).any()

    def checks_itself(self, logos_a_brand: float) -> bool:
        return logos_a_brand >= FOLDS

    def fit(self, samples: Samples) -> None:
        self._start(samples.describer)
        if self.options.names:
            named = [Brand(name) for name in samples.brands]
            self._change(lambda kind: kind.adding(named, samples.describer))
        brands, folds = np.array(samples.brands, np.str_), assign_folds(samples)
        self.refiner, boxes, predicted_ious = Refiner.fit(samples, folds)
        rows = TrainingRows.of(samples, folds, boxes, predicted_ious)
        if (negatives := spaces.other_logos(samples.describer)) is not None:
            # Many brands are each other's negatives, and invented ones would only blur them.
            rows = rows.with_negatives(negatives[: len(negatives) // len(brands)])
        batches = np.array_split(rows.embeddings, len(rows.embeddings) // 2000 + 1)
        shares = np.vstack([self._name_shares(batch).of(brands) for batch in batches])
        general = self.evidence_of(Artworks)
        prior = (general.photo_centre, general.whitening) if general else None
        learned = Examples.fit(rows, brands, np.maximum(shares, LEAST_SHARE), prior, samples.seed)
        self.evidence[Artworks.key] = general or Artworks.in_space(
            learned.centre, learned.whitening
        )
        self.evidence[Examples.key] = learned

    def add_brands(self, brands: Sequence[Brand], describer: Describer) -> None:
        self._start(describer)
        for brand in brands:
            if brand.artwork and not self.evidence_of(Artworks):
                raise UsageError("With this backbone, train a model before you add artwork to it.")
            if not (brand.artwork or brand.use_name or brand.other_names):
                raise UsageError(f"Without its name, '{brand.name}' needs artwork or another name.")
            if not (brand.artwork or self.evidence_of(Names)):
                raise UsageError(
                    f"This model's backbone cannot read names, so it cannot find '{brand.name}' by "
                    "name. Give artwork with 'logocli brands add', or train with a SigLIP."
                )
        self._change(lambda kind: kind.adding(brands, describer))

    def remove_brands(self, names: Sequence[str]) -> None:
        self._change(lambda kind: kind.removing(names))

    def focus(self, names: Sequence[str]) -> None:
        kept = [*names, *self._learned]
        self._change(lambda kind: kind.focusing(kept))

    def remarks(self) -> list[str]:
        spellings = self.evidence_of(Spellings)
        if not spellings or not (names := spellings.unreadable()):
            return []
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        return [
            f"The OCR cannot read the script of {', '.join(names[:5])}{more}, so the picture, any "
            "artwork and any other names decide."
        ]

    def classify(self, features: Features, regions: Regions) -> Regions:
        boxes, predicted_ious = regions.boxes, np.ones(len(regions), np.float32)
        if self.refiner:
            boxes, predicted_ious = self.refiner.apply(features[LAYOUT], boxes)
        seen = self.observe(features, regions, predicted_ious)
        claims = self.claims(seen)
        found = [named_logos(seen, claims, boxes, self._learned, self.logistics.get(EXTENT))]
        if self.evidence_of(Names):
            found.append(unknown_logos(seen, claims, boxes, self.logistics[UNNAMED]))
        return Regions.merge(found)

    def evidence_of(self, kind: type[Kind]) -> Kind | None:
        """Return the model's evidence of one kind, if it has any."""
        return next((own for own in self.evidence.values() if isinstance(own, kind)), None)

    def observe(self, features: Features, regions: Regions, predicted_ious: Floats) -> Observations:
        count, embeddings = len(regions), features[EMBEDDING]
        names, spellings = self.evidence_of(Names), self.evidence_of(Spellings)
        texts = features.get(TEXT, np.zeros(count, np.str_))
        context = features.get(TEXT_CONTEXT, np.zeros((count, len(Context._fields)), np.float32))
        return Observations(
            regions=regions,
            embeddings=embeddings,
            texts=texts,
            context=dict(zip(Context._fields, context.T, strict=True)),
            predicted_ious=predicted_ious,
            name_shares=self._name_shares(embeddings),
            logo_likeness=names.logo_likeness(embeddings) if names else np.zeros(count, np.float32),
            readings=spellings.readings(texts) if spellings and len(spellings.brands) else None,
        )

    def claims(self, seen: Observations) -> Claims:
        """Return the log-odds that each region is a logo, and each brand's."""
        count, present = len(seen.regions), [k for k in self.evidence.values() if len(k.claimants)]
        # The name of a brand with examples is already weighed among them.
        recognised = [
            kind.claims(seen).without(self._learned if isinstance(kind, NamedEvidence) else [])
            for kind in present
            if not kind.judges_logos
        ]
        verdicts = [kind.claims(seen) for kind in present if kind.judges_logos]
        brands, odds = joined(recognised, count, np.logaddexp)
        if len(brands):
            # Every kind speaks for the brand, but they count only once for its being a logo.
            gate = self.logistics[GATE].log_odds(gate_clues(seen, brands))
            if support := self.logistics.get(SUPPORT):
                clues, applies = support_clues(seen, Claims(brands, both(odds, gate)), odds)
                odds = np.where(applies, np.logaddexp(odds, support.log_odds(clues)), odds)
            verdicts.insert(0, Claims(brands, both(odds, gate)))
        return joined(verdicts, count, np.maximum)

    @property
    def _learned(self) -> Labels:
        examples = self.evidence_of(Examples)
        return examples.brands if examples else np.array([], np.str_)

    def _name_shares(self, embeddings: Floats) -> Claims:
        names = self.evidence_of(Names)
        return names.shares(embeddings) if names else joined([], len(embeddings), np.maximum)

    def _start(self, describer: Describer) -> None:
        """Take from the bundled model whatever this one lacks and its features allow."""
        bundled = bundle.scoring()
        kinds = (self.evidence_of(kind) or kind.initial(bundled, describer) for kind in KINDS)
        self.evidence = {kind.key: kind for kind in kinds if kind}
        # Weights that were fitted together stay together, so a model with a gate takes no more.
        if GATE not in self.logistics:
            self.logistics = self.rebuilt(self.options, bundled).logistics | self.logistics

    def _change(self, changed: Callable[[Evidence], Evidence]) -> None:
        self.evidence = {key: changed(kind) for key, kind in self.evidence.items()}
