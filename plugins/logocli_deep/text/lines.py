"""The lines of text in a photo, read once for all the plugins that ask."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from logocli import (
    Array,
    Floats,
    Photo,
    Pixels,
    box_areas,
    box_bounds,
    box_corners,
    box_intersections,
    box_overlaps,
)
from logocli_deep.detector.tiles import MAX_UPSCALE, QUICK_SIDE
from logocli_deep.text import ocr
from logocli_deep.text.detection import detect_lines
from logocli_deep.text.words import split_words

_MAX_UPSCALE = 1.2
# The detector breaks up large lettering, so it also sees the photo this small.
_COARSE_SCALE = 0.35
_MAX_LINES = 200
_HALVES = (0.03, 0.54), (0.46, 0.97)
MIN_CONFIDENCE, HIGH_CONFIDENCE = 0.55, 0.9  # Mean confidences.
_MARGIN = 0.08  # Of a line's height: how far the detector's box lies outside the letters.


@dataclass(frozen=True)
class Line:
    """A transcript and its rectangle: (4, 2) `corners`, clockwise from where reading starts."""

    corners: Floats
    transcript: ocr.Transcript

    @cached_property
    def height(self) -> float:
        return float(np.linalg.norm(self.corners[3] - self.corners[0]))

    @cached_property
    def length(self) -> float:
        return float(np.linalg.norm(self.corners[1] - self.corners[0]))

    @property
    def direction(self) -> Array:
        return (self.corners[1] - self.corners[0]) / max(self.length, 1e-6)

    @cached_property
    def words(self) -> list[slice]:
        return split_words(self.transcript.text, self.transcript.centres)

    @cached_property
    def points(self) -> Array:
        """The (characters, 2) centre of each character."""
        start, end = (self.corners[[0, 1]] + self.corners[[3, 2]]) / 2
        return start + self.transcript.centres[:, None] * (end - start)

    def box(self, span: slice = slice(None)) -> Array:
        """Return the upright box around some characters, or around all."""
        return box_bounds(self.outline(span)[None])[0]

    def outline(self, span: slice = slice(None)) -> Array:
        """Return the (4, 2) corners around some characters, or around all."""
        centres = self.transcript.centres
        margin = _MARGIN * self.height / max(self.length, 1)
        first, last, _ = span.indices(len(centres))
        half = 0.6 * np.median(np.diff(centres)) if len(centres) > 1 else 0.5
        start = centres[first] - half if first else margin
        end = centres[last - 1] + half if last < len(centres) else 1 - margin
        fractions = box_corners(np.array([[start, _MARGIN, max(end, start + 0.01), 1 - _MARGIN]]))
        return self.corners[0] + fractions[0] @ (self.corners[[1, 3]] - self.corners[0])


def lines_in(photo: Photo, size: int) -> list[Line]:
    """Return the legible lines, top first. The photo is searched at up to `size` squared."""
    return photo.shared(("text lines", size), lambda: _read_lines(photo, size))


def lines_near(photo: Photo, regions: Floats) -> list[Line]:
    """Return the legible lines in some (N, 4, 2) regions, and those that may be their context.

    They are found at the size of the proposer's quick search, whose text map is thus reused.
    """
    scale = min(QUICK_SIDE / math.sqrt(photo.width * photo.height), MAX_UPSCALE)
    found = detect_lines(photo, scale)
    smaller = np.minimum(box_areas(found)[:, None], box_areas(regions))
    is_inside = (box_intersections(found, regions) > 0.3 * smaller).any(axis=1)
    lengths, heights = np.linalg.norm(found[:, [1, 3]] - found[:, :1], axis=2).T
    gaps = np.abs(found.mean(axis=1)[:, None] - found[is_inside].mean(axis=1))
    along, across = np.moveaxis(gaps / heights[is_inside, None], 2, 0)
    is_alike = np.abs(np.log(heights[:, None] / heights[is_inside])) < 0.4
    may_be_score = (lengths < 3 * heights)[:, None] & (across < 0.45) & (along < 14)
    may_be_paragraph = (lengths > 8 * heights)[:, None] & (across < 2.2) & (along < 8)
    is_context = (is_alike & (may_be_score | may_be_paragraph)).any(axis=1)
    lines = [_read_once(photo.pixels, corners) for corners in found[is_inside | is_context]]
    return _top_first([line for line in lines if line.transcript.confidence >= MIN_CONFIDENCE])


def _read_once(pixels: Pixels, corners: Floats) -> Line:
    """A broadcast's lettering is never upside down, though it may run up or down a post."""
    along = np.abs(corners[1] - corners[0])
    if along[1] > 2 * along[0]:
        return read_line(pixels, corners)
    return Line(corners, ocr.recognise(pixels, corners))


