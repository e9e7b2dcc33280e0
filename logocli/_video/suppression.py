"""Keeping one track for each logo at each moment."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from logocli._base import UNKNOWN, Array, paired_at_one_place, paired_overlaps
from logocli._video.naming import NamedTrack
from logocli._video.poses import corners_of
from logocli._video.segment import Segment, TrackTable

_RIVAL_IOU = 0.5
_MIN_SECONDS = 0.03
_MAX_SEAM = 0.07  # Where one track of a logo gives way to the next, their edges may miss a frame.


def corners_at(
    tracks: Sequence[NamedTrack], table: TrackTable, indices: Array, times: Array
) -> Array:
    """Return the (N, 4, 2) corners of the logos of N of the tracks, each at its time."""
    numbers = np.array([track.number for track in tracks])[indices]
    within_poses = np.array([track.corners for track in tracks])[indices]
    return corners_of(table.poses_at(numbers, times), within_poses)


def suppress_tracks(tracks: Iterable[NamedTrack], segment: Segment) -> list[NamedTrack]:
    """Cut out of each track the time in which a better one is at its place.

    What is left of it continues that track, if the two have one brand.
    """
    ranked = sorted(tracks, key=lambda x: (not x.is_detection, x.label == UNKNOWN, -x.score))
    if not ranked:
        return []
    covering = defaultdict(list)
    for better, worse in _covering_pairs(ranked, segment):
        covering[worse].append(better)
    pieces: list[list[NamedTrack]] = []
    for index, track in enumerate(ranked):
        left = [track]
        for better_piece in (piece for better in covering[index] for piece in pieces[better]):
            left = [rest for piece in left for rest in _without(piece, better_piece)]
        pieces.append(left)
    return sorted((piece for kept in pieces for piece in kept), key=lambda piece: piece.start)


def _covering_pairs(ranked: Sequence[NamedTrack], segment: Segment) -> list[list[int]]:
    """Return each pair of a track and a later one that it covers, midway through their time."""
    starts, ends = np.array([(track.start, track.end) for track in ranked]).T
    shots = segment.layout.shot_at(starts)
    meet = (starts[:, None] <= ends + _MAX_SEAM) & (shots[:, None] == shots)
    better, worse = np.nonzero(np.triu(meet & meet.T, 1))
    labels = np.array([track.label for track in ranked])
    is_detection = np.array([track.is_detection for track in ranked])
    is_same_logo = (labels[worse] == labels[better]) | (labels[worse] == UNKNOWN)
    # A candidate may yet be the right name, so it stays beside a detection of another brand.
    is_rival = (is_detection[worse] == is_detection[better]) & (labels[better] != UNKNOWN)

    middles = np.maximum(starts[better], starts[worse]) + np.minimum(ends[better], ends[worse])
    near = np.flatnonzero(is_same_logo | is_rival)
    first, second = (
        corners_at(ranked, segment.tracks, x[near], middles[near] / 2) for x in (better, worse)
    )
    covers = np.zeros(len(better), bool)
    covers[near] = np.where(
        is_same_logo[near],
        paired_at_one_place(first, second),
        paired_overlaps(first, second) > _RIVAL_IOU,
    )
    return np.column_stack([better, worse])[covers].tolist()


def _without(piece: NamedTrack, better: NamedTrack) -> list[NamedTrack]:
    if better.end + _MAX_SEAM < piece.start or piece.end + _MAX_SEAM < better.start:
        return [piece]
    if (piece.label, piece.is_detection) == (better.label, better.is_detection):
        piece = replace(piece, track_id=better.track_id)
    elif better.end <= piece.start or piece.end <= better.start:
        return [piece]
    rests = replace(piece, end=better.start), replace(piece, start=better.end)
    return [rest for rest in rests if rest.end - rest.start >= _MIN_SECONDS]
