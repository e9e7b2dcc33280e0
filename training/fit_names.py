"""Fitting how far the bundled names, and the head's boxes, can be trusted."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import logocli
from logocli import Parts
from logocli_deep.scoring.evidence.by_name import Names
from logocli_deep.framing import Framing
from logocli_deep.scoring.record import among
from logocli_deep.vectors import boxes_a_logo
from trial_views import TrialView, fit_weights

BRANDS = Path(__file__).with_name("brands.txt")
MISNAMED = 0.04


def fit_names(views: list[TrialView], parts: Parts) -> tuple[Names, Framing]:
    brands = np.array(logocli.read_brand_list(BRANDS))
    names = Names.of_rivals(brands, parts, np.zeros(0), np.zeros(0))
    every = names.wanting(np.ones(len(brands), bool))
    asked = among(brands, [key for view in views for key in view.truth.labels])

    tables = every.wanting(asked), every
    clues, targets = [], []
    for view in views:
        # Each photo is met with a few brands asked for and with hundreds, its own known or not.
        for table in (*tables, *(_without(table, view) for table in tables if view.truth)):
            found, shown = table.clues(view.looks), view.shows(table.brands[table.wanted])
            rows = np.flatnonzero(view.settled)[:, None]
            best = np.argsort(-found[view.settled, :, 0], axis=1)[:, :2]
            clues.append(found[rows, best])
            targets.append(shown[rows, best])
    logo_weights = fit_weights(
        [names.logo_clues(view.looks, view.regions.scores) for view in views],
        [boxes_a_logo(view.overlaps) for view in views],
    )
    every = replace(every, weights=fit_weights(clues, targets), logo_weights=logo_weights)
    framing = _fit_framing(views, every.wanting(asked))

    # Some name nearly always fits, and most logos in the world are on no list.
    while _misnamed(views, every, framing) > MISNAMED:
        every = every.warier(0.25, 0)
    while _misnamed(views, every.wanting(asked), framing) > MISNAMED:
        every = every.warier(0, 0.25)
    return every, framing


def _fit_framing(views: list[TrialView], names: Names) -> Framing:
    clues, targets = [], []
    for view in views:
        named = names.evidence(view.looks).max(axis=1) > 0
        clues.append(Framing.clues(view.regions.scores[named]))
        targets.append(view.overlaps[named] >= 0.5)
    return Framing(fit_weights(clues, targets))


def _misnamed(views: list[TrialView], names: Names, framing: Framing) -> float:
    """Return the share of logos that get a name at an even chance, when their own is unknown."""
    named = []
    for view in (view for view in views if view.truth):
        odds = framing.framed(_without(names, view).evidence(view.looks), view.regions.scores)
        named.append((odds[view.on_a_logo] > 0).any())
    return float(np.mean(named))


def _without(names: Names, view: TrialView) -> Names:
    """Return the names as if the view's brand had never been heard of."""
    return names.keeping(~among(names.brands, view.truth.labels))
