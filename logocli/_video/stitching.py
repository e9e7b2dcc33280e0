"""Joining a video's segments: one numbering of shots and tracks, and each sample's duration."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import scipy

from logocli._base import END, START, TRACK, Regions, box_overlaps
from logocli._formats.results.entries import PhotoResult
from logocli._video.plan import Plan

_SAME_PLACE = 0.1


def stitched(
    segments: Iterable[tuple[Plan, Sequence[PhotoResult]]], track_ids: "count[int]"
) -> Iterator[PhotoResult]:
    """Yield the samples' results, whose `shot` is as yet their segment's own, in order."""
    held, first_shot = None, 0
    open_tracks = Regions.empty()
    for plan, results in segments:
        first_shot -= plan.continues and first_shot > 0
        starts = [result.timestamp or 0 for result in results]
        if held:
            held = replace(
                held,
                duration=round((held.duration or 0) + _shown(plan, 0, [*starts, np.inf][0]), 3),
            )
        ids = _continued(open_tracks, plan, results) if plan.continues else {}
        ending = []
        for result, start, stop in zip(results, starts, [*starts[1:], np.inf], strict=False):
            if held:
                yield held
            detections, candidates = (
                _renumbered(x, ids, track_ids) for x in (result.detections, result.candidates)
            )
            shot, duration = (
                first_shot + (result.shot or 0) + 1,
                round(_shown(plan, start, stop), 3),
            )
            held = replace(
                result, detections=detections, candidates=candidates, shot=shot, duration=duration
            )
            ending.append(detections[detections.column(END, float) == plan.shots[-1].end])
        if plan.shots:
            open_tracks = Regions.merge(ending)
        first_shot += len(plan.shots)
    if held:
        yield held


def _shown(plan: Plan, start: float, stop: float) -> float:
    return sum(max(0, min(stop, shot.end) - max(start, shot.start)) for shot in plan.shots)


def _continued(open_tracks: Regions, plan: Plan, results: Sequence[PhotoResult]) -> dict[int, int]:
    """Return the id in the segment before of each track that runs on into this one."""
    found = Regions.merge(result.detections for result in results)
    found = found[found.column(START, float) == plan.shots[0].start]
    overlaps = box_overlaps(found.boxes, open_tracks.boxes) * (
        found.labels[:, None] == open_tracks.labels
    )
    overlaps[overlaps <= _SAME_PLACE] = 0
    return {
        int(found.column(TRACK)[new]): int(open_tracks.column(TRACK)[old])
        for new, old in zip(*scipy.optimize.linear_sum_assignment(-overlaps), strict=True)
        if overlaps[new, old]
    }


def _renumbered(regions: Regions, ids: dict[int, int], track_ids: "count[int]") -> Regions:
    own = regions.column(TRACK, int).tolist()
    for number in own:
        if number and number not in ids:
            ids[number] = next(track_ids)
    return regions.with_columns({TRACK: [ids.get(n, 0) for n in own]}) if any(own) else regions
