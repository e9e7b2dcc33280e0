"""Fitting the weights that turn clues into odds, on the trial views."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy
import torch
from torch import Tensor
from torch.nn import functional

import english
from bundled_brands import bundled_brands
from logocli import Array, Brand, Describer, Labels, Regions, at_one_place, box_overlaps, brand_key
from logocli_deep.backbones.embedding import embedding_space
from logocli_deep.record import isin_brands
from logocli_deep.scoring.claims import Claims
from logocli_deep.scoring.classifier import EXTENT, GATE, SUPPORT, UNNAMED, EvidenceClassifier
from logocli_deep.scoring.clues import BIAS, Clues, Logistic, Weights
from logocli_deep.scoring.evidence.by_name import Names
from logocli_deep.scoring.evidence.by_text import LEAST_SIMILARITY, Spellings
from logocli_deep.scoring.gate import gate_clues, logo_clues
from logocli_deep.scoring.observations import Observations
from logocli_deep.scoring.placements import Place
from logocli_deep.scoring.support import support_clues
from logocli_deep.text.matching import tokens
from trial_views import TrialView

_LISTED = 16
_TRADES = "Bank", "Sports", "TV", "Motors"
_PULL = 0.3
# Labellers miss many small marks, so a brand that is found off its boxes may well be there.
_OFF_THE_BOXES = 0.35

# Left free, clues that go together get large weights of opposite signs, which fit drawings only.
_AGAINST = {
    *("spells_another", "other_word", "everyday_word", "everyday_word_alone", "wordy", "cut"),
    *("beside", "lower_case", "paragraph", "prose", "scores", "score_bar", "caption"),
    *("shortfall", "smaller", "larger", "misses_name", "other_text", "repeats", "part_of_name"),
}
# The views hold too few short captions, and boxes across two boards, to show what these mean.
_AT_MOST = {"lower_case": -3.0, "caption": -1.5, "other_text": -1.5, "repeats": -1.5}
_EITHER_WAY = {BIAS, "hint", "written"}

Table = dict[str, Array]
"""Columns by name: `right`, `weight`, and the clues as `part.clue`."""


@dataclass(frozen=True)
class Question:
    """One view with one list of brands. `right` and `weight` are (regions, brands)."""

    view: TrialView
    seen: Observations
    brands: Labels
    clues: dict[str, Clues]
    right: Array
    weight: Array


def fit_scores(views: Sequence[TrialView], describer: Describer) -> EvidenceClassifier:
    """Return the classifier of the bundled brands."""
    bundled = bundled_brands()
    return fit_questions(list(ask_all(views, bundled, describer)), bundled, describer)


def ask_all(
    views: Sequence[TrialView], bundled: list[str], describer: Describer
) -> Iterator[Question]:
    """Meet each view with a few brands listed and with hundreds, its own among them or not."""
    # A word on a sign is no more the logo of a brand whose name only begins with it.
    views = [
        replace(view, decoys=[*view.decoys[1:], f"{view.decoys[0]} {_TRADES[number % 4]}"])
        if view.kind == "sign"
        else view
        for number, view in enumerate(views)
    ]
    others = sorted({str(n) for view in views for n in (*view.truth.labels, *view.decoys)})
    everything = _classifier([*bundled, *others], describer)
    rng = np.random.default_rng(0)
    for view in views:
        shown = sorted({str(name) for name in view.truth.labels})
        # "Mini Cooper" is no wrong answer for Mini.
        stems = {tokens(name)[0] for name in shown}
        rest = [name for name in bundled if tokens(name)[0] not in stems]
        listed = [name for name in shown if view.kind == "photo" or rng.random() < 0.7]
        few = [*view.decoys, *rng.choice(rest, _LISTED), *rng.choice(others, _LISTED // 2)]
        few = [str(name) for name in few if name in view.decoys or tokens(name)[0] not in stems]
        lists = [*listed, *few], [*listed, *view.decoys, *rest], few, rest
        for wanted in lists[: 4 if view.kind == "photo" else 2]:
            yield _ask(_fooling(view, rng), everything, wanted, rest)


def fit_questions(
    questions: Sequence[Question], bundled: list[str], describer: Describer
) -> EvidenceClassifier:
    weights = _fit(_table(questions, [question.clues for question in questions]), _first_odds)
    first = [_weighed(question, weights) for question in questions]
    supports = []
    for question, (recognised, gate) in zip(questions, first, strict=True):
        found = Claims(question.brands, _both(recognised, gate).numpy())
        clues, applies = support_clues(question.seen, found, recognised.numpy())
        fixed = {"recognised": recognised.numpy(), "gate": gate.numpy(), "applies": applies}
        supports.append({SUPPORT: clues, "": fixed})
    weights |= _fit(_table(questions, supports), _supported_odds)
    weights |= _fit(_joined(list(_extent_tables(questions, first))), _plain_odds(EXTENT))
    weights |= _fit(_joined([*map(_unknown_table, questions[::2])]), _plain_odds(UNNAMED))

    classifier = _classifier(bundled, describer)
    classifier.space = embedding_space(describer.features)
    classifier.evidence = {
        key: replace(kind, weights=weights[key]) for key, kind in classifier.evidence.items()
    }
    classifier.logistics = {key: Logistic(weights[key]) for key in (GATE, SUPPORT, EXTENT, UNNAMED)}
    return classifier


def _classifier(names: Sequence[str], describer: Describer) -> EvidenceClassifier:
    """Return a classifier that wants these brands, and has no weights yet."""
    none, (words, frequencies) = np.array([], np.str_), english.vocabulary()
    everyday = (frequencies > -13.5) & np.char.islower(words)
    first = np.array(list({brand_key(name): name for name in reversed(names)}.values())[::-1])
    spellings = Spellings(none, {}, none, words[everyday], frequencies[everyday])
    brands, classifier = [Brand(name) for name in first.tolist()], EvidenceClassifier()
    for kind in Names.of_distractors(first, {}, describer), spellings:
        assert kind
        classifier.evidence[kind.key] = kind.adding(brands, describer)
    return classifier


def _fooling(view: TrialView, rng: np.random.Generator) -> TrialView:
    """Return plain text, half of the time, as if the head had taken it for logos.

    The head learned from the same kind of drawing, and real captions fool it far more often.
    """
    if view.kind not in ("overlay", "page") or rng.random() < 0.5:
        return view
    regions = view.extraction.regions
    fooled = Regions(regions.boxes, rng.uniform(0.3, 0.8, len(regions)))
    return replace(view, extraction=replace(view.extraction, regions=fooled))


def _ask(
    view: TrialView, everything: EvidenceClassifier, wanted: list[str], distractors: list[str]
) -> Question:
    classifier = EvidenceClassifier()
    for key, kind in everything.evidence.items():
        known = kind.keeping(isin_brands(kind.brands, [*wanted, *distractors]))
        classifier.evidence[key] = known.focusing(wanted)
    regions = view.extraction.regions
    seen = classifier.observe(view.extraction.features, regions)
    assert seen.readings
    # Only the brands that lead somewhere by name or by text can ever be reported.
    leaders = [
        brands[np.argsort(-table, axis=1)[:, :1]].ravel()
        for brands, table in (
            seen.name_shares,
            (seen.readings.brands, seen.readings.matches.similarity),
        )
    ]
    brands = np.unique(
        [
            *np.concatenate(leaders),
            *seen.name_shares.brands[isin_brands(seen.name_shares.brands, view.truth.labels)],
        ]
    )
    shape = len(regions), len(brands)
    clues: dict[str, Clues] = {GATE: gate_clues(seen, brands)}
    for key, kind in classifier.evidence.items():
        own, claimants = kind.clues(seen), kind.claimants
        wide = {n: np.broadcast_to(clue, (len(regions), len(claimants))) for n, clue in own.items()}
        clues[key] = {
            name: Claims(claimants, np.float32(1) * t).of(brands) for name, t in wide.items()
        }
    right, weight = view.shows(brands), np.ones(shape, np.float32)
    weight[view.shows(brands, view.ignored) & ~right] = 0
    if view.kind == "photo":
        unboxed = isin_brands(brands, view.truth.labels) & ~right
        # A real photo's other brands are unlabelled too, and a name spelt out may be one.
        spelt = seen.matches(brands).similarity > 0.9
        weight = np.where(unboxed, _OFF_THE_BOXES * ~spelt, np.where(spelt & ~right, 0.2, weight))
    # A wall of boards should not drown the one logo of a photo.
    weight *= min(1, 15 / len(regions)) ** 0.7
    return Question(view, seen, brands, clues, right, weight)


def _table(questions: Sequence[Question], clues: Sequence[Mapping[str, Clues]]) -> Table:
    tables = []
    for question, parts in zip(questions, clues, strict=True):
        columns = {"right": question.right, "weight": question.weight, **_flat(parts)}
        # The rest are so unlikely that they would teach nothing.
        rows = (question.clues["names"]["share"] > -9) | question.right
        rows |= np.asarray(question.clues["text"]["similarity"]) >= LEAST_SIMILARITY
        tables.append({n: np.broadcast_to(own, rows.shape)[rows] for n, own in columns.items()})
    return _joined(tables)


def _extent_tables(
    questions: Sequence[Question], first: Sequence[tuple[Tensor, Tensor]]
) -> Iterator[Table]:
    for question, (recognised, gate) in zip(questions, first, strict=True):
        truth, odds = question.view.truth, _both(recognised, gate).numpy()
        for column in np.flatnonzero(isin_brands(question.brands, truth.labels)):
            brand = str(question.brands[column])
            place = Place(question.seen, brand, odds[:, column], question.seen.regions.boxes)
            if len(place.rows):
                overlaps = box_overlaps(
                    place.boxes, truth.boxes[isin_brands(truth.labels, [brand])]
                )
                judged = question.right[place.rows, column] & (place.odds > -1)
                yield {
                    "right": np.clip((overlaps.max(axis=1) - 0.4) / 0.3, 0, 1),
                    "weight": question.weight[place.rows, column] * judged,
                    **_flat({EXTENT: place.extent_clues()}),
                }


def _unknown_table(question: Question) -> Table:
    view, boxes = question.view, question.seen.regions.boxes
    overlaps = box_overlaps(boxes, view.truth.boxes).max(axis=1, initial=0)
    hidden = box_overlaps(boxes, view.ignored.boxes).max(axis=1, initial=0) > 0.2
    weight = np.where((view.kind == "photo") & (overlaps < 0.1), _OFF_THE_BOXES, ~hidden)
    weight = weight * min(1, 15 / len(boxes)) ** 0.7 * (view.kind != "sign")
    clues = _flat({UNNAMED: logo_clues(question.seen)})
    placed = at_one_place(boxes, view.truth.boxes).any(axis=1)
    return {"right": placed * np.clip(0.4 + overlaps, 0, 1), "weight": weight, **clues}


def _flat(parts: Mapping[str, Clues]) -> Table:
    return {f"{part}.{n}": np.asarray(c) for part, own in parts.items() for n, c in own.items()}


def _joined(tables: Sequence[Table]) -> Table:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


Odds = Callable[[Mapping[str, Tensor], Mapping[str, Tensor]], Tensor]
"""Takes each part's weighed sum, and the table."""


