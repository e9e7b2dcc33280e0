"""What each track is on, from its views, its motion and the changes at its place."""

from collections.abc import Sequence

import numpy as np

from logocli._base import MOTION, REPLACED, TRAVEL, UNKNOWN, Array, Labels, paired_at_one_place
from logocli._pipeline.logo_columns import likeliest_assets
from logocli._plugins import Parts
from logocli._video.naming import NamedTrack
from logocli._video.poses import centre_of
from logocli._video.segment import Segment
from logocli._video.suppression import corners_at
from logocli._video.track import GRAPHIC

_MAX_CHANGE_SECONDS = 1.0  # From one advert on a board to the next.


def track_assets(tracks: Sequence[NamedTrack], segment: Segment, parts: Parts) -> Labels:
    """Return the asset of each of one or more tracks. The pieces of one logo share theirs."""
    table = segment.tracks
    numbers = np.array([track.number for track in tracks])
    logos = np.unique([track.track_id for track in tracks], return_inverse=True)[1]
    indices, links = np.nonzero(numbers[:, None] == table.link_tracks)
    motions, views = table.motions[numbers], table.link_views[links]
    columns = {
        MOTION: motions[indices],
        TRAVEL: _travel(segment)[numbers[indices]],
        REPLACED: _is_replaced(tracks, segment)[indices],
    }
    regions = segment.regions[views].with_columns(columns)
    assets = likeliest_assets(parts, segment.features.rows(views), regions, logos[indices])
    return np.where(motions == GRAPHIC, GRAPHIC, assets[logos])


def _travel(segment: Segment) -> Array:
    """Return the `TRAVEL` of each of the segment's tracks."""
    table, layout = segment.tracks, segment.layout
    centres, firsts = centre_of(table.poses), table.first_steps[:-1]
    extents = np.maximum.reduceat(centres, firsts) - np.minimum.reduceat(centres, firsts)
    return extents.max(axis=1) / layout.shots[layout.shot_at(table.spans[:, 0]), 2]


def _is_replaced(tracks: Sequence[NamedTrack], segment: Segment) -> Array:
    """Return which tracks end where another brand's then begins, or begin so, within a shot."""
    starts, ends = np.array([(track.start, track.end) for track in tracks]).T
    labels, shots = np.array([track.label for track in tracks]), segment.layout.shot_at(starts)
    named = np.flatnonzero([track.is_detection and track.label != UNKNOWN for track in tracks])
    gaps = starts[named] - ends[named, None]
    earlier, later = named[np.array(np.nonzero((gaps >= 0) & (gaps < _MAX_CHANGE_SECONDS)))]
    is_change = (labels[earlier] != labels[later]) & (shots[earlier] == shots[later])
    is_change &= paired_at_one_place(
        corners_at(tracks, segment.tracks, earlier, ends[earlier]),
        corners_at(tracks, segment.tracks, later, starts[later]),
    )
    return np.isin(np.arange(len(tracks)), [earlier[is_change], later[is_change]])
