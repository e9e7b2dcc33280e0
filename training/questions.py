"""Asking each trial view in several ways: with few brands or hundreds, by name or by artwork."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import english
import logocli
from bundled_brands import bundled_brands
from canvas import Rng
from logocli import (
    BACKGROUND,
    HINT,
    TEXT,
    UNKNOWN,
    Array,
    Brand,
    Describer,
    Features,
    Regions,
    box_intersections,
    brand_key,
    unit,
)
from logocli_deep.columns import CORRELATION, IS_TEXT
from logocli_deep.detector.windows import rescored
from logocli_deep.record import isin_brands
from logocli_deep.scoring.classifier import EvidenceClassifier
from logocli_deep.scoring.evidence.by_artwork import Artworks
from logocli_deep.scoring.evidence.by_name import Names
from logocli_deep.scoring.evidence.by_text import Spellings
from logocli_deep.scoring.table import Table
from logocli_deep.text.context import Context
from logocli_deep.text.feature import TEXT_CONTEXT
from logocli_deep.text.matching import tokens
from trial_views import TrialView

_FURTHER_LISTED = 4, 12, 30
_BLENDED = 12
_BEFORE = "Grupo", "Go Direct", "Royal", "First Choice", "Banco", "The New"
_AFTER = (
    *("Group", "Logistics", "Bank", "Sports", "Motors", "Insurance", "Energy", "Airways"),
    *("Deutschland GmbH", "Assicurazioni", "International Holdings", "Telecomunicaciones"),
)


@dataclass(frozen=True)
class Question:
    """One view's `table`, and the true `logos` with `UNKNOWN` for the brands not asked for."""

    view: TrialView
    table: Table
    logos: Regions
    weight: float


def name_evidence(names: Sequence[str], describer: Describer) -> tuple[Names, Spellings]:
    """Return the evidence that wants these brands by name."""
    none, (words, frequencies) = np.array([], np.str_), english.vocabulary()
    everyday = (frequencies > -13.5) & np.char.islower(words)
    first = list({brand_key(name): name for name in reversed(names)}.values())[::-1]
    brands = [Brand(name) for name in first]
    distractors = Names.of_distractors(np.array(first), describer)
    assert distractors
    spellings = Spellings(none, none, words[everyday], frequencies[everyday])
    return distractors.adding(brands, describer), spellings.adding(brands, describer)