def _recognised(sums: Mapping[str, Tensor], table: Mapping[str, Tensor]) -> Tensor:
    text = torch.where(table["text.similarity"] >= LEAST_SIMILARITY, sums["text"], -30)
    return torch.logaddexp(sums["names"], text)


def _first_odds(sums: Mapping[str, Tensor], table: Mapping[str, Tensor]) -> Tensor:
    return _both(_recognised(sums, table), sums[GATE])


def _supported_odds(sums: Mapping[str, Tensor], table: Mapping[str, Tensor]) -> Tensor:
    support = torch.where(table[".applies"] > 0, sums[SUPPORT], -30)
    return _both(torch.logaddexp(table[".recognised"], support), table[".gate"])


def _plain_odds(part: str) -> Odds:
    return lambda sums, _: sums[part]


def _both(first: Tensor, second: Tensor) -> Tensor:
    return -torch.logaddexp(torch.logaddexp(-first, -second), -first - second)


def _sums(
    table: Mapping[str, Tensor], weights: Mapping[str, Mapping[str, Tensor]]
) -> dict[str, Tensor]:
    return {
        part: sum((w * table[f"{part}.{n}"] for n, w in own.items() if n != BIAS), own[BIAS])
        for part, own in weights.items()
    }


def _weighed(question: Question, weights: Mapping[str, Weights]) -> tuple[Tensor, Tensor]:
    """Return the log-odds that the brand is recognised, and those of the gate."""
    table = {n: torch.tensor(own, dtype=torch.float32) for n, own in _flat(question.clues).items()}
    tensors = {p: {n: torch.tensor(w) for n, w in own.items()} for p, own in weights.items()}
    sums = _sums(table, tensors)
    return _recognised(sums, table), sums[GATE]


