"""Keeping one track for each logo at each moment."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from logocli._base import UNKNOWN, Array, at_one_place, box_bounds, box_overlaps
from logocli._video.naming import NamedTrack
from logocli._video.poses import corners_of, interpolated
from logocli._video.segment import Segment, TrackTable

_RIVAL_IOU = 0.5
_MIN_SECONDS = 0.03
_MAX_SEAM = 0.07  # Where one track of a logo gives way to the next, their edges may miss a frame.
_PROBES_A_SECOND = 4


def corners_at(track: NamedTrack, table: TrackTable, times: Array) -> Array:
    """Return the (times, 4, 2) corners of a track's logo."""
    steps = slice(*table.first_steps[track.number : track.number + 2])
    return corners_of(interpolated(table.times[steps], table.poses[steps], times), track.corners)


def suppress_tracks(tracks: Iterable[NamedTrack], segment: Segment) -> list[NamedTrack]:
    """Cut out of each track the time in which a better one is at its place.

    What is left of it continues that track, if the two have one brand.
    """
    ranked = sorted(tracks, key=lambda x: (not x.is_detection, x.label == UNKNOWN, -x.score))
    if not ranked:
        return []
    table = segment.tracks
    first, last = table.spans.min(), table.spans.max()
    grid = np.linspace(first, last, int((last - first) * _PROBES_A_SECOND) + 2)
    corners = np.array([corners_at(track, table, grid) for track in ranked], np.float32)
    bounds = box_bounds(corners.reshape(-1, 4, 2)).reshape(len(ranked), -1, 4)
    spans = np.array([(track.start, track.end) for track in ranked])
    shots = segment.layout.shot_at(spans[:, 0])
    pieces: list[list[NamedTrack]] = []
    for index, track in enumerate(ranked):
        starts = np.maximum(spans[:index, 0], track.start)
        ends = np.minimum(spans[:index, 1], track.end)
        others = np.flatnonzero((starts <= ends + _MAX_SEAM) & (shots[:index] == shots[index]))
        middles = (starts + ends)[others] / 2
        probes = np.rint(np.interp(middles, grid, np.arange(len(grid)))).astype(int)
        own, theirs = bounds[index, probes], bounds[others, probes]
        touch = (np.minimum(own, theirs)[:, 2:] > np.maximum(own, theirs)[:, :2]).all(axis=1)
        left = [track]
        for other, probe in zip(others[touch].tolist(), probes[touch].tolist(), strict=True):
            if left and _covers(ranked[other], track, corners[[other, index], probe]):
                for better in pieces[other]:
                    left = [rest for piece in left for rest in _without(piece, better)]
        pieces.append(left)
    return sorted((piece for kept in pieces for piece in kept), key=lambda piece: piece.start)


def _covers(better: NamedTrack, track: NamedTrack, corners: Array) -> bool:
    if track.label in (better.label, UNKNOWN):
        return bool(at_one_place(corners[:1], corners[1:])[0, 0])
    # A candidate may yet be the right name, so it stays beside a detection of another brand.
    is_rival = track.is_detection == better.is_detection and better.label != UNKNOWN
    return is_rival and bool(box_overlaps(corners[:1], corners[1:])[0, 0] > _RIVAL_IOU)


def _without(piece: NamedTrack, better: NamedTrack) -> list[NamedTrack]:
    if better.end + _MAX_SEAM < piece.start or piece.end + _MAX_SEAM < better.start:
        return [piece]
    if (piece.label, piece.is_detection) == (better.label, better.is_detection):
        piece = replace(piece, track_id=better.track_id)
    elif better.end <= piece.start or piece.end <= better.start:
        return [piece]
    rests = replace(piece, end=better.start), replace(piece, start=better.end)
    return [rest for rest in rests if rest.end - rest.start >= _MIN_SECONDS]
