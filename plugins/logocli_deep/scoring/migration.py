"""Bringing the classifier's stored state up to date. Keys that nothing reads are ignored."""

import numpy as np

from logocli import State
from logocli_deep import bundle
from logocli_deep.scoring.scorer import Scorer

_RENAMED = {
    "artworks.strangers": "artworks.negatives",
    "refiner.weights": "examples0.refiner.weights",
    "refiner.bias": "examples0.refiner.bias",
    **{
        f"examples.{name}": f"examples0.{name}"
        for name in ("brands", "centre", "whitening", "centres", "votes", "prototypes")
    },
}


def from_version_1(old: State) -> State:
    state = {_RENAMED.get(key, key): array for key, array in old.items()}
    if "artworks.weights" in old:
        weights = zip(["likeness", "commonness", "bias"], old["artworks.weights"].T, strict=True)
        state |= {f"artworks.weights.{name}": np.array(weight) for name, weight in weights}
    if "names.brands" in old:
        state["names.spellings"] = old["names.brands"]
    if "examples.votes" in old:
        state["examples0.votes"] = old["examples.votes"].T
        state["examples0.shapes"] = np.ones((len(old["examples.brands"]), 2), np.float32)
    return state


def from_version_3(old: State) -> State:
    """Earlier versions weighed their evidence in other ways, and take the bundled scorer."""
    scorer = Scorer.restored(bundle.parts().classifier.state())
    assert scorer
    recalls = {
        key.replace(".votes", ".name_recalls"): np.full(len(votes), 0.5, np.float32)
        for key, votes in old.items()
        if key.endswith(".votes")
    }
    return old | recalls | scorer.state()


STEPS = {1: from_version_1, 2: State.copy, 3: from_version_3}
