"""From named tracks to the results of the sampled frames."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logocli._base import (
    APPEARANCE,
    ASSET,
    CLARITY,
    CUT_OFF,
    END,
    MOTION,
    START,
    TRACK,
    Array,
    Regions,
    as_columns,
    box_areas,
    box_bounds,
    paired_intersections,
)
from logocli._base.grouping import numbered, ranks_within
from logocli._formats.media.video import TOLERANCE
from logocli._pipeline.appearance_hashes import appearance_hashes
from logocli._pipeline.model import Findings, Model
from logocli._video.assets import track_assets
from logocli._video.naming import NamedTrack, name_tracks
from logocli._video.segment import Layout, Segment, TrackTable
from logocli._video.suppression import corners_at, suppress_tracks

_SHORTEST_SHOT = 0.2
_CLEAR_STEP = 25  # Levels between neighbouring pixels. One view in five is this sharp.
_MAX_TURNED_SHARE = 0.8  # A quadrilateral that fills more of its upright box is written as that.


class Sampled(NamedTuple):
    """What was found in a segment.

    Attributes:
        frames: The findings of each sampled frame, by its index in the layout.
        opening: The detections at its first moment, and `closing` at its last, with their tracks.
    """

    frames: dict[int, Findings]
    opening: Regions = Regions.empty()
    closing: Regions = Regions.empty()


def is_sampled(time: Array | float, end: Array | float, fps: float) -> Array:
    """Return whether a frame is on screen at a multiple of `1 / fps` seconds."""
    return np.ceil((end - TOLERANCE / 2) * fps) > np.ceil((time - TOLERANCE / 2) * fps)


def sample_tracks(model: Model, is_listed: bool, fps: float, segment: Segment) -> Sampled:
    layout, table = segment.layout, segment.tracks
    tracks = suppress_tracks(name_tracks(segment, model, is_listed), segment)
    if not len(layout.frames):
        return Sampled({})
    tracks = _described(tracks, segment, model)
    detections = [track for track in tracks if track.is_detection]
    candidates = [track for track in tracks if not track.is_detection]
    samples = _samples(layout, detections, fps)
    times = layout.frames[samples, 0]
    sizes = layout.shots[layout.shot_at(times), 2:].astype(int).tolist()
    found = []
    for chosen, limit in (detections, np.inf), (candidates, model.suppression.candidates):
        boxes, rows = _boxes(chosen, table, times)
        # A brand's best candidate in a frame may be seconds that were missed, so it always stays.
        is_best = ranks_within(rows, numbered(boxes.labels.tolist())[1], by=-boxes.scores) == 0
        is_kept = (ranks_within(rows, by=-boxes.scores) < limit) | (is_best & (limit > 0))
        order = np.lexsort((-boxes.scores, rows))
        order = order[is_kept[order]]
        groups = np.split(order, np.searchsorted(rows[order], np.arange(1, len(times))))
        boxes = boxes.with_columns(
            {CUT_OFF: _cut_off(boxes.boxes, np.reshape(sizes, (-1, 2))[rows])}
        )
        found.append([boxes[x].clipped(*size) for x, size in zip(groups, sizes, strict=True)])
    edges = layout.shots[0, 0], layout.shots[-1, 1] - TOLERANCE / 2
    opening, closing = (_boxes(detections, table, np.array([time]))[0] for time in edges)
    return Sampled(dict(zip(samples, map(Findings, *found), strict=True)), opening, closing)


def _described(tracks: list[NamedTrack], segment: Segment, model: Model) -> list[NamedTrack]:
    """Give each track the columns that come from its view and its motion."""
    if not tracks:
        return []
    views = [track.view for track in tracks]
    hashes = appearance_hashes(model.parts, segment.features.rows(views)).tolist()
    clarities = (segment.views.sharpness[views].astype(float) / _CLEAR_STEP).clip(0.01, 1).round(2)
    columns = {
        TRACK: [track.track_id for track in tracks],
        MOTION: segment.tracks.motions[[track.number for track in tracks]].tolist(),
        APPEARANCE: hashes,
        CLARITY: clarities.tolist(),
        ASSET: track_assets(tracks, segment, model.parts).tolist(),
    }
    return [
        replace(track, columns=track.columns | {name: x[row] for name, x in columns.items()})
        for row, track in enumerate(tracks)
    ]


def _cut_off(boxes: Array, sizes: Array) -> Array:
    """Return the share of each of (N, 4) boxes that lies outside its frame, of an (N, 2) size."""
    inside = paired_intersections(boxes, np.hstack([np.zeros_like(sizes), sizes]))
    return (1 - inside / box_areas(boxes.astype(float))).clip(0, 1).round(2)


def _samples(layout: Layout, detections: Sequence[NamedTrack], fps: float) -> list[int]:
    """Return the frames at each `1 / fps` seconds, and one for any shot or logo they miss."""
    times, is_chosen = (
        layout.frames[:, 0],
        is_sampled(layout.frames[:, 0], layout.frames[:, 1], fps),
    )

    def frames_of(start: float, end: float) -> slice:
        return slice(*np.searchsorted(times, [start, end]).tolist())

    def choose_middle(frames: slice) -> None:
        if frames.stop > frames.start and not is_chosen[frames].any():
            is_chosen[(frames.start + frames.stop - 1) // 2] = True

    for shot in layout.shot_list():
        if shot.end - shot.start >= _SHORTEST_SHOT:
            choose_middle(frames_of(shot.start, shot.end))
    counted = defaultdict[str, Array](lambda: np.zeros(len(times), bool))
    ranges = [(track.label, frames_of(track.start, track.end)) for track in detections]
    for label, frames in sorted(ranges, key=lambda pair: not is_chosen[pair[1]].any()):
        if not counted[label][frames].all():
            choose_middle(frames)
            counted[label][frames] = True
    return np.flatnonzero(is_chosen).tolist()


def _boxes(tracks: Sequence[NamedTrack], table: TrackTable, times: Array) -> tuple[Regions, Array]:
    """Return a box for each of the `times` in each track, and the index of its time.

    A box stands for the seconds up to its track's next one.
    """
    spans = np.array([(track.start, track.end) for track in tracks]).reshape(-1, 2)
    firsts, stops = np.searchsorted(times, spans.T)
    numbers = np.arange(len(tracks)).repeat(stops - firsts)
    if not len(numbers):
        return Regions.empty(), numbers
    rows = np.concatenate(list(map(np.arange, firsts, stops)))
    corners = corners_at(tracks, table, numbers, times[rows])
    per_track = as_columns([track.columns for track in tracks])
    columns = {name: np.array(values)[numbers] for name, values in per_track.items()}
    columns[START] = np.where(rows == firsts[numbers], spans[numbers, 0], times[rows])
    following = times[np.minimum(rows + 1, len(times) - 1)]
    columns[END] = np.where(rows + 1 == stops[numbers], spans[numbers, 1], following)
    scores, labels = (np.array([getattr(x, name) for x in tracks]) for name in ("score", "label"))
    boxes = Regions(box_bounds(corners), scores[numbers], labels[numbers], columns)
    is_turned = box_areas(corners) < _MAX_TURNED_SHARE * box_areas(boxes.boxes)
    if is_turned.any():
        boxes = boxes.with_corners(np.where(is_turned[:, None, None], corners, boxes.corners))
    return boxes, rows
