"""The classifier: joins every kind of evidence, and settles the claims on each place."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from logocli import (
    TEXT,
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
from logocli_deep import bundle
from logocli_deep.backbones import spaces
from logocli_deep.backbones.embedding import EMBEDDING, LAYOUT, embedding_space
from logocli_deep.options import EvidenceOptions
from logocli_deep.record import isin_brands
from logocli_deep.scoring import migration
from logocli_deep.scoring.claims import Claims, joined
from logocli_deep.scoring.clues import Logistic, both
from logocli_deep.scoring.decisions import Trained, named_logos, unknown_logos
from logocli_deep.scoring.evidence import KINDS
from logocli_deep.scoring.evidence.base import Evidence, NamedEvidence
from logocli_deep.scoring.evidence.by_artwork import Artworks
from logocli_deep.scoring.evidence.by_example import Examples
from logocli_deep.scoring.evidence.by_name import Names
from logocli_deep.scoring.evidence.by_text import Spellings
from logocli_deep.scoring.gate import gate_clues, logo_clues
from logocli_deep.scoring.learning.fitting import fit_examples
from logocli_deep.scoring.learning.unboxed import unboxed_logos
from logocli_deep.scoring.learning.views import View, searched_views
from logocli_deep.scoring.observations import Observations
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
    state_version = 3
    reads = (EMBEDDING, LAYOUT)
    may_read = (TEXT, TEXT_CONTEXT)
    gives_log_odds = True
    learns_on = True

    def __init__(self, options: EvidenceOptions | None = None) -> None:
        super().__init__(options)
        self.restore({})

    def state(self) -> State:
        trainings = {f"{Examples.key}{number}": own for number, own in enumerate(self.examples)}
        records = {**self.evidence, **self.logistics, **trainings}
        states = [record.state(key) for key, record in records.items()]
        space = {"space": np.array(self.space)} if self.space else {}
        return {key: array for state in states for key, array in state.items()} | space

    def restore(self, state: State) -> None:
        self.evidence = {k.key: own for k in KINDS if (own := k.restored(state, k.key))}
        self.logistics = {k: one for k in _LOGISTICS if (one := Logistic.restored(state, k))}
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
        views = informed._meet(samples)
        centre, whitening = informed._space or (
            embeddings.mean(axis=0),
            np.eye(embeddings.shape[1]),
        )
        return unboxed_logos(samples, views, unit((embeddings - centre) @ whitening))

    def fit(self, samples: Samples) -> None:
        views, none = self._meet(samples), samples.features[EMBEDDING][:0]
        others = spaces.known_space(self.space).get("other_logos", none)
        # Many brands are each other's negatives, and invented ones would only blur them.
        others = others[: len(others) // len(samples.brands)]
        learned = fit_examples(samples, views, others, self._space, self.logistics.get(EXTENT))
        self.evidence.setdefault(Artworks.key, Artworks.in_space(learned.centre, learned.whitening))
        self.examples.append(learned)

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
        named = self._claimants(Names)
        kept = self._learned[isin_brands(self._learned, named)]
        brands = [
            replace(x, use_name=x.use_name or bool(isin_brands(kept, [x.name]).any()))
            for x in brands
        ]
        self._change(lambda kind: kind.adding(brands, describer))

    def remove_brands(self, names: Sequence[str]) -> None:
        self._change(lambda kind: kind.removing(names))
        self.examples = [kept for own in self.examples if len((kept := own.removing(names)).brands)]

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
        seen = self.observe(features, regions)
        trainings = [(own, own.predict(seen)) for own in self.examples]
        claims = self._judge(seen, trainings)
        found = [named_logos(seen, claims, trainings, self.logistics.get(EXTENT))]
        if self.evidence_of(Names):
            found.append(unknown_logos(seen, claims))
        return Regions.merge(found)

    def evidence_of(self, kind: type[Kind]) -> Kind | None:
        """Return the model's evidence of one kind, if it has any."""
        return next((own for own in self.evidence.values() if isinstance(own, kind)), None)

    def observe(self, features: Features, regions: Regions) -> Observations:
        count, embeddings = len(regions), features[EMBEDDING]
        names, spellings = self.evidence_of(Names), self.evidence_of(Spellings)
        texts = features.get(TEXT, np.zeros(count, np.str_))
        context = features.get(TEXT_CONTEXT, np.zeros((count, len(Context._fields)), np.float32))
        nothing = joined([], count, np.maximum)
        seen = Observations(
            regions=regions,
            embeddings=embeddings,
            layouts=features[LAYOUT],
            texts=texts,
            context=dict(zip(Context._fields, context.T, strict=True)),
            name_shares=names.shares(embeddings) if names else nothing,
            logo_likeness=names.logo_likeness(embeddings) if names else np.zeros(count, np.float32),
            readings=spellings.readings(texts) if spellings and len(spellings.brands) else None,
            logo_odds=np.zeros(count, np.float32),
            earlier=nothing,
        )
        logo = self.logistics.get(UNNAMED)
        return replace(seen, logo_odds=logo.log_odds(logo_clues(seen))) if logo and names else seen

    def _judge(self, seen: Observations, trainings: Sequence[Trained]) -> Claims:
        """Return each brand's log-odds. A training weighs all that came before it."""
        count, claims = len(seen.regions), self._untrained_claims(seen, [])
        for examples, predicted in trainings:
            verdict = examples.judge(replace(seen, earlier=claims), predicted)
            claims = joined([claims.without(examples.brands), verdict], count, np.maximum)
        pictured = (kind for kind in self.evidence.values() if not isinstance(kind, NamedEvidence))
        if any(isin_brands(self._learned, kind.brands).any() for kind in pictured):
            # Artwork may show a form of the logo that no labelled box does.
            claims = joined(
                [claims, self._untrained_claims(seen, self._learned)], count, np.maximum
            )
        return claims

    def _untrained_claims(self, seen: Observations, nameless: Iterable[str]) -> Claims:
        """Return the log-odds from names, text and artwork; for the `nameless`, artwork alone."""
        count, present = len(seen.regions), [k for k in self.evidence.values() if len(k.claimants)]
        recognised = [
            kind.claims(seen).without(nameless if isinstance(kind, NamedEvidence) else [])
            for kind in present
            if not kind.judges_logos
        ]
        verdicts = [kind.claims(seen) for kind in present if kind.judges_logos]
        brands, odds = joined(recognised, count, np.logaddexp)
        if len(brands):
            # Every kind speaks for the brand, but they count only once for its being a logo.
            gate = self.logistics[GATE].log_odds(gate_clues(seen, brands))
            clues, applies = support_clues(seen, Claims(brands, both(odds, gate)), odds)
            supported = np.logaddexp(odds, self.logistics[SUPPORT].log_odds(clues))
            odds = np.where(applies, supported, odds)
            verdicts.insert(0, Claims(brands, both(odds, gate)))
        return joined(verdicts, count, np.maximum)

    def _meet(self, samples: Samples) -> list[View]:
        """Take in the labelled brands' names, and say what is known of each picture so far."""
        self._start(samples.describer)
        if self.options.names:
            new = [Brand(name) for name in samples.brands if not self._ignores_name(name)]
            self._change(lambda kind: kind.adding(new, samples.describer))

        def observe(features: Features, regions: Regions) -> Observations:
            seen = self.observe(features, regions)
            trainings = [(own, own.predict(seen)) for own in self.examples]
            return replace(seen, earlier=self._judge(seen, trainings))

        return list(searched_views(samples, observe))

    def _ignores_name(self, brand: str) -> bool:
        drawn, named = (
            isin_brands(self._claimants(kind), [brand]).any() for kind in (Artworks, Names)
        )
        return bool(drawn and not named)

    def _claimants(self, kind: type[Evidence]) -> Labels:
        own = self.evidence_of(kind)
        return own.claimants if own else np.array([], np.str_)

    @property
    def _learned(self) -> Labels:
        return np.array([brand for own in self.examples for brand in own.brands], np.str_)

    @property
    def _space(self) -> tuple[Floats, Floats] | None:
        general = self.evidence_of(Artworks)
        return (general.photo_centre, general.whitening) if general else None

    def _start(self, describer: Describer) -> None:
        """Take from the bundled model whatever this one lacks and its features allow."""
        bundled, self.space = bundle.parts().classifier.state(), embedding_space(describer.features)
        kinds = (self.evidence_of(kind) or kind.initial(bundled, describer) for kind in KINDS)
        self.evidence = {kind.key: kind for kind in kinds if kind}
        self.logistics = self.logistics or self.rebuilt(self.options, bundled).logistics

    def _change(self, changed: Callable[[Evidence], Evidence]) -> None:
        self.evidence = {key: changed(kind) for key, kind in self.evidence.items()}