def _fit(columns: Table, odds: Odds) -> dict[str, Weights]:
    """Return the weights of each part's clues that make `odds` predict the column `right`."""
    counted = columns["weight"] > 0
    table = {name: torch.tensor(own[counted], dtype=torch.float32) for name, own in columns.items()}
    clues = [name.split(".") for name in table if name.find(".") > 0]
    clues += [[part, BIAS] for part in dict.fromkeys(part for part, _ in clues)]

    def by_name(values: Any) -> dict[str, Any]:
        weights: dict[str, Any] = {}
        for (part, clue), value in zip(clues, values, strict=True):
            weights.setdefault(part, {})[clue] = value
        return weights

    def loss(values: Array) -> tuple[float, Array]:
        weights = torch.tensor(values, dtype=torch.float32, requires_grad=True)
        logits = odds(_sums(table, by_name(weights)), table)
        losses = functional.binary_cross_entropy_with_logits(
            logits, table["right"], table["weight"], reduction="none"
        )
        total = losses.double().sum() + _PULL * weights.square().sum()
        return total.item(), torch.autograd.grad(total, weights)[0].double().numpy()

    bounds = [
        (None, None)
        if clue in _EITHER_WAY
        else (None, _AT_MOST.get(clue, 0))
        if clue in _AGAINST
        else (0, None)
        for _, clue in clues
    ]
    fitted = scipy.optimize.minimize(loss, np.zeros(len(clues)), jac=True, bounds=bounds)
    return by_name(map(np.array, fitted.x.astype(np.float32)))