class Asker:
    def __init__(self, views: Sequence[TrialView], icons: Path, describer: Describer) -> None:
        self._views, self._rng = views, np.random.default_rng(0)
        self._bundled = bundled_brands()
        shown = sorted({name for view in views for name in _brands_in(view)})
        self._others = shown
        self._long_names = {name: _long_name(name, self._rng) for name in shown}
        self._impostors = {name: self._impostor(name) for name in shown if " " in name}
        self._decoys = [self._decoys_in(view) for view in views]
        relatives = {x for view in views if _brands_in(view) for x in self._relatives_in(view)}
        further = [*self._long_names.values(), *self._impostors.values(), *sorted(relatives)]
        decoys = sorted({name for names in self._decoys for name in names})
        everything = [*self._bundled, *shown, *further, *decoys]
        self._names, self._spellings = name_evidence(everything, describer)
        self._rows = {brand_key(name): row for row, name in enumerate(self._names.brands)}
        files = {name: icons / f"{''.join(tokens(name))}.svg" for name in shown}
        real = {
            name for view in views if view.kind in ("photo", "frame") for name in _brands_in(view)
        }
        drawn = [
            Brand(name, [logocli.read_artwork(file)])
            for name, file in files.items()
            if file.exists() and name in real
        ]
        artworks = Artworks.initial({}, describer)
        assert artworks
        self._artworks = artworks.adding(drawn, describer)

    def ask_all(self) -> Iterator[Question]:
        for view, decoys in zip(self._views, self._decoys, strict=True):
            yield from self._ask_trained(view) if view.examples else self._ask(view, decoys)

    def _ask(self, view: TrialView, decoys: list[str]) -> Iterator[Question]:
        rng, shown = self._rng, _brands_in(view)
        # "Mini Cooper" is no wrong answer for Mini.
        stems = {tokens(name)[0] for name in shown}
        rest = [name for name in self._bundled if tokens(name)[0] not in stems]
        count = rng.choice(_FURTHER_LISTED) // 2
        few = [*rng.choice(rest, count), *rng.choice(self._others, count)]
        few = [*decoys, *(str(name) for name in few if tokens(name)[0] not in stems)]
        listed = [name for name in shown if len(shown) == 1 or rng.random() < 0.8]
        impostors = [self._impostors[name] for name in shown if name in self._impostors]
        long_names = {name: self._long_names.get(name, name) for name in [*listed, *few]}
        view = _misjudged(view, rng)
        if view.kind == "page" and rng.random() < 0.7:
            view = _as_short_lines(view)
        yield self._question(view, _as_spelt([*listed, *few]))
        yield self._question(view, _as_spelt([*listed, *decoys, *rest]), weight=0.6)
        if not shown:
            return
        yield self._question(view, _as_spelt([*few, *impostors]), weight=0.35)
        yield self._question(view, long_names, weight=0.5)
        # Most brands here are famous. A user's are not, and their names may share words.
        relatives = [*impostors, *self._relatives_in(view)]
        yield self._question(view, _as_spelt([*shown, *few, *relatives]), obscure=True, weight=1.2)
        if rng.random() < 0.3:
            yield self._question(view, _as_spelt(rest))
        if rng.random() < 0.2:  # Some models read no text.
            yield self._question(view, _as_spelt([*listed, *few]), hidden=(TEXT, TEXT_CONTEXT))
        drawn = [name for name in self._artworks.brands if name in shown or rng.random() < 0.25]
        if not set(drawn).isdisjoint(shown):
            yield self._question(view, {}, drawn, weight=1.5)
            yield self._question(view, _as_spelt([*listed, *drawn]), drawn, weight=0.4)
        elif rng.random() < 0.4:
            yield self._question(view, {}, drawn)

    def _ask_trained(self, view: TrialView) -> Iterator[Question]:
        """Ask with the brands' names, with none, with wrong ones, and from templates alone."""
        assert view.examples
        brands, cue = view.examples.brands.tolist(), view.examples
        nameless = cue._replace(columns={**cue.columns, "name_misses": np.ones(1)})
        wrong = {name: str(self._rng.choice(self._bundled)) for name in brands}
        yield self._question(view, _as_spelt(brands))
        yield self._question(replace(view, examples=nameless), {}, weight=0.6)
        yield self._question(replace(view, examples=nameless), wrong, weight=0.6)
        regions = view.extraction.regions
        is_template = regions.column(CORRELATION, float) > 0
        if view.kind == "frame" and is_template.any():
            kept = is_template | (regions.labels == BACKGROUND)
            features = view.extraction.features.rows(kept)
            extraction = replace(view.extraction, regions=regions[kept], features=features)
            untrained = replace(view, extraction=extraction, examples=None)
            yield self._question(untrained, wrong if self._rng.random() < 0.7 else {}, asked=brands)

    def _question(
        self,
        view: TrialView,
        spellings: Mapping[str, str],
        drawn: Sequence[str] = (),
        weight: float = 1,
        hidden: Sequence[str] = (),
        asked: Sequence[str] = (),
        obscure: bool = False,
    ) -> Question:
        """`spellings` has the name that each brand is asked for by; `drawn` ones have artwork."""
        wanted = np.array(list(spellings), np.str_)
        rows = np.array([self._rows[brand_key(name)] for name in spellings.values()], int)
        spelt, vectors = self._names.spellings[rows], self._names.vectors
        distractors = np.flatnonzero(~isin_brands(self._names.brands[: len(self._bundled)], wanted))
        names = replace(
            self._names,
            brands=np.r_[wanted, self._names.brands[distractors]],
            spellings=np.r_[spelt, self._names.brands[distractors]],
            vectors=np.vstack(
                [self._obscured(rows) if obscure else vectors[rows], vectors[distractors]]
            ),
            wanted=np.arange(len(rows) + len(distractors)) < len(rows),
        )
        classifier = EvidenceClassifier()
        kinds = (
            names,
            replace(self._spellings, brands=wanted, spellings=spelt),
            self._artworks.keeping(isin_brands(self._artworks.brands, drawn)),
        )
        classifier.evidence = {kind.key: kind for kind in kinds}
        features = view.extraction.features
        features = features.only(set(features) - set(hidden))
        cues = [view.examples] if view.examples else []
        table = classifier.table(features, view.extraction.regions, *cues)
        logos = view.truth.logos
        sought = [*wanted, *drawn, *asked, *(name for cue in cues for name in cue.brands)]
        labels = np.where(isin_brands(logos.labels, sought), logos.labels, UNKNOWN)
        return Question(view, table, Regions(logos.boxes, labels=labels, data=logos.data), weight)

    def _obscured(self, rows: Array) -> Array:
        """Return names' vectors as if SigLIP knew less of their brands: partly other names'."""
        vectors, rng = self._names.vectors, self._rng
        mean, kept = vectors.mean(axis=0), rng.uniform(0.35, 0.85, (len(rows), 1))
        others = vectors[rng.integers(len(vectors), size=(len(rows), _BLENDED))] - mean
        noise = others.sum(axis=1) * np.sqrt((1 - kept**2) / _BLENDED)
        return unit(mean + kept * (vectors[rows] - mean) + noise).astype(np.float32)

    def _relatives_in(self, view: TrialView) -> list[str]:
        """Return an absent brand's name, made of a word that stands beside a name in a logo."""
        own = {word for name in _brands_in(view) for word in tokens(name)}
        is_logo = view.shows(np.array(_brands_in(view))).any(axis=1)
        for text in view.extraction.features[TEXT][is_logo]:
            words = [word for word in tokens(text) if word.isalpha() and word.isascii()]
            if not own.isdisjoint(words) and (rest := [x for x in words if x not in own and x[3:]]):
                return [f"{rest[0].title()} {_AFTER[len(text) % 6]}"]
        return []

    def _decoys_in(self, view: TrialView) -> list[str]:
        """Return names that are in the picture as mere words, or that only begin with such."""
        decoys, regions = list(view.truth.decoys), view.extraction.regions
        if view.kind == "sign":
            decoys[0] = f"{decoys[0]} {self._rng.choice(_AFTER[:4])}"
        if len(graphics := view.truth.graphics):
            is_graphic = box_intersections(regions.boxes, graphics.boxes).any(axis=1)
            words = " ".join(view.extraction.features[TEXT][is_graphic]).split()
            decoys += [word.title() for word in words if word.isalpha() and len(word) > 2]
        return sorted(set(decoys))

    def _impostor(self, name: str) -> str:
        """Return another brand's name that shares a word with this one."""
        first, *_, last = name.split()
        other = str(self._rng.choice(self._bundled))
        return f"{other} {last}" if self._rng.random() < 0.7 else f"{first} {other}"


