"""Grouping the tracks and boxes that show the same picture."""

import numpy as np
from rapidfuzz import fuzz

from logocli._base import APPEARANCE, UNKNOWN, Array
from logocli._base.grouping import combined, runs
from logocli._formats.results.box_table import BoxTable
from logocli._pipeline.appearance_hashes import BITS, bits_at, differing_bits, hash_words

_SAME_PICTURE = bits_at(cosine=0.72)
_MIN_SPREAD = 0.2
_MIN_TEXT_BYTES = 4  # Four Latin letters, or two Chinese characters.
_MISREAD = 70  # Of 100: the least similarity of two readings of one text.
_MAX_LEADERS = 5000  # For each label. The time would otherwise grow with the square of the boxes.


class PictureGroups:
    """Tracks of one label are a group if they have the same text, or look alike.

    Without a hash, a brand's tracks are told apart only by their texts.

    Attributes:
        numbers: (rows,) the group of each row of the table.
        words: (4, tracks) the hash of each of `BoxTable.tracks`, where it `has_hash`.
        same_picture: The most bits by which the hashes of two views of one picture differ.
    """

    def __init__(self, table: BoxTable) -> None:
        order, starts = runs(table.tracks, within=-table.logos.scores)
        best = table.logos[order[starts]]
        self.words, self.has_hash = hash_words(best.column(APPEARANCE))
        self.same_picture = round(_SAME_PICTURE * _spread(self.words[:, self.has_hash]))
        labels = table.vocabulary[1][order[starts]]
        keys, texts = table.text_keys[0], table.text_keys[1][order[starts]]
        is_legible = np.array(list(map(is_distinctive, keys)), bool)[texts]
        is_alone = ~is_legible & (self.has_hash | (best.labels == UNKNOWN))
        legible_texts = np.where(is_legible, texts, -1)
        nodes = combined(labels, np.where(is_alone, -2 - np.arange(len(best)), legible_texts))

        # A set of tracks with one text goes where its best track goes. Such sets lead.
        order, starts = runs(nodes, within=-best.scores)
        tracks, sizes = order[starts], np.diff(starts, append=len(order))
        ranked = np.lexsort((-best.scores[tracks], -sizes, ~is_legible[tracks], labels[tracks]))
        ranked = ranked[self.has_hash[tracks[ranked]]]
        groups = np.arange(len(tracks))
        for members in np.split(ranked, np.flatnonzero(np.diff(labels[tracks[ranked]])) + 1):
            groups[members] = members[leaders_of(self.words[:, tracks[members]], self.same_picture)]
        # Boards in one style look alike to the hash, whatever they say.
        for node in np.flatnonzero((is_legible & (best.labels == UNKNOWN))[tracks]).tolist():
            own, leading = (keys[texts[tracks[x]]] for x in (node, groups[node]))
            if fuzz.partial_ratio(own, leading) < _MISREAD:
                groups[node] = node
        self.numbers = groups[nodes][table.tracks]


def is_distinctive(text_key: str) -> bool:
    """Return whether a text is long enough to tell one logo from another."""
    return len(text_key.encode()) >= _MIN_TEXT_BYTES


def _spread(words: Array) -> float:
    """Return how far unlike hashes differ, as a share of what random ones would.

    Where a plugin's descriptors are not centred, all of them point much the same way.
    """
    if words.shape[1] < 2:
        return 1
    first, second = np.random.default_rng(0).integers(words.shape[1], size=(2, 1000))
    bits = np.bitwise_count(words[:, first] ^ words[:, second]).sum(axis=0)
    return float(np.clip(np.percentile(bits, 90) / (BITS / 2), _MIN_SPREAD, 1))


def leaders_of(words: Array, max_bits: int) -> Array:
    """Leader clustering (Hartigan, 1975). Return the index of the leader of each of (4, N) hashes.

    A leader is the first hash that is near no earlier leader, so unlike pictures never chain.
    """
    leaders = waiting = np.arange(words.shape[1])
    leaders, is_free = leaders.copy(), np.ones(len(waiting), bool)
    for count in range(_MAX_LEADERS):
        if not is_free.any():
            break
        first = int(is_free.argmax())
        is_near = is_free & (differing_bits(words, words[:, first]) <= max_bits)
        leaders[waiting[is_near]] = waiting[first]
        is_free ^= is_near
        if count % 64 == 0:  # Dropping the taken ones costs more than a comparison.
            words, waiting, is_free = words[:, is_free].copy(), waiting[is_free], is_free[is_free]
    return leaders
