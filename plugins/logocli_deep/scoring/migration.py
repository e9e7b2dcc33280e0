"""Bringing the classifier's stored state up to date."""

import numpy as np

from logocli import State

# Version 1 kept weights by position.
_WEIGHTS = {
    "names.weights": ("names", "share", "sureness", "likeness", "picked"),
    "names.logo_weights": ("unknown", "logo_likeness", "objectness"),
    "framing.weights": ("gate", "objectness"),
    "artworks.weights": ("artworks", "likeness", "commonness"),
    "examples.weights": (
        *("examples", "regression", "other_brand", "likeness"),
        *("predicted_iou", "proposer_score", "name_share"),
    ),
}
_RENAMED = {"artworks.strangers": "artworks.negatives"}


def from_version_1(old: State) -> State:
    state = {_RENAMED.get(key, key): array for key, array in old.items() if key not in _WEIGHTS}
    for key, (record, *clues) in _WEIGHTS.items():
        if key in old:
            weights = zip([*clues, "bias"], old[key].T, strict=True)
            state |= {f"{record}.weights.{clue}": np.array(weight) for clue, weight in weights}
    if "names.brands" in old:
        state["names.spellings"] = old["names.brands"]
    if "examples.votes" in old:
        state["examples.votes"] = old["examples.votes"].T
    return state