def read_line(pixels: Pixels, corners: Floats) -> Line:
    """Read a rectangle forwards and, unless that goes well, upside down too."""
    line = Line(corners, ocr.recognise(pixels, corners))
    is_horizontal = line.direction[0] > 0.7
    if (
        line.transcript.confidence < (0.75 if is_horizontal else 0.97)
        and line.length > 1.5 * line.height
    ):
        turned = np.roll(corners, 2, axis=0)
        other = Line(turned, ocr.recognise(pixels, turned))
        if other.transcript.soft_length > line.transcript.soft_length + is_horizontal:
            return other
    return line


def _read_lines(photo: Photo, size: int) -> list[Line]:
    scale = min(size / math.sqrt(photo.width * photo.height), _MAX_UPSCALE)
    found = detect_lines(photo, scale)
    heights = np.linalg.norm(found[:, 3] - found[:, 0], axis=1)
    tallest = found[np.argsort(-heights, kind="stable")[:_MAX_LINES]]
    lines = [line for corners in tallest for line in _read_stack(photo.pixels, corners)]
    lines = [line for line in lines if line.transcript.confidence >= MIN_CONFIDENCE]
    for corners in detect_lines(photo, scale * _COARSE_SCALE):
        if np.linalg.norm(corners[3] - corners[0]) * scale * _COARSE_SCALE >= 14:
            lines = _with_large_line(lines, photo.pixels, corners)
    return _top_first(lines)


def _top_first(lines: list[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: tuple(line.corners.mean(axis=0)[::-1]))


def _read_stack(pixels: Pixels, corners: Floats) -> list[Line]:
    """Read one line, or two if that goes better: the detector joins closely stacked words."""
    line = read_line(pixels, corners)
    if line.transcript.confidence > 0.96 or line.height < 18 or line.length > 8 * line.height:
        return [line]
    top = line.corners[[0, 1, 1, 0]]
    drop = line.corners[3] - line.corners[0]
    halves = [top + np.outer([a, a, b, b], drop).astype(np.float32) for a, b in _HALVES]
    read = (Line(half, ocr.recognise(pixels, half)) for half in halves)
    threshold = max(line.transcript.confidence, 0.8)
    accepted = list(takewhile(lambda half: half.transcript.confidence > threshold, read))
    gain = sum(half.transcript.soft_length for half in accepted) - 1.5 * line.transcript.soft_length
    return (
        accepted if gain > 0 and len({half.transcript.text for half in accepted}) == 2 else [line]
    )


def _with_large_line(lines: list[Line], pixels: Pixels, corners: Floats) -> list[Line]:
    """Read the line at `corners`. If it reads better than the lines it covers, it replaces them."""
    box = np.r_[corners.min(axis=0), corners.max(axis=0)][None]
    boxes = np.array([line.box() for line in lines]).reshape(-1, 4)
    is_confident = np.array([line.transcript.confidence >= HIGH_CONFIDENCE for line in lines], bool)
    if (is_confident & (box_overlaps(box, boxes)[0] > 0.6)).any():
        return lines
    large = read_line(pixels, corners)
    is_covered = box_intersections(box, boxes)[0] > 0.5 * np.minimum(
        box_areas(boxes), box_areas(box)
    )
    replaced = sum(lines[index].transcript.soft_length for index in np.flatnonzero(is_covered))
    if large.transcript.confidence < MIN_CONFIDENCE or large.transcript.soft_length <= replaced:
        return lines
    return [*(lines[index] for index in np.flatnonzero(~is_covered)), large]
