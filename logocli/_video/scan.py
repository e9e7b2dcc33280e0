"""The loop over one segment of a video: decode, propose, track, and describe a few views."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from logocli._base import Features, Regions
from logocli._formats.media.frames import Frame
from logocli._pipeline.model import Model
from logocli._video.detector import Detector
from logocli._video.segment import Layout, Segment, TrackTable, ViewTable
from logocli._video.shots import SegmentReader
from logocli._video.track import Track
from logocli._video.tracker import TRACKING_INTERVAL, Tracker
from logocli._video.views import SearchedFrame, ViewChooser

SCAN_VERSION = 1
"""Raise this when the tracks or the views of a video change, so that stored ones lapse."""


def scan(reader: SegmentReader, model: Model, exhaustive: bool) -> tuple[Segment, bool]:
    """Return a segment's tracks, and whether they depend on the model's classifier.

    With `exhaustive`, every frame is searched by all the proposers, and every view is described.
    """
    detector, chooser = Detector(model, exhaustive), ViewChooser(model.parts, exhaustive)
    tracker, tracks, skipped = Tracker(), list[Track](), list[Frame]()
    for current in reader:
        frame, begins_shot, ends_shot = current
        is_edge = begins_shot or ends_shot or exhaustive
        if not is_edge and frame.end <= tracker.buffer.frames[-1].time + TRACKING_INTERVAL:
            skipped.append(frame)
            continue
        if begins_shot:
            tracker = tracker.after_cut(frame)
        else:
            tracker.advance(frame, skipped)
        skipped = []
        if detector.is_due(current, tracker.buffer):
            pyramid = tracker.buffer.frames[-1].pyramid
            photo, proposals, weight = detector.search(current, pyramid)
            rows = tracker.associate(proposals, weight)
            poses = {track: track.poses[-1] for track in rows}
            chooser.add(SearchedFrame(frame.time, photo, pyramid, proposals, rows, poses))
        if ends_shot:
            chooser.finish_shot()
            tracks += [track for track in tracker.tracks if track.links]
    chooser.describe_batch()
    return _segment(reader.layout(), tracks, chooser), detector.used_classifier


def _segment(layout: Layout, tracks: Sequence[Track], views: ViewChooser) -> Segment:
    spans = np.array([(track.start, track.end) for track in tracks], float).reshape(-1, 2)
    widths = layout.shots[layout.shot_at(spans[:, 0]), 2]
    links = [(number, link) for number, track in enumerate(tracks) for link in track.links]
    track_table = TrackTable(
        spans=spans,
        motions=np.array(list(map(Track.motion, tracks, widths)), np.str_),
        first_steps=np.cumsum([0, *(len(track.times) for track in tracks)]),
        times=np.array([time for track in tracks for time in track.times], float),
        poses=np.array([pose for track in tracks for pose in track.poses], np.float32),
        link_tracks=np.array([number for number, _ in links], int),
        link_views=np.array([link.view for _, link in links], int),
        link_matrices=np.array([link.matrix for _, link in links]),
    )
    thumbnails = list(chain.from_iterable(frame.thumbnails for frame in views.chosen))
    view_table = ViewTable(
        times=np.array([frame.time for frame in views.chosen for _ in frame.sharpness], float),
        sharpness=np.array([x for frame in views.chosen for x in frame.sharpness], np.float32),
        thumbnails=np.frombuffer(b"".join(thumbnails), np.uint8),
        thumbnail_ends=np.cumsum(list(map(len, thumbnails)), dtype=int),
    )
    regions = Regions.merge(frame.regions for frame in views.chosen)
    features = Features.merge(views.features) if views.features else Features({})
    return Segment(layout, track_table, view_table, regions, features)
