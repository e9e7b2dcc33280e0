"""Fuzzy matching of OCR text against brand names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from logocli import Array
from logocli_deep.text.words import HAN, spelt_out

_TOKEN = re.compile(rf"{HAN.pattern}|[a-z0-9]+")
_MAX_TOKENS, _MAX_NGRAM = 24, 8
_MIN_WORD_SIMILARITY = 0.74
_TRIM_PENALTY = 0.93
_MIN_INNER_LETTERS = 7  # A shorter word is found inside others by chance.
# Surprisals, in nats: of a letter, of a Chinese character, and of a word that text seldom has.
_LETTER, _CHARACTER, _RARE = 3.3, 5.0, 15.0
_DISTINCTIVE, _EVERYDAY = 13.5, 11.0  # "Victor" has 13.2, and "shell" 11.
_SHORT = 0.4
_CACHED_VALUES = 1 << 20


class Matches(NamedTuple):
    """Each is (texts, names).

    Attributes:
        similarity: The share of the name that was read, from 0 to 1.
        surprisal: How unlikely it is, in nats, that other text would hold that much of it.
        explained: The share of the text that the name accounts for.
        everyday: 1 where what was read of the name is an everyday word; less if it is only short.
        distinctive: The surprisal of just those words of the name that were read.
        starts: How well the name's first word was read, from 0 to 1.
    """

    similarity: Array
    surprisal: Array
    explained: Array
    everyday: Array
    distinctive: Array
    starts: Array


@lru_cache(maxsize=1 << 15)
def tokens(text: str) -> tuple[str, ...]:
    """Return the words in plain lower-case letters, and each Chinese character on its own."""
    letters = unicodedata.normalize("NFKC", re.sub("[®™©]|(?<=[a-z]{3})(?=[A-Z])", " ", text))
    letters = spelt_out(letters)
    plain = "".join(
        character if HAN.match(character) else anyascii(character) for character in letters
    )
    return tuple(_TOKEN.findall(plain.lower().replace("'", "")))


class Matcher:
    """Compares texts with names. `frequencies` maps common words to their log frequency."""

    def __init__(self, names: Sequence[str], frequencies: Mapping[str, float]) -> None:
        self._frequencies = frequencies
        self._keys = ["".join(tokens(name)) for name in names]
        # Chinese is matched as a whole: one character in common says nothing.
        words = [
            (key,) if HAN.search(key) or not key else tokens(name)
            for name, key in zip(names, self._keys, strict=True)
        ]
        self._words = [word for name_words in words for word in name_words]
        self._starts = np.cumsum([0, *map(len, words)])[:-1]
        self._word_lengths = np.array([len(word) for word in self._words])
        # A whole name inside a longer word is often another brand's, as in "InterContinental".
        is_part = np.array([len(name_words) > 1 for name_words in words for _ in name_words])
        self._may_be_inside = is_part & (self._word_lengths >= _MIN_INNER_LETTERS)
        self._word_surprisals = np.array([self._surprisal(word) for word in self._words])
        self._surprisals = np.add.reduceat(self._word_surprisals, self._starts)
        self._everyday_words = np.array([self._everyday(word) for word in self._words])
        # The same boards are read again and again.
        self._cached_match = lru_cache(_CACHED_VALUES // len(names))(self._match)

    def match(self, texts: Sequence[str]) -> Matches:
        rows = [self._cached_match(tokens(text)[:_MAX_TOKENS]) for text in texts]
        return Matches(*np.stack(rows, axis=1))

    def _match(self, words: Sequence[str]) -> Array:
        if not words:
            return np.zeros((len(Matches._fields), len(self._keys)), np.float32)
        # The OCR splits and joins words freely, so every n-gram is tried as one word.
        ngrams = [
            "".join(words[start:end])
            for start in range(len(words))
            for end in range(start + 1, min(start + _MAX_NGRAM, len(words)) + 1)
        ]
        # A symbol before a word is often read as one more letter.
        trimmed = [
            ngram[1:] for ngram in ngrams if len(ngram) > 3 and ngram not in self._frequencies
        ]
        # Many a Chinese brand's Latin name is its pinyin.
        ngrams += [anyascii(ngram).lower() for ngram in ngrams if ngram[1:] and not ngram.isascii()]
        variants = ngrams + trimmed
        table = cdist(variants, self._keys, scorer=Levenshtein.normalized_similarity)
        table[len(ngrams) :] *= _TRIM_PENALTY
        whole, nearest = table.max(axis=0), table.argmax(axis=0)
        # Word by word, for a name that is stacked in another order, shortened or partly hidden.
        per_word = cdist(ngrams, self._words, scorer=Levenshtein.normalized_similarity).max(axis=0)
        # The OCR drops narrow gaps and dots, which leaves a word inside a longer one.
        is_inside = self._may_be_inside & (np.char.find("".join(words), self._words) >= 0)
        per_word = np.maximum(per_word * (per_word >= _MIN_WORD_SIMILARITY), is_inside)
        by_word = np.add.reduceat(per_word * self._word_surprisals, self._starts) / self._surprisals
        similarity = np.maximum(whole, by_word)

        lengths = np.array([len(variant) for variant in variants])[nearest]
        letters = np.add.reduceat(per_word * self._word_lengths, self._starts)
        everyday = np.array([self._everyday(variant) for variant in variants])[nearest]
        # Several everyday words together are a name again.
        rarities = np.add.reduceat((per_word > 0) * (1.5 - self._everyday_words), self._starts)
        return np.array(
            [
                similarity,
                similarity * self._surprisals,
                np.minimum(np.maximum(whole * lengths, letters) / sum(map(len, words)), 1),
                np.where(whole >= by_word, everyday, np.clip(1.5 - rarities, 0, 1)),
                by_word * self._surprisals,
                per_word[self._starts],
            ],
            np.float32,
        )

    def _everyday(self, word: str) -> float:
        surprisal = -self._frequencies.get(word, -_RARE)
        floor = _SHORT if len(word) <= 3 and not HAN.search(word) else 0.0
        return float(np.clip((_DISTINCTIVE - surprisal) / (_DISTINCTIVE - _EVERYDAY), floor, 1))

    def _surprisal(self, word: str) -> float:
        if HAN.search(word):
            return _CHARACTER * len(word)
        return min(_LETTER * max(len(word), 1), -self._frequencies.get(word, -_RARE))
