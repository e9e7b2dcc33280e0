"""The classifier: builds a table from every kind of evidence, and scores it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from logocli import (
    TEXT,
    UNKNOWN,
    Brand,
    Describer,
    Features,
    Floats,
    Labels,
    OpenClassifier,
    Parts,
    Regions,
    Samples,
    State,
    UsageError,
    unit,
)
from logocli_deep import bundle, columns
from logocli_deep.backbones import spaces
from logocli_deep.backbones.embedding import EMBEDDING, LAYOUT, embedding_space
from logocli_deep.options import EvidenceOptions
from logocli_deep.record import isin_brands
from logocli_deep.scoring import migration
from logocli_deep.scoring.evidence import KINDS
from logocli_deep.scoring.evidence.base import Evidence
from logocli_deep.scoring.evidence.by_artwork import Artworks
from logocli_deep.scoring.evidence.by_example import Examples
from logocli_deep.scoring.evidence.by_label import label_cue
from logocli_deep.scoring.evidence.by_name import Names
from logocli_deep.scoring.evidence.by_text import Spellings
from logocli_deep.scoring.learning.fitting import Trial, fit_examples, refit
from logocli_deep.scoring.learning.unboxed import unboxed_logos
from logocli_deep.scoring.region_columns import legible_texts
from logocli_deep.scoring.scorer import Scorer
from logocli_deep.scoring.table import Cue, Table, build_table
from logocli_deep.text.feature import TEXT_CONTEXT

Kind = TypeVar("Kind", bound=Evidence)

_MIN_LOGIT, _MIN_UNKNOWN_LOGIT = -7.0, -2.0
_NAMED_SHARE, _NAMED_SIMILARITY = 8.0, 0.85  # Of these columns: where a name finds its logo.


class EvidenceClassifier(OpenClassifier):
    """Names regions from brands' names, the text read, artwork and labelled boxes."""

    name = "evidence"
    options_type = EvidenceOptions
    options: EvidenceOptions
    state_version = 4
    reads = (EMBEDDING, LAYOUT)
    may_read = (TEXT, TEXT_CONTEXT)
    gives_log_odds = True
    ignores_position = True
    learns_on = True

    def __init__(self, options: EvidenceOptions | None = None) -> None:
        super().__init__(options)
        self.restore({})

    def state(self) -> State:
        trainings = {f"{Examples.key}{index}": taught for index, taught in enumerate(self.examples)}
        states = [record.state(key) for key, record in (self.evidence | trainings).items()]
        states += [self.scorer.state()] if self.scorer else []
        space = {"space": np.array(self.space)} if self.space else {}
        return {key: array for state in states for key, array in state.items()} | space

    def restore(self, state: State) -> None:
        restored = (kind.restored(state, kind.key) for kind in KINDS)
        self.evidence = {kind.key: kind for kind in restored if kind}
        self.scorer = Scorer.restored(state)
        self.examples = Examples.numbered(state, Examples.key)
        self.space = str(state.get("space", ""))

    def objection(self, parts: Parts) -> str | None:
        if self.space and embedding_space(parts.features) not in ("", self.space):
            return (
                "it has learned on other weights than its backbone now has. Put those weights "
                "back, or make the model again."
            )
        return None

    @classmethod
    def migrate(cls, state: State, version: int) -> State:
        return migration.STEPS[version](state)

    def find_unboxed(self, samples: Samples) -> Labels:
        informed, embeddings = self.copy(), samples.features[EMBEDDING]
        informed._add_names(samples)
        centre, whitening = informed._space or (
            embeddings.mean(axis=0),
            np.eye(embeddings.shape[1]),
        )
        return unboxed_logos(samples, informed.classify, unit((embeddings - centre) @ whitening))

    def fit(self, samples: Samples) -> None:
        examples, trials = self.cross_fit(samples)

        def build(trial: Trial) -> Table:
            return self.table(trial.view.features, trial.view.regions, trial.cue)

        assert self.scorer
        space = Artworks.in_space(examples.centre, examples.whitening)
        self.examples.append(refit(examples, trials, self.scorer, build))
        self.evidence.setdefault(Artworks.key, space)

    def cross_fit(self, samples: Samples) -> tuple[Examples, list[Trial]]:
        """The first half of `fit`: take in the brands' names, and see `fit_examples`."""
        self._add_names(samples)
        others = spaces.known_space(self.space).get("other_logos", samples.features[EMBEDDING][:0])
        # Many brands are each other's negatives, and invented ones would only blur them.
        others = others[: len(others) // len(samples.brands)]
        return fit_examples(samples, others, self._space, self._name_recalls(samples))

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
        # The name of a trained brand is among what its weights were fitted on, so it stays.
        named = self._classes(Names)
        kept = self._learned[isin_brands(self._learned, named)]
        brands = [
            replace(x, use_name=x.use_name or bool(isin_brands(kept, [x.name]).any()))
            for x in brands
        ]
        self._change(lambda kind: kind.adding(brands, describer))

    def remove_brands(self, names: Sequence[str]) -> None:
        self._change(lambda kind: kind.removing(names))
        remaining = (examples.removing(names) for examples in self.examples)
        self.examples = [examples for examples in remaining if len(examples.brands)]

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
        if not (self.scorer and len((table := self.table(features, regions)).pairs)):
            return Regions.empty()
        kept = self.scorer.select(table, self.examples)
        logits, is_unknown = self.scorer.score(kept, self.examples), kept.logos.labels == UNKNOWN
        logos = Regions(kept.logos.boxes, logits, kept.logos.labels, kept.logos.data)
        if self.evidence_of(Names):
            texts = legible_texts(regions, features)[table.sources[kept.rows]]
            logos = logos.with_columns({TEXT: np.where(texts != "", texts, logos.column(TEXT))})
        is_likely = logits > np.where(is_unknown, _MIN_UNKNOWN_LOGIT, _MIN_LOGIT)
        # A proposer may still label a brand that has been removed.
        known = [brand for kind in self.evidence.values() for brand in kind.classes]
        is_known = isin_brands(logos.labels, [*known, *self._learned, UNKNOWN])
        return logos[is_likely & is_known].without_columns(*columns.ALL)

    def table(self, features: Features, regions: Regions, *further: Cue) -> Table:
        """Return one picture's table, from all that the model knows and any `further` cues."""
        names = self.evidence_of(Names)
        kinds = [*self.evidence.values(), *self.examples]
        cues = [kind.cue(regions, features) for kind in kinds if len(kind.brands)]
        return build_table(regions, features, [label_cue(regions), *cues, *further], bool(names))

    def evidence_of(self, kind: type[Kind]) -> Kind | None:
        """Return the model's evidence of one kind, if it has any."""
        return next((held for held in self.evidence.values() if isinstance(held, kind)), None)

    def _add_names(self, samples: Samples) -> None:
        self._start(samples.describer)
        if self.options.names:
            new = [Brand(name) for name in samples.brands if not self._ignores_name(name)]
            self._change(lambda kind: kind.adding(new, samples.describer))

    def _name_recalls(self, samples: Samples) -> Floats:
        rows = np.flatnonzero(~samples.proposed)
        labels, is_found = samples.labels[rows], np.zeros(len(rows), bool)
        tests = (Names, "name_share", _NAMED_SHARE), (Spellings, "similarity", _NAMED_SIMILARITY)
        for kind, column, least in tests:
            if (evidence := self.evidence_of(kind)) and len(evidence.classes):
                cue = evidence.cue(samples.regions[rows], samples.features.rows(rows))
                for brand, values in zip(cue.brands, cue.columns[column].T, strict=True):
                    is_found |= (values > least) & isin_brands(labels, [brand])
        return np.array([is_found[labels == brand].mean() for brand in samples.brands], np.float32)

    def _ignores_name(self, brand: str) -> bool:
        drawn, named = (
            isin_brands(self._classes(kind), [brand]).any() for kind in (Artworks, Names)
        )
        return bool(drawn and not named)

    def _classes(self, kind: type[Evidence]) -> Labels:
        evidence = self.evidence_of(kind)
        return evidence.classes if evidence else np.array([], np.str_)

    @property
    def _learned(self) -> Labels:
        return np.array([brand for examples in self.examples for brand in examples.brands], np.str_)

    @property
    def _space(self) -> tuple[Floats, Floats] | None:
        general = self.evidence_of(Artworks)
        return (general.photo_centre, general.whitening) if general else None

    def _start(self, describer: Describer) -> None:
        """Take from the bundled model whatever this one lacks and its features allow."""
        bundled, self.space = bundle.parts().classifier.state(), embedding_space(describer.features)
        kinds = (self.evidence_of(kind) or kind.initial(bundled, describer) for kind in KINDS)
        self.evidence = {kind.key: kind for kind in kinds if kind}
        self.scorer = self.scorer or Scorer.restored(bundled)

    def _change(self, changed: Callable[[Evidence], Evidence]) -> None:
        self.evidence = {key: changed(kind) for key, kind in self.evidence.items()}
