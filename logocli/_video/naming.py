"""Naming a segment's tracks from their views. No frame is needed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from logocli._base import CORNERS, FRAME, TEXT, UNKNOWN, Array, Regions, box_overlaps
from logocli._pipeline.extraction import Extraction
from logocli._pipeline.model import Model
from logocli._video.poses import corners_of
from logocli._video.segment import Segment
from logocli._video.track import GRAPHIC

_VIEW = "_view"
_MIN_VIEWS_A_CALL, _MAX_VIEWS_A_CALL = 30, 100
_MIN_IOU = 0.55
_MIN_SCORE = 0.02


class _Verdict(NamedTuple):
    """What the classifier made of one view for one brand. `corners` are in the view's frame."""

    score: float
    corners: Array
    columns: dict[str, Any]


@dataclass(frozen=True)
class NamedTrack:
    """The time from `start` to `end` of one track of a segment.

    Attributes:
        number: That of the track in the segment, which has its poses.
        view: The view that it was named from.
        corners: (4, 2) its logo, within the track's unit square.
        is_detection: Otherwise it is a candidate.
        track_id: Pieces of one logo share theirs.
    """

    number: int
    start: float
    end: float
    label: str
    score: float
    view: int
    corners: Array
    columns: dict[str, Any]
    is_detection: bool
    track_id: int


def name_tracks(segment: Segment, model: Model, is_listed: bool) -> Iterator[NamedTrack]:
    """Give each track the brand that its views agree on. If none is sure, it may be `UNKNOWN` too.

    A graphic counts only for a brand that the user has listed: most are channels' logos and scores.
    """
    table, by_view = segment.tracks, _classify_views(segment, model)
    links_of, track_ids = defaultdict(list), count(1)
    for link, number in enumerate(table.link_tracks.tolist()):
        links_of[number].append(link)
    for number, links in links_of.items():
        views = {int(table.link_views[link]): link for link in links}
        verdicts = defaultdict(list)
        for view, link in views.items():
            for label, verdict in by_view[view].items():
                verdicts[label].append((verdict, link))
        scores = {
            label: _track_score([verdict.score for verdict, _ in found], len(views))
            for label, found in verdicts.items()
        }
        passed = {label for label, score in scores.items() if score >= model.thresholds[label]}
        is_graphic = table.motions[number] == GRAPHIC
        brand = max(
            scores.keys() - {UNKNOWN}, key=lambda x: (x in passed, scores[x], x), default=""
        )
        labels = [brand] if is_listed or not is_graphic else []
        if brand not in passed and not is_graphic:
            labels.append(UNKNOWN)
        for label in labels:
            if label not in passed and scores.get(label, 0) < _MIN_SCORE:
                continue
            best, link = max(verdicts[label], key=lambda pair: pair[0].score)
            texts = Counter(filter(None, (x.columns.get(TEXT) for x, _ in verdicts[label])))
            columns = best.columns | ({TEXT: texts.most_common(1)[0][0]} if texts else {})
            start, end = table.spans[number].tolist()
            corners = corners_of(table.link_matrices[link], best.corners)
            view = int(table.link_views[link])
            found = label, scores[label], view, corners, columns, label in passed
            yield NamedTrack(number, start, end, *found, track_id=next(track_ids))


def described_frames(segment: Segment) -> Iterator[tuple[int, Extraction]]:
    """Yield the index of each frame in which views were described, and those views."""
    layout = segment.layout
    for rows in _rows_by_frame(segment):
        time = segment.views.times[rows[0]]
        shot = layout.shot_list()[int(layout.shot_at(time))]
        views = Extraction(
            segment.regions[rows], segment.features.rows(rows), shot.width, shot.height
        )
        yield int(np.searchsorted(layout.frames[:, 0], time)), views


def _track_score(scores: list[float], views: int) -> float:
    """The mean over the better half of a track's views: blur or a passer-by spoils some."""
    half = -(-views // 2)
    return sum(sorted(scores)[-half:]) / half


def _classify_views(segment: Segment, model: Model) -> list[dict[str, _Verdict]]:
    by_view: list[dict[str, _Verdict]] = [{} for _ in range(len(segment.regions))]
    width, height = segment.layout.shots[:, 2:].max(axis=0, initial=0).astype(int).tolist()
    for frames in _batches(segment, model.parts.classifier.ignores_position):
        rows = np.concatenate(frames)
        # Side by side, the regions of different frames never overlap.
        frame_numbers = np.arange(len(frames)).repeat(list(map(len, frames)))
        lefts = 2 * width * frame_numbers
        shifts = lefts[:, None] * [1, 0]
        views = segment.regions[rows]
        columns = {**views.data, _VIEW: np.arange(1, len(rows) + 1), FRAME: frame_numbers}
        views = Regions(views.boxes + np.tile(shifts, 2), views.scores, views.labels, columns)
        extraction = Extraction(views, segment.features.rows(rows), lefts[-1] + width, height)
        named = model.calibrated(model.rank(extraction))
        corners, values = named.corners, named.without_columns(_VIEW, FRAME, *CORNERS)
        for row, view in np.argwhere(_showing(named, views)).tolist():
            verdict = (
                float(named.scores[row]),
                corners[row] - shifts[view],
                values.column_values(row),
            )
            by_view[rows[view]].setdefault(str(named.labels[row]), _Verdict(*verdict))
    return by_view


def _showing(named: Regions, views: Regions) -> Array:
    """Return (named, views): the view that each logo was named from, and those much like it.

    Any of them may outlast the others. The logo's own box may be wider, and reach over a neighbour.
    """
    sources = named.column(_VIEW, int) - 1
    if (is_unstated := sources < 0).any():  # A classifier need not keep columns.
        nearest = box_overlaps(named.outlines, views.outlines).argmax(axis=1)
        sources = np.where(is_unstated, nearest, sources)
    return box_overlaps(views.outlines, views.outlines)[sources] >= _MIN_IOU


def _batches(segment: Segment, may_join: bool) -> Iterator[list[Array]]:
    """Yield the frames of each call. A shot stays whole if it can: its views support each other."""
    batch: list[Array] = []
    frames = _rows_by_frame(segment)
    shots = segment.layout.shot_at(segment.views.times[[rows[0] for rows in frames]])
    for rows, begins_shot in zip(frames, np.diff(shots, prepend=-1) > 0, strict=True):
        views = sum(map(len, batch))
        is_enough = begins_shot and views >= _MIN_VIEWS_A_CALL
        if batch and (is_enough or views + len(rows) > _MAX_VIEWS_A_CALL or not may_join):
            yield batch
            batch = []
        batch.append(rows)
    if batch:
        yield batch


def _rows_by_frame(segment: Segment) -> list[Array]:
    times = segment.views.times
    return np.split(np.arange(len(times)), np.flatnonzero(np.diff(times)) + 1) if len(times) else []
