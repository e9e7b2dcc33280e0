"""How often English words are used, from the unigram model of SigLIP's tokeniser."""

from functools import cache

import numpy as np
from sentencepiece import SentencePieceProcessor

from logocli import Array, Labels
from logocli_deep.backbones import graph_cache, weights

_WORD_START = "\u2581"


@cache
def vocabulary() -> tuple[Labels, Array]:
    """Return the words that are one token, and the log of each one's share of running text."""
    model = graph_cache.vocabulary_file(weights.SIGLIP).read_bytes()
    tokeniser = SentencePieceProcessor(model_proto=model)
    scores = {
        tokeniser.id_to_piece(index): tokeniser.get_score(index) for index in range(len(tokeniser))
    }
    words = {
        piece[1:]: score
        for piece, score in scores.items()
        if piece[0] == _WORD_START and piece[1:].isalpha() and piece[1:].isascii()
    }
    return np.array(list(words)), np.array(list(words.values()), np.float32)


def random_word(rng: np.random.Generator, flatness: float = 0.0) -> str:
    """Sample a word by its frequency or, as `flatness` nears 1, uniformly."""
    return str(vocabulary()[0][np.searchsorted(_cumulative_probabilities(flatness), rng.random())])


@cache
def _cumulative_probabilities(flatness: float) -> Array:
    totals = np.cumsum(np.exp(vocabulary()[1].astype(float) * (1 - flatness)))
    return totals / totals[-1]
