"""From logos to tracks, each an unbroken time on screen, and from those to each sample's entry."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from logocli._base import END, START, TRACK, UNKNOWN, Array, Regions, box_overlaps
from logocli._pipeline.model import Findings
from logocli._video.following import cut_out, share_inside
from logocli._video.footage import Footage
from logocli._video.logos import Logo, Sighting, gather_logos
from logocli._video.plan import Plan

_LONGEST_HIDDEN = 3.0
_LONGEST_LOST = 1.5
_STIRRING = 7  # Levels, from one probe to the next.


@dataclass
class _Track:
    """A logo from one probe to another. `is_lost` at an end, it may well be there still."""

    logo: Logo
    first: int
    last: int
    start: float
    end: float
    is_lost: tuple[bool, bool]


def track(
    found: Sequence[Regions], plan: Plan, footage: Footage, thresholds: Mapping[str, float]
) -> list[Findings]:
    """Return each sample's findings, given all that the looks `found` in each."""
    logos, weak = gather_logos(found, plan, footage, thresholds)
    tracks = [
        one
        for logo in logos
        for shot in range(len(plan.shots))
        for one in _tracks_in(shot, logo, logos, plan, footage)
    ]
    _join_lost([one for one in tracks if one.logo.is_reported], footage)
    probes = [footage.probe_at(sample.timestamp) for sample in plan.samples]
    detections, candidates = ([list[Regions]() for _ in probes] for _ in range(2))
    for number, one in enumerate(sorted(tracks, key=lambda one: one.start), 1):
        logo, is_visible = one.logo, one.logo.trail.is_visible
        samples = [
            n for n, at in enumerate(probes) if one.first <= at <= one.last and is_visible[at]
        ]
        times = [one.start, *(plan.samples[n].timestamp for n in samples[1:]), one.end]
        sighted = {x.sample: x.box for x in logo.sightings[::-1] if x.label == logo.label}
        for sample, start, end in zip(samples, times, times[1:], strict=False):
            box = sighted.get(sample, logo.trail.boxes[probes[sample]] / np.tile(footage.scale, 2))
            own = (detections if logo.is_reported else candidates)[sample]
            own.append(
                Regions([box], [logo.score], [logo.label]).with_columns(
                    logo.columns | {TRACK: number, START: start, END: end}
                )
            )
    for sighting in weak:
        is_weak = sighting.score < thresholds[sighting.label]
        (candidates if is_weak else detections)[sighting.sample].append(_as_regions(sighting))
    return [
        Findings(*(Regions.merge(parts).clipped(*plan.size).best_first() for parts in pair))
        for pair in zip(detections, candidates, strict=True)
    ]


def _as_regions(one: Sighting) -> Regions:
    return Regions([one.box], [one.score], [one.label]).with_columns(one.columns)


def _tracks_in(
    shot: int, logo: Logo, logos: Sequence[Logo], plan: Plan, footage: Footage
) -> Iterator[_Track]:
    probes, boxes = np.flatnonzero(footage.shots == shot), logo.trail.boxes
    if not len(shown := probes[logo.trail.is_visible[probes]]):
        return
    begins, ends = plan.shots[shot]

    def is_hidden(first: int, last: int, least: float) -> bool:
        return _is_hidden(logo, logos, range(first, last + 1), footage, least)

    def is_inside(probe: int) -> bool:
        return bool(share_inside(boxes[probe], footage.size) > 0.9)

    breaks = [
        (a, b) for a, b in pairwise(shown.tolist()) if b > a + 1 and not is_hidden(a + 1, b - 1, 0)
    ]
    firsts, lasts = [shown[0], *(b for _, b in breaks)], [*(a for a, _ in breaks), shown[-1]]
    for first, last in zip(firsts, lasts, strict=True):
        start, end, is_lost = begins, ends, [False, False]
        if first > probes[0] and not (first == shown[0] and is_hidden(probes[0], first - 1, 0.5)):
            start, is_abrupt = footage.edge(first - 1, boxes[first])
            is_lost[0] = not is_abrupt and is_inside(first - 1)
        if last == probes[-1] or not (last == shown[-1] and is_hidden(last + 1, probes[-1], 0.5)):
            time, is_abrupt = footage.edge(last, boxes[last])
            if last < probes[-1]:
                end, is_lost[1] = time, not is_abrupt and is_inside(last + 1)
            elif is_abrupt and footage.motions[last] is None and _stands_still(boxes, last):
                end = time
        yield _Track(
            logo, first, last, start, max(end, round(start + 0.001, 3)), (is_lost[0], is_lost[1])
        )


def _stands_still(boxes: Array, probe: int) -> bool:
    return probe > 0 and bool(np.abs(boxes[probe] - boxes[probe - 1]).max() < 1)


def _is_hidden(
    logo: Logo, logos: Sequence[Logo], gap: range, footage: Footage, least: float
) -> bool:
    """Return whether something passes in front of a logo in these probes.

    Over `least` of the steps must stir its place, which a board that has changed does not.
    """
    boxes, times = logo.trail.boxes[gap], footage.times
    if (
        times[gap[-1]] - times[gap[0]] > _LONGEST_HIDDEN
        or share_inside(boxes, footage.size).min() < 0.5
    ):
        return False
    for other in logos:
        if other.is_reported and other.label not in (logo.label, UNKNOWN):
            own = other.trail.is_visible[gap]
            if (
                own.any()
                and (box_overlaps(boxes[own], other.trail.boxes[gap][own]).diagonal() > 0.4).any()
            ):
                return False
    parts = [cut_out(footage.pictures[probe], logo.trail.boxes[probe], (16, 16)) for probe in gap]
    stirs = [cv2.absdiff(*pair).mean() > _STIRRING for pair in pairwise(parts)]
    if not stirs:  # One probe: a flash, or someone quick. A frame that is held says more.
        return not least and times[gap[-1] + 1] - times[gap[0] - 1] < 0.5
    return bool(np.mean(stirs) > least)


def _join_lost(tracks: Sequence[_Track], footage: Footage) -> None:
    """Blur or a turn can lose a logo between two samples that both show it."""
    alike = defaultdict(list)
    for one in tracks:
        alike[one.logo.label, footage.shots[one.first]].append(one)
    for own in alike.values():
        for one in (one for one in own if one.is_lost[1]):
            starts = [
                x.start for x in own if x.is_lost[0] and 0 < x.start - one.end <= _LONGEST_LOST
            ]
            one.end = min(starts, default=one.end)
