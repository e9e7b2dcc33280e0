"""The text in a box, and what stands around it. A name within a sentence or a score is no logo."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logocli import Array, box_areas, box_intersections
from logocli_deep.text.lines import Line
from logocli_deep.text.words import HAN, length_in_words

_SCORE = re.compile(r"[(\[]?\d{1,3}([-:./]\d{1,3})?[*)\]]?|-")
_MAX_TEXT_LENGTH = 120


class Context(NamedTuple):
    """What surrounds the text in one box. Each is 0 for a box without text.

    Attributes:
        confidence: The OCR's mean confidence in its characters.
        fill: The share of the box that its lettering takes up.
        cut: 1 if the box cuts through a word.
        beside: The other words of its lines; `lower_case` counts those of them without a capital.
        paragraph: The words of like size in the lines just above and below.
        scores: The small numbers in its row.
        overlay: 1 if it is horizontal and near the top or the bottom of the picture.
        prose: The words without a capital in all the long lines of the picture.
        corner: From 0 in the middle of either side of the picture to 1 in a corner, text or not.
        extent: The root of the box's share of the picture, text or not.
    """

    confidence: float = 0
    fill: float = 0
    cut: float = 0
    beside: float = 0
    lower_case: float = 0
    paragraph: float = 0
    scores: float = 0
    overlay: float = 0
    prose: float = 0
    corner: float = 0
    extent: float = 0


class Page:
    """The words of one picture, as parallel arrays."""

    def __init__(self, lines: Sequence[Line], height: int) -> None:
        self._height = height
        self._words = [(line, span) for line in lines for span in line.words]
        self._texts = np.array([line.transcript.text[span] for line, span in self._words], np.str_)
        outlines = [line.outline(span) for line, span in self._words]
        self._outlines = np.array(outlines).reshape(-1, 4, 2)
        self._heights = np.array([line.height for line, _ in self._words])
        self._line_of = np.array([n for n, line in enumerate(lines) for _ in line.words], int)
        self._is_score = np.array([bool(_SCORE.fullmatch(text)) for text in self._texts], bool)
        self._counts = np.array(
            [length_in_words(text) * any(map(str.isalpha, text)) for text in self._texts], float
        )
        lengths = np.bincount(self._line_of, self._counts)
        in_capitals = np.char.isupper(self._texts) | np.char.istitle(self._texts)
        self._prose = float(self._counts[(lengths[self._line_of] >= 5) & ~in_capitals].sum())

    def read(self, box: Array) -> tuple[str, Context]:
        """Return the text within (4, 2) corners, one line to a line, and its context."""
        intersections = box_intersections(box[None], self._outlines)[0]
        shortest = np.linalg.norm(box[[1, 3]] - box[0], axis=1).min()
        touched = np.flatnonzero((intersections > 0) & (self._heights < 2 * shortest))
        parts = {
            word: inside for word in touched.tolist() if len(inside := self._inside(word, box))
        }
        if not parts:
            return "", Context()
        rows: dict[int, list[str]] = {}
        confidences = []
        cut = False
        for word, indices in parts.items():
            transcript = self._words[word][0].transcript
            text = "".join(transcript.text[index] for index in indices).replace(" ", "")
            rows.setdefault(self._line_of[word], []).append(text)
            confidences += transcript.confidences[indices].tolist()
            cut |= len(text) < len(self._texts[word].replace(" ", "")) - 1 and not HAN.search(text)
        context = self._surroundings(
            list(parts), max(parts, key=intersections.__getitem__)
        )._replace(
            confidence=float(np.mean(confidences)),
            fill=min(1, intersections[list(parts)].sum() / box_areas(box[None])[0]),
            cut=cut,
        )
        return "\n".join(map(" ".join, rows.values()))[:_MAX_TEXT_LENGTH], context

    def _inside(self, word: int, box: Array) -> Array:
        line, span = self._words[word]
        # The recogniser places a letter only roughly along its line.
        inwards = (np.roll(box, -1, axis=0) - box)[:, ::-1] * [-1, 1]
        slack = 0.12 * line.height * np.abs(inwards @ line.direction)
        depths = ((line.points[span, None] - box) * inwards).sum(axis=2)
        return span.start + np.flatnonzero((depths > -slack).all(axis=1))

    def _surroundings(self, words: list[int], main: int) -> Context:
        line, span = self._words[main]
        offsets = self._outlines.mean(axis=1) - line.points[span].mean(axis=0)
        along = np.abs(offsets @ line.direction) / line.height
        across = np.abs(offsets @ (line.direction[::-1] * [1, -1])) / line.height
        size_gaps = np.abs(np.log(self._heights / line.height))
        # Repeats of the box's words are more boards, not context. Other words count once each.
        keys = np.char.lower(self._texts)
        is_first = np.isin(np.arange(len(keys)), np.unique(keys, return_index=True)[1])
        others = is_first & ~np.isin(keys, keys[words])
        same_line = self._line_of == self._line_of[main]
        beside = others & same_line
        paragraph = (
            others & ~same_line & (size_gaps < 0.3) & (across > 0.5) & (across < 2.2) & (along < 8)
        )
        in_row = (size_gaps < 0.6) & (across < 0.45) & (along < 14)
        middle = line.corners[:, 1].mean() / self._height
        return Context(
            # A Chinese sentence is one long word, of which a box may hold a part.
            beside=self._counts[beside].sum() + max(0, self._counts[main] - 3),
            lower_case=self._counts[beside & np.char.islower(self._texts)].sum(),
            paragraph=self._counts[paragraph].sum(),
            scores=np.delete(in_row & self._is_score, main).sum(),
            overlay=abs(line.direction[1]) < 0.035 and not 0.2 < middle < 0.78,
            prose=self._prose,
        )