def _brands_in(view: TrialView) -> list[str]:
    return sorted(set(view.truth.logos.labels.tolist()) - {UNKNOWN})


def _as_spelt(names: Sequence[str]) -> dict[str, str]:
    return {name: name for name in {brand_key(name): name for name in reversed(names)}.values()}


def _long_name(name: str, rng: Rng) -> str:
    """Return the name as a contract might spell it."""
    return f"{rng.choice(_BEFORE)} {name}" if rng.random() < 0.3 else f"{name} {rng.choice(_AFTER)}"


def _misjudged(view: TrialView, rng: Rng) -> TrialView:
    """Return a drawing, most of the time, as if the proposer had been less sure of it.

    It learned from the same kind of drawing. Real captions fool it far more often, and it doubts
    more real boards.
    """
    regions = view.extraction.regions
    if view.kind in ("photo", "plain", "frame") or rng.random() < 0.4:
        return view
    if view.kind in ("stadium", "board"):
        scores: Array = regions.scores * rng.uniform(0.25, 0.8)
    else:
        scores = rng.uniform(0.15, 0.8, len(regions))
        # Here only the proposer of words finds them, which would be reason enough to reject them.
        is_hint = regions.column(HINT, bool) & (rng.random(len(regions)) < 0.3)
        regions = regions.with_columns({HINT: is_hint, IS_TEXT: is_hint})
    return replace(view, extraction=replace(view.extraction, regions=rescored(regions, scores)))


def _as_short_lines(view: TrialView) -> TrialView:
    """Return a page as if each region were alone in its line, as a paragraph's last word can be."""
    features = view.extraction.features
    context = features[TEXT_CONTEXT] * ~np.isin(Context._fields, ["beside", "lower_case", "cut"])
    changed = Features({**features, TEXT_CONTEXT: context})
    return replace(view, extraction=replace(view.extraction, features=changed))
