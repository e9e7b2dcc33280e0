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
        *("examples0", "regression", "other_brand", "likeness"),
        *("predicted_iou", "proposer_score", "name_share"),
    ),
}
_RENAMED = {
    "artworks.strangers": "artworks.negatives",
    "refiner.weights": "examples0.refiner.weights",
    "refiner.bias": "examples0.refiner.bias",
    **{
        f"examples.{name}": f"examples0.{name}"
        for name in ("brands", "centre", "whitening", "centres", "votes", "prototypes")
    },
}
# What a state that began in version 1 may lack, with the weights under which it scores as it did.
_IMPLIED = {
    "gate.weights": {"objectness": 1.2870777, "bias": -0.8040822},
    "support.weights": {"bias": -30.0},
}


def from_version_1(old: State) -> State:
    state = {_RENAMED.get(key, key): array for key, array in old.items() if key not in _WEIGHTS}
    for key, (record, *clues) in _WEIGHTS.items():
        if key in old:
            weights = zip([*clues, "bias"], old[key].T, strict=True)
            state |= {f"{record}.weights.{clue}": np.array(weight) for clue, weight in weights}
    if "names.brands" in old:
        state["names.spellings"] = old["names.brands"]
    if "examples.votes" in old:
        state["examples0.votes"] = old["examples.votes"].T
        state["examples0.shapes"] = np.ones((len(old["examples.brands"]), 2), np.float32)
    return state


def from_version_2(old: State) -> State:
    return old | {
        f"{record}.{name}": np.array(weight)
        for record, weights in _IMPLIED.items()
        for name, weight in weights.items()
        if f"{record}.bias" not in old
    }


STEPS = {1: from_version_1, 2: from_version_2}
