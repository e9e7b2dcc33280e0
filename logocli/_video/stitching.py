"""Joining a video's segments: one numbering of shots and tracks, and each sample's duration."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
import scipy

from logocli._base import TRACK, Regions, box_overlaps
from logocli._formats.results.entries import PhotoResult
from logocli._video.segment import Shot

_SAME_PLACE = 0.2


class SegmentResults(NamedTuple):
    """The `results` of a segment's sampled frames, whose shots and tracks count from its start.

    The other fields are as in `Layout` and `Sampled`.
    """

    results: list[PhotoResult]
    shots: list[Shot]
    continues: bool
    lost: list[tuple[float, float]]
    opening: Regions
    closing: Regions


def stitched(segments: Iterable[SegmentResults], track_ids: "count[int]") -> Iterator[PhotoResult]:
    """Yield the results of a video's frames, in order."""
    held, first_shot = None, 0
    open_tracks = Regions.empty()
    for segment in segments:
        first_shot -= segment.continues and first_shot > 0
        starts = [result.timestamp or 0 for result in segment.results]
        if held:
            more = _seconds_shown(segment.shots, 0, [*starts, np.inf][0])
            held = replace(held, duration=round((held.duration or 0) + more, 3))
        ids = _continued(open_tracks, segment.opening) if segment.continues else {}
        for result, start, stop in zip(
            segment.results, starts, [*starts[1:], np.inf], strict=False
        ):
            if held:
                yield held
            held = replace(
                result,
                detections=_renumbered(result.detections, ids, track_ids),
                candidates=_renumbered(result.candidates, ids, track_ids),
                shot=first_shot + (result.shot or 0) + 1,
                duration=round(_seconds_shown(segment.shots, start, stop), 3),
            )
        closing = segment.closing
        open_tracks = _renumbered(
            closing[np.isin(closing.column(TRACK, int), list(ids))], ids, track_ids
        )
        first_shot += len(segment.shots)
    if held:
        yield held


def _seconds_shown(shots: Iterable[Shot], start: float, stop: float) -> float:
    return sum(max(0, min(stop, shot.end) - max(start, shot.start)) for shot in shots)


def _continued(closing: Regions, opening: Regions) -> dict[int, int]:
    """Return the id in the segment before of each track that runs on into this one."""
    overlaps = box_overlaps(opening.boxes, closing.boxes)
    overlaps *= (overlaps > _SAME_PLACE) & (opening.labels[:, None] == closing.labels)
    return {
        int(opening.column(TRACK)[new]): int(closing.column(TRACK)[old])
        for new, old in zip(*scipy.optimize.linear_sum_assignment(-overlaps), strict=True)
        if overlaps[new, old]
    }


def _renumbered(regions: Regions, ids: dict[int, int], track_ids: "count[int]") -> Regions:
    numbers = regions.column(TRACK, int).tolist()
    for number in numbers:
        if number and number not in ids:
            ids[number] = next(track_ids)
    if not any(numbers):
        return regions
    return regions.with_columns({TRACK: [ids.get(number, 0) for number in numbers]})
