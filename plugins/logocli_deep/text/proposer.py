"""The proposer of word marks: words, short phrases, and two lines one above the other."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from logocli import Array, Photo, Proposer, Regions, box_bounds, box_corners, nms
from logocli_deep.columns import IS_TEXT
from logocli_deep.corners import upright_unless_slanted
from logocli_deep.options import WordsOptions
from logocli_deep.text import ocr
from logocli_deep.text.lines import Line, lines_in
from logocli_deep.text.words import HAN, length_in_words

_MAX_NAME_WORDS = 4  # In words. A line with more different ones is running text.
_NMS_IOU = 0.7
_REFERENCE_SIDE = 640  # The side of the photo that gets `regions` regions.
_SCORE_SCALE = (
    0.1  # Lettering is seldom a logo, so it ranks after most of what a logo detector finds.
)


class WordProposer(Proposer):
    """Finds words and short phrases with an OCR, since a logo is often its name."""

    name = "words"
    cache_version = 3
    options_type = WordsOptions
    options: WordsOptions

    def fingerprint(self) -> str:
        return ocr.fingerprint()

    def propose(self, photo: Photo) -> Regions:
        if not self.options.regions:
            return Regions.empty()
        lines = list(filter(_may_be_a_name, lines_in(photo, self.options.size)))
        candidates = [
            *(candidate for line in lines for candidate in _line_candidates(line)),
            *_two_line_candidates(lines),
        ]
        side = math.sqrt(photo.width * photo.height)
        found = Regions.from_corners(
            [box for box, _, _ in candidates],
            [
                _SCORE_SCALE * weight * (height / (height + side / 30))
                for _, weight, height in candidates
            ],
        )
        found = upright_unless_slanted(found.clipped(photo.width, photo.height)).best_first()
        limit = round(self.options.regions * np.clip((side / _REFERENCE_SIDE) ** 5, 1, 6))
        return found[nms(found.outlines, _NMS_IOU, limit)].with_columns({IS_TEXT: True})


_Candidate = tuple[Array, float, float]
"""(4, 2) corners, a weight from the OCR's confidence, and the text's height in pixels."""


def _may_be_a_name(line: Line) -> bool:
    words = {line.transcript.text[span].casefold() for span in line.words}
    return (
        _has_letters(line.transcript.text) and sum(map(length_in_words, words)) <= _MAX_NAME_WORDS
    )


def _has_letters(text: str) -> bool:
    return sum(letter.isalpha() for letter in text) >= 2


def _line_candidates(line: Line) -> Iterator[_Candidate]:
    weight = line.transcript.confidence**2
    words = [line.transcript.text[span].casefold() for span in line.words]
    is_repeated = len(set(words)) < len(words)
    if not is_repeated or len(words) == 2:
        yield line.outline(), weight * (0.5 if is_repeated else 1), line.height
    for index, (span, word) in enumerate(zip(line.words, words, strict=True)):
        if len(words) > 1 and _has_letters(word) and (len(word) > 2 or HAN.search(word)):
            yield line.outline(span), weight * (1 if is_repeated else 0.6), line.height
        # A repeated name of several words runs up to where its first word comes again.
        if word == words[0] and word in words[1:] and (period := words.index(word, 1)) > 1:
            end = line.words[min(index + period, len(words)) - 1].stop
            yield line.outline(slice(span.start, end)), weight, line.height


def _two_line_candidates(lines: Sequence[Line]) -> Iterator[_Candidate]:
    for first, second in combinations(lines, 2):
        low, high = sorted([first.height, second.height])
        offset = second.corners.mean(axis=0) - first.corners.mean(axis=0)
        along, across = np.abs(
            [offset @ first.direction, offset @ (first.direction[::-1] * [1, -1])]
        )
        if (
            high < 2 * low
            and first.direction @ second.direction > 0.95
            and across < 0.75 * (low + high)
            and along < 0.3 * max(first.length, second.length)
            and first.transcript.text != second.transcript.text
        ):
            axes = np.array([first.direction, first.direction[::-1] * [-1, 1]])
            points = np.vstack([first.outline(), second.outline()]) @ axes.T
            weight = 0.8 * first.transcript.confidence * second.transcript.confidence
            yield box_corners(box_bounds(points[None]))[0] @ axes, weight, high
