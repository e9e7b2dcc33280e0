"""The clues to whether a region is a logo, or only a word or a look-alike."""

import numpy as np

from logocli import Array, Labels
from logocli_deep.scoring.clues import logit
from logocli_deep.scoring.observations import Observations


def logo_clues(seen: Observations) -> dict[str, Array]:
    """Return the clues to whether each region is a logo, of whatever brand."""
    context, scores = seen.context, np.minimum(seen.context["scores"], 2)
    words = np.array([len(text.split()) for text in seen.texts])
    return {
        "objectness": logit(seen.objectness),
        "objectness_nearby": logit((seen.together * seen.probabilities).max(axis=1)),
        "logo_likeness": seen.logo_likeness,
        "written": context["confidence"] * (np.char.str_len(seen.texts) > 1),
        "wordy": np.log1p(np.maximum(words - 4, 0)),
        "cut": context["cut"],
        "beside": np.log1p(context["beside"]),
        "lower_case": np.log1p(np.maximum(context["lower_case"] - 1, 0)),
        "paragraph": np.log1p(np.maximum(context["paragraph"] - 2, 0)),
        "prose": np.log1p(context["prose"] / 10),
        "scores": scores,
        "score_bar": np.minimum(scores, 1) * context["overlay"],
        "caption": np.minimum(context["beside"], 1) * context["overlay"],
    }


def gate_clues(seen: Observations, brands: Labels) -> dict[str, Array]:
    """Return those clues, and those that ask more of a name which is an everyday word."""
    clues = {name: own[:, None] for name, own in logo_clues(seen).items()}
    matches = seen.matches(brands)
    spelt = np.clip(4 * matches.similarity - 1.6, 0, 1)
    word = spelt * matches.everyday
    others = (~seen.together & (seen.probabilities > 0.6)).sum(axis=1, keepdims=True)
    around = sum(clues[name] for name in ("paragraph", "prose", "scores", "caption", "lower_case"))
    return clues | {
        "stands_alone": (matches.similarity > 0.9) * (1 - matches.everyday) * np.exp(-2 * around),
        "spelt": spelt,
        "everyday_word": word,
        "everyday_word_alone": word * seen.context["fill"][:, None],
        "everyday_word_likeness": word * clues["logo_likeness"],
        "everyday_word_objectness": word * clues["objectness_nearby"],
        "everyday_word_among_logos": word
        * (matches.similarity > 0.9)
        * np.clip(others / 4 - 1.5, 0, 1),
    }
